"""Questions, clocks and other sprites. The mouse rests at the centre."""

import math
from datetime import datetime, timedelta

from scratchgen.runtime.blocks.control import name_of
from scratchgen.runtime.blocks.looks import costume, say
from scratchgen.runtime.blocks.motion import position_of
from scratchgen.runtime.blocks.registry import implements
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.threads import Pause, Waiting
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.cast import to_units
from scratchgen.scratch.tree import Value

# The simulated calendar always starts here, so that a run can be repeated.
FIRST_DAY = datetime(2025, 1, 1)
SPECIAL_KEYS = ("space", "enter", "up arrow", "down arrow", "left arrow", "right arrow")


@implements("sensing_askandwait")
def ask(world: World, me: Actor, question: Value) -> Waiting:
    """One question shows at a time, and is answered between two frames."""
    scheduler = world.scheduler
    thread = scheduler.current
    assert thread
    world.askers.append(thread)
    pause = Pause.FRAME
    while next((each for each in world.askers if scheduler.is_live(each)), thread) is not thread:
        yield pause
        pause = Pause.CHANGEABLE
    say(world, me, question)
    yield Pause.FRAME
    world.answer = to_units(world.ask(name_of(question)))
    world.askers = [each for each in world.askers if each is not thread and scheduler.is_live(each)]


@implements("sensing_answer")
def answer(world: World) -> str:
    return world.answer


@implements("sensing_username")
def username() -> str:
    """Nobody is signed in."""
    return ""


@implements("sensing_keypressed")
def key_pressed(world: World, key_option: Value) -> bool:
    def is_meant(key: str | None) -> bool:
        return key is not None and (key_option == "any" or key_named(name_of(key_option)) == key)

    watchers, thread = world.key_watchers, world.scheduler.current
    if thread and is_meant(watchers.key):
        watchers.note_look(thread, world.clock.seconds)
    if thread and is_meant(held := watchers.owed(thread)):
        world.key = held
        watchers.has_seen(thread)
    return is_meant(world.key)


def key_named(text: str) -> str:
    """Any text that is not the name of a special key stands for its first letter."""
    return text if text in SPECIAL_KEYS else "space" if text[:1] == " " else text[:1].upper()


@implements("sensing_mousedown")
def mouse_down() -> bool:
    return False


@implements("sensing_setdragmode")
def set_drag_mode(me: Actor, drag_mode: Value) -> None:
    me.pose.draggable = drag_mode == "draggable"


@implements("sensing_mousex sensing_mousey")
def mouse_coordinate() -> float:
    return 0.0


@implements("motion_xscroll motion_yscroll sensing_userid")
def obsolete() -> str:
    return "undefined"


@implements("sensing_timer")
def timer(world: World) -> float:
    return world.clock.timer


@implements("sensing_resettimer")
def reset_timer(world: World) -> None:
    world.clock.timer_began = world.clock.frames


def _now(world: World) -> datetime:
    return FIRST_DAY + timedelta(milliseconds=int(min(world.clock.seconds, 1e11) * 1000))


@implements("sensing_dayssince2000")
def days_since_2000(world: World) -> float:
    return (_now(world) - datetime(2000, 1, 1)) / timedelta(days=1)


@implements("sensing_current")
def current(world: World, currentmenu: Value) -> float:
    now, unit = _now(world), name_of(currentmenu).lower()
    parts = {name: getattr(now, name) for name in ("year", "month", "hour", "minute", "second")}
    return float({**parts, "date": now.day, "dayofweek": now.isoweekday() % 7 + 1}.get(unit, 0))


@implements("sensing_distanceto")
def distance_to(world: World, me: Actor, distancetomenu: Value) -> float:
    if me.is_stage or not (goal := position_of(world, distancetomenu)):
        return 10000.0
    across, up = me.pose.x - goal[0], me.pose.y - goal[1]
    return math.sqrt(across * across + up * up)


@implements("sensing_of")
def property_of(world: World, property_: Value, object_: Value) -> Value:
    other = world.stage if object_ == "_stage_" else world.by_name.get(name_of(object_))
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
    return other.cell(place).cell_contents if place else 0.0
