"""Values from the very scripts that a pupil sees: their results, and each block's on the way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import Names, Role
from scratchgen.runtime import Player, Target
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.project import Sprite, new_sprite_file
from scratchgen.scratch.tree import Block, Expression, List, Literal, Script, Stack, Value, stack

_TRACE = List("trace")


@dataclass(frozen=True)
class EvaluatedBlock:
    """One block as it runs, with the values that it was given in its slots."""

    block: Block
    value: Value | None  # None for a statement
    depth: int  # 0 for a statement, 1 for the reporter in its slot, and so on
    decides: str = ""  # the opcode of the `if` whose question it answers


def results(
    blocks: Blocks, xs: Sequence[float], role: Role = "value", script: Script | None = None
) -> list[float]:
    """What the role's script, or a changed one in its place, gives at each x."""
    return [*map(runner(blocks, role, script or blocks.script(role)), xs)]


def runner(blocks: Blocks, role: Role, script: Script) -> Callable[[float], float]:
    names, target = Names(blocks.activation.name), _loaded(blocks, script)
    proccode, result = names.signature(role).proccode, names.result(role).name

    def run(x: float) -> float:
        target.call(proccode, x)
        return to_number(target.get(result))

    return run


def traces(blocks: Blocks, xs: Sequence[float], script: Script) -> list[list[EvaluatedBlock]]:
    """For each x, the blocks of a script for the function, in the order that they run."""
    statements: list[Block] = []
    target = _loaded(blocks, replace(script, body=_watched(script.body, statements)))
    found = []
    for x in xs:
        target.set_list(_TRACE.name, [])
        target.call(Names(blocks.activation.name).signature("value").proccode, x)
        seen = iter(target.get_list(_TRACE.name))
        steps: list[EvaluatedBlock] = []
        for number in seen:
            statement = statements[int(to_number(number))]
            filled = _filled(statement, seen, steps, 0)
            if statement.branches and steps:
                steps[-1] = replace(steps[-1], decides=statement.opcode)
            else:
                steps.append(EvaluatedBlock(filled, None, 0))
        found.append(steps)
    return found


def way(steps: Sequence[EvaluatedBlock]) -> tuple[Value | None, ...]:
    """Which branches were taken."""
    return tuple(step.value for step in steps if step.decides)


def _loaded(blocks: Blocks, script: Script) -> Target:
    sprite = Sprite("pupil", [script], blocks.variables(), {_TRACE.name: ()})
    return Player(new_sprite_file(sprite)).targets[-1]


def _watched(body: Stack, statements: list[Block]) -> Stack:
    """Before each statement, note its number and then the value of each of its reporters."""
    watched = []
    for statement in body:
        notes = [_TRACE.add(len(statements)), *map(_TRACE.add, _reporters(statement))]
        statements.append(statement)
        branches = {name: _watched(held, statements) for name, held in statement.branches.items()}
        watched.append([*notes, replace(statement, branches=branches)])
    return stack(watched)


def _reporters(block: Block) -> Iterator[Expression]:
    """From the inside out, as Scratch works them out."""
    for held in block.inputs.values():
        if isinstance(held, Block):
            yield from _reporters(held)
        if not isinstance(held, Literal):
            yield held


def _filled(block: Block, seen: Iterator[Value], steps: list[EvaluatedBlock], depth: int) -> Block:
    """The block with values in its slots. Those inside it go into `steps`."""
    inputs: dict[str, Expression] = {}
    for name, held in block.inputs.items():
        inner = _filled(held, seen, steps, depth + 1) if isinstance(held, Block) else None
        inputs[name] = value = held if isinstance(held, Literal) else Literal(next(seen))
        if inner and inner.inputs:
            steps.append(EvaluatedBlock(inner, value.value, depth + 1))
    return replace(block, inputs=inputs)
