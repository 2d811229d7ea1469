"""Questions, clocks and other sprites. No key is pressed, and the mouse rests at the centre."""

import math
from datetime import datetime, timedelta

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.blocks.control import name_of
from scratchgen.runtime.blocks.looks import costume, say
from scratchgen.runtime.blocks.motion import position_of
from scratchgen.runtime.registry import Kind, command, reporter
from scratchgen.runtime.threads import Pause, Waiting
from scratchgen.runtime.values import held
from scratchgen.scratch.cast import to_units
from scratchgen.scratch.tree import Value

# The simulated calendar always starts here, so that a run can be repeated.
FIRST_DAY = datetime(2025, 1, 1)


@command("sensing_askandwait")
def ask(me: Actor, question: Value) -> Waiting:
    """One question shows at a time, and is answered between two frames."""
    world, scheduler = me.world, me.world.scheduler
    thread = scheduler.current
    assert thread
    world.askers.append(thread)
    pause = Pause.FRAME
    while next((each for each in world.askers if scheduler.is_live(each)), thread) is not thread:
        yield pause
        pause = Pause.CHANGEABLE
    say(me, question)
    yield Pause.FRAME
    world.answer = to_units(world.ask(name_of(question)))
    world.askers = [each for each in world.askers if each is not thread and scheduler.is_live(each)]


@reporter("sensing_answer", Kind.TEXT)
def answer(me: Actor) -> str:
    return me.world.answer


@reporter("sensing_username", Kind.TEXT)
def username() -> str:
    """Nobody is signed in."""
    return ""


@reporter("sensing_keypressed sensing_mousedown", Kind.BOOLEAN)
def pressed() -> bool:
    return False


@reporter("sensing_mousex sensing_mousey", Kind.NUMBER)
def mouse_coordinate() -> float:
    return 0.0


@reporter("motion_xscroll motion_yscroll sensing_userid", Kind.TEXT)
def obsolete() -> str:
    return "undefined"


@reporter("sensing_timer", Kind.NUMBER, changeable=True)
def timer(me: Actor) -> float:
    return me.world.clock.timer


@command("sensing_resettimer")
def reset_timer(me: Actor) -> None:
    me.world.clock.timer_began = me.world.clock.frames


def _now(me: Actor) -> datetime:
    return FIRST_DAY + timedelta(milliseconds=int(min(me.world.clock.seconds, 1e11) * 1000))


@reporter("sensing_dayssince2000", Kind.NUMBER, changeable=True)
def days_since_2000(me: Actor) -> float:
    return (_now(me) - datetime(2000, 1, 1)) / timedelta(days=1)


@reporter("sensing_current", Kind.NUMBER, changeable=True)
def current(me: Actor, currentmenu: Value) -> float:
    now, unit = _now(me), name_of(currentmenu).lower()
    parts = {name: getattr(now, name) for name in ("year", "month", "hour", "minute", "second")}
    return float({**parts, "date": now.day, "dayofweek": now.isoweekday() % 7 + 1}.get(unit, 0))


@reporter("sensing_distanceto", Kind.NUMBER)
def distance_to(me: Actor, distancetomenu: Value) -> float:
    if me.is_stage or not (goal := position_of(me, distancetomenu)):
        return 10000.0
    across, up = me.pose.x - goal[0], me.pose.y - goal[1]
    return math.sqrt(across * across + up * up)


@reporter("sensing_of")
def property_of(me: Actor, property_: Value, object_: Value) -> Value:
    other = me.world.stage if object_ == "_stage_" else me.world.by_name.get(name_of(object_))
    if other is None:
        return 0.0
    match other.is_stage, name_of(property_):
        case (True, "background #" | "backdrop #") | (False, "costume #"):
            return costume(other, "number")
        case (True, "backdrop name") | (False, "costume name"):
            return costume(other, "name")
        case False, "x position" | "y position" as name:
            return other.pose.x if name == "x position" else other.pose.y
        case (False, "direction" | "size" as name) | (_, "volume" as name):
            return float(getattr(other.pose, name))
    place = other.sprite.own(name_of(property_), is_list=False)
    return held(other.cell(place).cell_contents) if place else 0.0
