"""Speech, costumes, size and layers. The pen and effects draw nothing, but do end a frame."""

import math

from scratchgen.runtime.blocks.control import name_of, sleep, wait_for
from scratchgen.runtime.blocks.registry import implements
from scratchgen.runtime.operation_rules import number, rounded
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.threads import Pause, Thread, Waiting
from scratchgen.runtime.vm.values import plain
from scratchgen.runtime.vm.world import World
from scratchgen.scratch import cast
from scratchgen.scratch.tree import Value


@implements("looks_say looks_think")
def say(world: World, me: Actor, message: Value) -> None:
    if words := name_of(message):
        world.redraw(me)
        world.say(words)


@implements("looks_sayforsecs looks_thinkforsecs")
def say_for(world: World, me: Actor, message: Value, secs: Value) -> Waiting:
    say(world, me, message)
    seconds = number(secs)
    # A browser's timer fires at once when its delay is too long for 32 bits.
    yield from sleep(world, seconds if seconds < 2**31 / 1000 else 0, Pause.FRAME)


@implements("looks_show")
def show(world: World, me: Actor) -> None:
    me.pose.visible = True
    world.redraw(me)


@implements("looks_hide")
def hide(me: Actor) -> None:
    me.pose.visible = me.is_stage


def _wear(world: World, me: Actor, index: float) -> None:
    count = max(1, len(me.sprite.costumes))
    whole = rounded(index) if math.isfinite(index) else 0.0
    # In doubles, as Scratch wraps it, which is not exact for a huge index.
    me.pose.costume = int(whole - whole / count // 1 * count) % count
    world.redraw(me)


def _switch(world: World, me: Actor, choice: Value, noun: str) -> None:
    choice, costumes, now = plain(choice), me.sprite.costumes, me.pose.costume
    if isinstance(choice, float):
        _wear(world, me, choice - 1)
    elif (name := name_of(choice)) in costumes:
        _wear(world, me, costumes.index(name))
    elif name in (f"next {noun}", f"previous {noun}"):
        _wear(world, me, now + (1 if name.startswith("next") else -1))
    elif name == "random backdrop" and noun == "backdrop":
        if len(costumes) > 1:
            other = int(world.dice.draw() * (len(costumes) - 1))
            _wear(world, me, other + (other >= now))
    elif isinstance(choice, bool) or cast.parse_number(name) is not None:
        _wear(world, me, number(choice) - 1)


@implements("looks_switchcostumeto")
def switch_costume(world: World, me: Actor, costume: Value) -> None:
    _switch(world, me, costume, "costume")


@implements("looks_nextcostume")
def next_costume(world: World, me: Actor) -> None:
    _wear(world, me, me.pose.costume + 1)


@implements("looks_switchbackdropto")
def switch_backdrop(world: World, backdrop: Value) -> list[Thread]:
    _switch(world, world.stage, backdrop, "backdrop")
    return world.start_hats("event_whenbackdropswitchesto", world.stage.costume_name)


@implements("looks_switchbackdroptoandwait")
def switch_backdrop_and_wait(world: World, backdrop: Value) -> Waiting:
    yield from wait_for(world, switch_backdrop(world, backdrop))


@implements("looks_nextbackdrop")
def next_backdrop(world: World) -> None:
    switch_backdrop(world, world.stage.pose.costume + 2.0)


@implements("looks_costumenumbername")
def costume(me: Actor, number_name: Value) -> Value:
    return me.pose.costume + 1.0 if number_name == "number" else cast.to_units(me.costume_name)


@implements("looks_backdropnumbername")
def backdrop(world: World, number_name: Value) -> Value:
    return costume(world.stage, number_name)


@implements("looks_setsizeto")
def set_size(world: World, me: Actor, size: Value) -> None:
    if not me.is_stage:
        me.pose.size = max(0.0, number(size))
        world.redraw(me)


@implements("looks_changesizeby")
def change_size(world: World, me: Actor, change: Value) -> None:
    set_size(world, me, me.pose.size + number(change))


@implements("looks_size")
def size(me: Actor) -> float:
    return rounded(me.pose.size)


def _shift_layer(world: World, me: Actor, forward: float) -> None:
    layers = world.layers
    if not me.is_stage and me in layers:
        place = layers.index(me)
        del layers[place]
        layers.insert(int(max(1, min(place + forward, len(layers)))), me)


@implements("looks_gotofrontback")
def go_to_layer(world: World, me: Actor, front_back: Value) -> None:
    _shift_layer(world, me, math.inf if front_back == "front" else -math.inf)


@implements("looks_goforwardbackwardlayers")
def go_layers(world: World, me: Actor, forward_backward: Value, num: Value) -> None:
    _shift_layer(world, me, number(num) if forward_backward == "forward" else -number(num))


@implements("looks_changeeffectby looks_seteffectto looks_cleargraphiceffects")
def change_look(world: World, me: Actor) -> None:
    world.redraw(me)


@implements("data_showvariable")
def show_variable(world: World, variable: Value) -> None:
    world.monitors[name_of(variable)] = True


@implements("data_hidevariable")
def hide_variable(world: World, variable: Value) -> None:
    world.monitors[name_of(variable)] = False


@implements("data_showlist")
def show_list(world: World, list_: Value) -> None:
    show_variable(world, list_)


@implements("data_hidelist")
def hide_list(world: World, list_: Value) -> None:
    hide_variable(world, list_)


@implements("pen_clear pen_stamp")
def draw(world: World) -> None:
    world.scheduler.request_redraw()


@implements("pen_penDown")
def pen_down(world: World, me: Actor) -> None:
    me.pose.pen_down = True
    draw(world)


@implements("pen_penUp")
def pen_up(me: Actor) -> None:
    me.pose.pen_down = False


@implements(
    "pen_setPenColorToColor pen_changePenColorParamBy pen_setPenColorParamTo pen_changePenSizeBy "
    "pen_setPenSizeTo pen_setPenShadeToNumber pen_changePenShadeBy pen_setPenHueToNumber "
    "pen_changePenHueBy looks_hideallsprites looks_changestretchby looks_setstretchto "
    "motion_scroll_right motion_scroll_up motion_align_scene "
    "sound_play sound_stopallsounds sound_cleareffects music_setInstrument "
    "music_midiSetInstrument text2speech_setVoice text2speech_setLanguage"
)
def nothing() -> None:
    """No block can tell whether these ran."""
