"""Waits, broadcasts, stops and clones. Loops, branches and calls become Python's own."""

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.clock import FRAMES_A_SECOND
from scratchgen.runtime.registry import Kind, command, reporter
from scratchgen.runtime.threads import Pause, StopScript, Thread, Waiting
from scratchgen.runtime.values import number, text
from scratchgen.runtime.world import CLONED_ITEMS_LIMIT, crowded
from scratchgen.scratch.cast import from_units
from scratchgen.scratch.tree import Value

CLONE_LIMIT = 300  # Scratch's own: further clones are not made
_NEVER = 10**12  # frames: a thousand years


def name_of(value: Value) -> str:
    """The name of a sprite, costume or message, as the project file spells it."""
    return from_units(text(value))


def sleep(me: Actor, seconds: float, first: Pause | None = None) -> Waiting:
    """Give way once, and then until the time has passed."""
    clock, thread = me.world.clock, me.world.scheduler.current
    assert thread
    thread.wakes = clock.frames + seconds * FRAMES_A_SECOND
    yield first
    while clock.frames < thread.wakes:
        yield Pause.TIME if thread.wakes < _NEVER else Pause.CONDITION


def wait_for(me: Actor, threads: list[Thread]) -> Waiting:
    scheduler, pause = me.world.scheduler, None
    while any(map(scheduler.is_listed, threads)):
        yield pause
        # Scratch does not look again in this frame if none of them can move in it.
        live = filter(scheduler.is_live, threads)
        stalled = all(each.resting or each.pause is Pause.STALLED for each in live)
        pause = Pause.STALLED if stalled else Pause.SCRIPTS


@command("control_wait")
def wait(me: Actor, warp: bool, duration: Value) -> Waiting:
    me.world.scheduler.request_redraw()
    if number(duration) > 0 or not warp:
        yield from sleep(me, number(duration))


@command("event_broadcast")
def broadcast(me: Actor, broadcast_input: Value) -> list[Thread]:
    return me.world.start_hats("event_whenbroadcastreceived", name_of(broadcast_input))


@command("event_broadcastandwait")
def broadcast_and_wait(me: Actor, broadcast_input: Value) -> Waiting:
    yield from wait_for(me, broadcast(me, broadcast_input))


@command("control_stop")
def stop(me: Actor, stop_option: Value) -> None:
    world = me.world
    if stop_option == "all":
        world.stop_all()
        world.stopped = True
        raise StopScript
    if stop_option in ("other scripts in sprite", "other scripts in stage"):
        world.scheduler.stop(me, spare=world.scheduler.current)


@command("control_create_clone_of")
def create_clone(me: Actor, clone_option: Value) -> None:
    world = me.world
    parent = me if clone_option == "_myself_" else world.by_name.get(name_of(clone_option))
    clones = len(world.layers) - len(world.originals)
    if parent is None or parent.is_stage:
        return
    if clones >= CLONE_LIMIT:
        world.note(f"The project has {CLONE_LIMIT} clones. As in Scratch, no more can be made.")
        return
    if clones * parent.items_held > CLONED_ITEMS_LIMIT:
        raise crowded(parent)
    clone = parent.clone()
    world.layers.insert(world.layers.index(parent) if parent in world.layers else 1, clone)
    world.start_hats("control_start_as_clone", actors=[clone])
    clone.changed_look()


@command("control_delete_this_clone")
def delete_clone(me: Actor) -> None:
    if me.is_clone:
        me.world.remove(me)
        thread = me.world.scheduler.current
        if thread and thread.done:  # one that has just restarted itself is missed, as in Scratch
            raise StopScript


@reporter("control_get_counter", Kind.NUMBER)
def counter(me: Actor) -> float:
    return float(me.world.counter)


@command("control_incr_counter")
def increment_counter(me: Actor) -> None:
    me.world.counter += 1


@command("control_clear_counter")
def clear_counter(me: Actor) -> None:
    me.world.counter = 0
