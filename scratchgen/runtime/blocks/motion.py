"""Position and direction. With no costume drawn, nothing keeps a sprite on the stage."""

import math

from scratchgen.runtime.blocks.control import name_of
from scratchgen.runtime.blocks.registry import implements
from scratchgen.runtime.operation_rules import number, rounded
from scratchgen.runtime.vm.actor import Actor, wrap_direction
from scratchgen.runtime.vm.threads import Pause, Waiting
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.tree import Value


def position_of(world: World, name: Value) -> tuple[float, float] | None:
    if name == "_mouse_":
        return 0.0, 0.0
    other = world.by_name.get(name_of(name))
    return (other.pose.x, other.pose.y) if other else None


def _destination(world: World, name: Value) -> tuple[float, float] | None:
    if name != "_random_":
        return position_of(world, name)
    x, y = (rounded(span * (world.dice.draw() - 0.5)) for span in (480, 360))
    return x, y


def _place(world: World, me: Actor, x: float, y: float) -> None:
    if not me.is_stage:
        pose = me.pose
        pose.x, pose.y = x, y
        if pose.visible or pose.pen_down:
            world.scheduler.request_redraw()


@implements("motion_gotoxy")
def go_to_xy(world: World, me: Actor, x: Value, y: Value) -> None:
    _place(world, me, number(x), number(y))


@implements("motion_goto")
def go_to(world: World, me: Actor, to: Value) -> None:
    if destination := _destination(world, to):
        _place(world, me, *destination)


@implements("motion_setx")
def set_x(world: World, me: Actor, x: Value) -> None:
    _place(world, me, number(x), me.pose.y)


@implements("motion_sety")
def set_y(world: World, me: Actor, y: Value) -> None:
    _place(world, me, me.pose.x, number(y))


@implements("motion_changexby")
def change_x(world: World, me: Actor, dx: Value) -> None:
    _place(world, me, me.pose.x + number(dx), me.pose.y)


@implements("motion_changeyby")
def change_y(world: World, me: Actor, dy: Value) -> None:
    _place(world, me, me.pose.x, me.pose.y + number(dy))


@implements("motion_movesteps")
def move(world: World, me: Actor, steps: Value) -> None:
    pose, distance = me.pose, number(steps)
    angle = (90 - pose.direction) * math.pi / 180
    _place(world, me, pose.x + distance * math.cos(angle), pose.y + distance * math.sin(angle))


@implements("motion_glidesecstoxy")
def glide_to_xy(world: World, me: Actor, secs: Value, x: Value, y: Value) -> Waiting:
    clock, duration = world.clock, number(secs)
    began, from_x, from_y, to_x, to_y = clock.seconds, me.pose.x, me.pose.y, number(x), number(y)
    if duration > 0:
        yield None
        while (share := (clock.seconds - began) / duration) < 1:
            _place(world, me, from_x + share * (to_x - from_x), from_y + share * (to_y - from_y))
            yield Pause.CHANGEABLE
    _place(world, me, to_x, to_y)


@implements("motion_glideto")
def glide_to(world: World, me: Actor, secs: Value, to: Value) -> Waiting:
    if destination := _destination(world, to):
        yield from glide_to_xy(world, me, secs, *destination)


@implements("motion_pointindirection")
def point(world: World, me: Actor, direction: Value) -> None:
    degrees = number(direction)
    if math.isfinite(degrees) and not me.is_stage:
        me.pose.direction = wrap_direction(degrees)
        world.redraw(me)


@implements("motion_turnright")
def turn_right(world: World, me: Actor, degrees: Value) -> None:
    point(world, me, me.pose.direction + number(degrees))


@implements("motion_turnleft")
def turn_left(world: World, me: Actor, degrees: Value) -> None:
    point(world, me, me.pose.direction - number(degrees))


@implements("motion_pointtowards")
def point_towards(world: World, me: Actor, towards: Value) -> None:
    if towards == "_random_":
        point(world, me, rounded(world.dice.draw() * 360) - 180)
    elif goal := position_of(world, towards):
        angle = math.atan2(goal[1] - me.pose.y, goal[0] - me.pose.x)
        if not math.isnan(angle):
            point(world, me, 90 - angle * 180 / math.pi)


@implements("motion_setrotationstyle")
def set_rotation_style(world: World, me: Actor, style: Value) -> None:
    if style in ("left-right", "don't rotate", "all around"):
        me.pose.rotation_style = str(style)
    world.redraw(me)


def _tidy(coordinate: float) -> float:
    whole = rounded(coordinate)
    return whole if abs(coordinate - whole) < 1e-9 else coordinate


@implements("motion_xposition")
def x_position(me: Actor) -> float:
    return _tidy(me.pose.x)


@implements("motion_yposition")
def y_position(me: Actor) -> float:
    return _tidy(me.pose.y)


@implements("motion_direction")
def direction(me: Actor) -> float:
    return me.pose.direction
