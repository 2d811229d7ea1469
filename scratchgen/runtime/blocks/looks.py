"""Speech, costumes, size and layers. The pen and effects draw nothing, but do end a frame."""

import math

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.blocks.control import name_of, sleep, wait_for
from scratchgen.runtime.registry import Kind, command, reporter
from scratchgen.runtime.threads import Pause, Thread, Waiting
from scratchgen.runtime.values import number, plain
from scratchgen.scratch import cast
from scratchgen.scratch.tree import Value


@command("looks_say looks_think")
def say(me: Actor, message: Value) -> None:
    if words := name_of(message):
        me.changed_look()
        me.world.say(words)


@command("looks_sayforsecs looks_thinkforsecs")
def say_for(me: Actor, message: Value, secs: Value) -> Waiting:
    say(me, message)
    seconds = number(secs)
    # A browser's timer fires at once when its delay is too long for 32 bits.
    yield from sleep(me, seconds if seconds < 2**31 / 1000 else 0, Pause.FRAME)


@command("looks_show")
def show(me: Actor) -> None:
    me.pose.visible = True
    me.changed_look()


@command("looks_hide")
def hide(me: Actor) -> None:
    me.pose.visible = me.is_stage


def _wear(actor: Actor, index: float) -> None:
    count = max(1, len(actor.sprite.costumes))
    whole = cast.round_half_up(index) if math.isfinite(index) else 0.0
    # In doubles, as Scratch wraps it, which is not exact for a huge index.
    actor.pose.costume = int(whole - whole / count // 1 * count) % count
    actor.changed_look()


def _switch(actor: Actor, choice: Value, noun: str) -> None:
    choice, costumes, now = plain(choice), actor.sprite.costumes, actor.pose.costume
    if isinstance(choice, float):
        _wear(actor, choice - 1)
    elif (name := name_of(choice)) in costumes:
        _wear(actor, costumes.index(name))
    elif name in (f"next {noun}", f"previous {noun}"):
        _wear(actor, now + (1 if name.startswith("next") else -1))
    elif name == "random backdrop" and noun == "backdrop":
        if len(costumes) > 1:
            other = int(actor.world.random() * (len(costumes) - 1))
            _wear(actor, other + (other >= now))
    elif isinstance(choice, bool) or cast.parse_number(name) is not None:
        _wear(actor, number(choice) - 1)


@command("looks_switchcostumeto")
def switch_costume(me: Actor, costume: Value) -> None:
    _switch(me, costume, "costume")


@command("looks_nextcostume")
def next_costume(me: Actor) -> None:
    _wear(me, me.pose.costume + 1)


@command("looks_switchbackdropto")
def switch_backdrop(me: Actor, backdrop: Value) -> list[Thread]:
    _switch(me.world.stage, backdrop, "backdrop")
    return me.world.start_hats("event_whenbackdropswitchesto", me.world.stage.costume_name)


@command("looks_switchbackdroptoandwait")
def switch_backdrop_and_wait(me: Actor, backdrop: Value) -> Waiting:
    yield from wait_for(me, switch_backdrop(me, backdrop))


@command("looks_nextbackdrop")
def next_backdrop(me: Actor) -> None:
    switch_backdrop(me, me.world.stage.pose.costume + 2.0)


@reporter("looks_costumenumbername")
def costume(me: Actor, number_name: Value) -> Value:
    return me.pose.costume + 1.0 if number_name == "number" else cast.to_units(me.costume_name)


@reporter("looks_backdropnumbername")
def backdrop(me: Actor, number_name: Value) -> Value:
    return costume(me.world.stage, number_name)


@command("looks_setsizeto")
def set_size(me: Actor, size: Value) -> None:
    if not me.is_stage:
        me.pose.size = max(0.0, number(size))
        me.changed_look()


@command("looks_changesizeby")
def change_size(me: Actor, change: Value) -> None:
    set_size(me, me.pose.size + number(change))


@reporter("looks_size", Kind.NUMBER)
def size(me: Actor) -> float:
    return cast.round_half_up(me.pose.size)


def _shift_layer(me: Actor, forward: float) -> None:
    layers = me.world.layers
    if not me.is_stage and me in layers:
        place = layers.index(me)
        del layers[place]
        layers.insert(int(max(1, min(place + forward, len(layers)))), me)


@command("looks_gotofrontback")
def go_to_layer(me: Actor, front_back: Value) -> None:
    _shift_layer(me, math.inf if front_back == "front" else -math.inf)


@command("looks_goforwardbackwardlayers")
def go_layers(me: Actor, forward_backward: Value, num: Value) -> None:
    _shift_layer(me, number(num) if forward_backward == "forward" else -number(num))


@command("looks_changeeffectby looks_seteffectto looks_cleargraphiceffects motion_setrotationstyle")
def change_look(me: Actor) -> None:
    me.changed_look()


@command("pen_clear pen_stamp")
def draw(me: Actor) -> None:
    me.world.scheduler.request_redraw()


@command("pen_penDown")
def pen_down(me: Actor) -> None:
    me.pose.pen_down = True
    draw(me)


@command("pen_penUp")
def pen_up(me: Actor) -> None:
    me.pose.pen_down = False


@command(
    "data_showvariable data_hidevariable data_showlist data_hidelist sensing_setdragmode "
    "pen_setPenColorToColor pen_changePenColorParamBy pen_setPenColorParamTo pen_changePenSizeBy "
    "pen_setPenSizeTo pen_setPenShadeToNumber pen_changePenShadeBy pen_setPenHueToNumber "
    "pen_changePenHueBy looks_hideallsprites looks_changestretchby looks_setstretchto "
    "motion_scroll_right motion_scroll_up motion_align_scene "
    "sound_play sound_stopallsounds sound_cleareffects music_setInstrument "
    "music_midiSetInstrument text2speech_setVoice text2speech_setLanguage"
)
def nothing() -> None:
    """No block can tell whether these ran."""
