"""Waits, broadcasts, stops and clones."""

from scratchgen.runtime.blocks.registry import implements
from scratchgen.runtime.operation_rules import number
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.clock import FRAMES_A_SECOND
from scratchgen.runtime.vm.threads import Pause, StopScript, Thread, Waiting
from scratchgen.runtime.vm.values import text
from scratchgen.runtime.vm.world import CLONED_ITEMS_LIMIT, World, crowded
from scratchgen.scratch.cast import from_units
from scratchgen.scratch.tree import Value

CLONE_LIMIT = 300  # Scratch's own: further clones are not made
_NEVER = 10**12  # frames: a thousand years


def name_of(value: Value) -> str:
    """The name of a sprite, costume or message, as the project file spells it."""
    return from_units(text(value))


def sleep(world: World, seconds: float, first: Pause | None = None) -> Waiting:
    """Give way once, and then until the time has passed."""
    clock, thread = world.clock, world.scheduler.current
    assert thread
    thread.wakes = clock.frames + seconds * FRAMES_A_SECOND
    yield first
    while clock.frames < thread.wakes:
        yield Pause.TIME if thread.wakes < _NEVER else Pause.CONDITION


def wait_for(world: World, threads: list[Thread]) -> Waiting:
    scheduler, pause, thread = world.scheduler, None, world.scheduler.current
    assert thread
    thread.waits_for = threads
    while any(map(scheduler.is_listed, threads)):
        yield pause
        # Scratch does not look again in this frame if none of them can move in it.
        live = filter(scheduler.is_live, threads)
        stalled = all(each.resting or each.pause is Pause.STALLED for each in live)
        pause = Pause.STALLED if stalled else Pause.SCRIPTS
    thread.waits_for = ()


@implements("control_wait")
def wait(world: World, warp: bool, duration: Value) -> Waiting:
    world.scheduler.request_redraw()
    if number(duration) > 0 or not warp:
        yield from sleep(world, number(duration))


@implements("event_broadcast")
def broadcast(world: World, broadcast_input: Value) -> list[Thread]:
    return world.start_hats("event_whenbroadcastreceived", name_of(broadcast_input))


@implements("event_broadcastandwait")
def broadcast_and_wait(world: World, broadcast_input: Value) -> Waiting:
    yield from wait_for(world, broadcast(world, broadcast_input))


@implements("control_stop")
def stop(world: World, me: Actor, stop_option: Value) -> None:
    if stop_option == "all":
        world.stop_all()
        world.stopped = True
        raise StopScript
    if stop_option in ("other scripts in sprite", "other scripts in stage"):
        world.scheduler.stop(me, spare=world.scheduler.current)


@implements("control_create_clone_of")
def create_clone(world: World, me: Actor, clone_option: Value) -> None:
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
    world.redraw(clone)


@implements("control_delete_this_clone")
def delete_clone(world: World, me: Actor) -> None:
    if me.is_clone:
        world.remove(me)
        thread = world.scheduler.current
        if thread and thread.done:  # one that has just restarted itself is missed, as in Scratch
            raise StopScript


@implements("control_get_counter")
def counter(world: World) -> float:
    return float(world.counter)


@implements("control_incr_counter")
def increment_counter(world: World) -> None:
    world.counter += 1


@implements("control_clear_counter")
def clear_counter(world: World) -> None:
    world.counter = 0
