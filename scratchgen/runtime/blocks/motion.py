"""Position and direction. With no costume drawn, nothing keeps a sprite on the stage."""

import math

from scratchgen.runtime.actor import Actor, wrap_direction
from scratchgen.runtime.blocks.control import name_of
from scratchgen.runtime.registry import Kind, command, reporter
from scratchgen.runtime.threads import Pause, Waiting
from scratchgen.runtime.values import number
from scratchgen.scratch.cast import round_half_up
from scratchgen.scratch.tree import Value


def position_of(me: Actor, name: Value) -> tuple[float, float] | None:
    if name == "_mouse_":
        return 0.0, 0.0
    other = me.world.by_name.get(name_of(name))
    return (other.pose.x, other.pose.y) if other else None


def _destination(me: Actor, name: Value) -> tuple[float, float] | None:
    if name != "_random_":
        return position_of(me, name)
    x, y = (round_half_up(span * (me.world.random() - 0.5)) for span in (480, 360))
    return x, y


def _place(me: Actor, x: float, y: float) -> None:
    if not me.is_stage:
        pose = me.pose
        pose.x, pose.y = x, y
        if pose.visible or pose.pen_down:
            me.world.scheduler.request_redraw()


@command("motion_gotoxy")
def go_to_xy(me: Actor, x: Value, y: Value) -> None:
    _place(me, number(x), number(y))


@command("motion_goto")
def go_to(me: Actor, to: Value) -> None:
    if destination := _destination(me, to):
        _place(me, *destination)


@command("motion_setx")
def set_x(me: Actor, x: Value) -> None:
    _place(me, number(x), me.pose.y)


@command("motion_sety")
def set_y(me: Actor, y: Value) -> None:
    _place(me, me.pose.x, number(y))


@command("motion_changexby")
def change_x(me: Actor, dx: Value) -> None:
    _place(me, me.pose.x + number(dx), me.pose.y)


@command("motion_changeyby")
def change_y(me: Actor, dy: Value) -> None:
    _place(me, me.pose.x, me.pose.y + number(dy))


@command("motion_movesteps")
def move(me: Actor, steps: Value) -> None:
    pose, distance = me.pose, number(steps)
    angle = (90 - pose.direction) * math.pi / 180
    _place(me, pose.x + distance * math.cos(angle), pose.y + distance * math.sin(angle))


@command("motion_glidesecstoxy")
def glide_to_xy(me: Actor, secs: Value, x: Value, y: Value) -> Waiting:
    clock, duration = me.world.clock, number(secs)
    began, from_x, from_y, to_x, to_y = clock.seconds, me.pose.x, me.pose.y, number(x), number(y)
    if duration > 0:
        yield None
        while (share := (clock.seconds - began) / duration) < 1:
            _place(me, from_x + share * (to_x - from_x), from_y + share * (to_y - from_y))
            yield Pause.CHANGEABLE
    _place(me, to_x, to_y)


@command("motion_glideto")
def glide_to(me: Actor, secs: Value, to: Value) -> Waiting:
    if destination := _destination(me, to):
        yield from glide_to_xy(me, secs, *destination)


@command("motion_pointindirection")
def point(me: Actor, direction: Value) -> None:
    degrees = number(direction)
    if math.isfinite(degrees) and not me.is_stage:
        me.pose.direction = wrap_direction(degrees)
        me.changed_look()


@command("motion_turnright")
def turn_right(me: Actor, degrees: Value) -> None:
    point(me, me.pose.direction + number(degrees))


@command("motion_turnleft")
def turn_left(me: Actor, degrees: Value) -> None:
    point(me, me.pose.direction - number(degrees))


@command("motion_pointtowards")
def point_towards(me: Actor, towards: Value) -> None:
    if towards == "_random_":
        point(me, round_half_up(me.world.random() * 360) - 180)
    elif goal := position_of(me, towards):
        angle = math.atan2(goal[1] - me.pose.y, goal[0] - me.pose.x)
        if not math.isnan(angle):
            point(me, 90 - angle * 180 / math.pi)


def _tidy(coordinate: float) -> float:
    whole = round_half_up(coordinate)
    return whole if abs(coordinate - whole) < 1e-9 else coordinate


@reporter("motion_xposition", Kind.NUMBER)
def x_position(me: Actor) -> float:
    return _tidy(me.pose.x)


@reporter("motion_yposition", Kind.NUMBER)
def y_position(me: Actor) -> float:
    return _tidy(me.pose.y)


@reporter("motion_direction", Kind.NUMBER)
def direction(me: Actor) -> float:
    return me.pose.direction
