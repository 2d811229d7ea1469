"""Knowing generated blocks again, after Scratch has renamed, uploaded or duplicated them.

A comment says what a block computes, and its statements say what its variables and lists are
called now. Duplicate drops the comments: the list blocks are then known by their loop, and the
activation by the values of the formula that is read back from the blocks.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product
from typing import Any, NamedTuple

from scratchgen.compiler.names import ON_LISTS, ONE_VALUE, Binding, Names, Role
from scratchgen.compiler.read_back import Unreadable, read_back
from scratchgen.compiler.record import Record, read_comment
from scratchgen.formula.activation import Activation
from scratchgen.formula.catalogue import catalogue
from scratchgen.formula.exact import Exact, Undefined
from scratchgen.formula.nodes import Definition, Equation, Node, Number, X
from scratchgen.formula.nodes import walk as walk_formula
from scratchgen.program.symbols import Sprite
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.sb3.archive import Json
from scratchgen.scratch.sb3.decode import read_value
from scratchgen.scratch.tree import Block, Expression, List, Script, Stack, Variable, walk
from scratchgen.support.errors import InputError

_LIST_BLOCK = re.compile(r"(?P<name>.+?) (?P<role>forward|backward)(?: (?P<label>[^%]+))?")
_TELLING_INPUTS = (0.731, -0.617, 0.043, -0.029, 1.9, -2.3, 4.7, -4.1, 13.3, -21.7, 123.4)
_MOST_SETTINGS = 200


def generated_blocks(
    sprite: Sprite, others: Sequence[Json] = (), *, skip_damaged: bool = False
) -> dict[str, Record]:
    """The generated blocks of one sprite, by proccode. One of `others` may be its original."""
    target, scripts = sprite.stored, definitions(sprite)
    records = _commented(scripts, skip_damaged)
    others_too = (code for code, each in scripts.items() if not _is_on_whole_lists(each))
    if bare := {code: scripts[code] for code in others_too if code not in records}:
        records |= _uncommented(target, bare, list(records.values()), others)
    return _as_named_now(target, scripts, {c: records[c] for c in scripts if c in records})


def definitions(sprite: Sprite) -> dict[str, Script]:
    return {proccode: routine.script for proccode, routine in sprite.procedures.items()}


def _is_on_whole_lists(script: Script) -> bool:
    """A vector function's block may end in the same loop as an activation's."""
    first = script.body[0].fields.get("VARIABLE") if script.body else None
    has_guards = isinstance(first, Variable) and first.name.endswith(" problem")
    return has_guards or '{"list block":' in script.comment


def _commented(scripts: Mapping[str, Script], skip_damaged: bool) -> dict[str, Record]:
    records = {}
    for proccode, script in scripts.items():
        with suppress(*[InputError] * skip_damaged):
            if record := read_comment(script.comment):
                records[proccode] = record
    return records


class _Loop(NamedTuple):
    """The last loop of `loops.fill`."""

    source: List
    target: List
    turns: Variable
    body: Stack


def _loops(body: Stack) -> Iterator[_Loop]:
    for before, block in zip((None, *body), body, strict=False):
        match before, block:
            case (
                Block(
                    "data_setvariableto",
                    {
                        "VALUE": Block(
                            "operator_subtract",
                            {
                                "NUM1": Block("data_lengthoflist", _, {"LIST": List() as source}),
                                "NUM2": Block("data_lengthoflist", _, {"LIST": List() as target}),
                            },
                        )
                    },
                    {"VARIABLE": Variable() as turns},
                ),
                Block("control_repeat", {"TIMES": times}, _, {"SUBSTACK": inner}),
            ) if times == turns:
                yield _Loop(source, target, turns, inner)
            case _, Block("control_if_else"):  # random while training, and fixed otherwise
                yield from _loops(block.branches.get("SUBSTACK2", ()))


def _lists_of(script: Script, role: Role) -> dict[str, str]:
    """What a list block works on, by the names of `Binding`'s fields."""
    if not (loops := list(_loops(script.body))):
        return {}
    *copies, last = loops
    given = {each.target: each.source for each in copies}
    if role == "forward":
        return {"input": given.get(last.source, last.source).name, "output": last.target.name}
    read = (n for n in walk(last.body) if isinstance(n, List) and n not in last[:2])
    found = {"input": last.source.name, "input_gradient": last.target.name}
    if gradient := next(read, None):  # a slope of 0 needs none
        found["output_gradient"] = given.get(gradient, gradient).name
    return found


def _as_named_now(
    target: Json, scripts: Mapping[str, Script], records: Mapping[str, Record]
) -> dict[str, Record]:
    """A name that is gone was renamed. One that is still there, but unused, was edited out."""
    own = {entry[0] for kind in ("variables", "lists") for entry in target.get(kind, {}).values()}
    lists: dict[tuple[str, str], dict[str, str]] = {}
    renamed: dict[str, dict[str, str]] = {}
    # Only `forward` sees the input, where `backward` reads a copy of it.
    for proccode, record in sorted(records.items(), key=lambda pair: pair[1].role != "forward"):
        name, script = record.activation.name, scripts[proccode]
        pairs = chain(
            _uploaded(own, name), _renamed_variables(script, record), _working_lists(script, record)
        )
        renamed.setdefault(name, {}).update(
            (old, new) for old, new in pairs if old not in own and old != new
        )
        if record.role in ON_LISTS:
            for slot, now in _lists_of(script, record.role).items():
                was = getattr(record.names, slot).name
                now = was if was in own else now
                lists.setdefault((name, record.binding.label), {}).setdefault(slot, now)

    def current(record: Record) -> Record:
        name, binding = record.activation.name, record.binding
        found = lists.get((name, binding.label), {}) if record.role in ON_LISTS else {}
        moved: dict[str, Any] = {
            k: now for k, now in found.items() if now != getattr(record.names, k).name
        }
        changes = tuple(sorted(renamed[name].items()))
        return replace(record, binding=replace(binding, **moved), renamed=changes)

    return {proccode: current(record) for proccode, record in records.items()}


def _uploaded(own: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    """Upload Sprite puts the sprite's name before any name that the Stage has too."""
    for each in own:
        if (at := each.find(f": {name} ")) >= 0:
            yield each[at + 2 :], each


def _working_lists(script: Script, record: Record) -> Iterator[tuple[str, str]]:
    """A list block's copies and draws, under their usual names and their present ones."""
    names, draws = record.names, record.activation.draws
    loops = list(_loops(script.body))
    is_forward = record.role == "forward"
    kept = names.kept_input if is_forward else names.kept_gradient
    if loops[1:] and kept not in (names.input, names.output_gradient):
        yield kept.name, loops[0].target.name
    cleared = (b.fields.get("LIST") for b in script.body if b.opcode == "data_deletealloflist")
    held = [n for n in cleared if isinstance(n, List) and all(n != each.target for each in loops)]
    if is_forward and len(held) == len(draws):
        for draw, each in zip(draws, held, strict=True):
            yield names.draws(draw, draws).name, each.name


def _renamed_variables(script: Script, record: Record) -> Iterator[tuple[str, str]]:
    """Each variable is known by its part in the script."""
    names, activation = record.names, record.activation
    blocks = [node for node in walk(script.body) if isinstance(node, Block)]
    stored = _variables(
        b.fields.get("VARIABLE") for b in blocks if b.opcode == "data_setvariableto"
    )
    read = _variables(each for block in blocks for each in block.inputs.values())
    if record.role in ON_LISTS:
        usual, parts = names.turns.name, [each.turns.name for each in _loops(script.body)]
    else:
        usual, parts = names.result(record.role).name, [n for n in stored if n not in read]
    if parts and usual not in stored:
        yield usual, parts[-1]
    draws = [names.last_draw(each, activation.draws).name for each in activation.draws]
    draws *= record.role in ONE_VALUE
    working = [each for each in stored if each in read and each not in parts]
    working *= not (activation.learnt and record.role == "backward")  # its sums are no steps
    steps = [names.step(n + 1).name for n in range(len(working) - len(draws))]
    settings = [names.parameter(each.name).name for each in activation.live]
    settings += [names.training.name] * bool(activation.draws and record.role != "backward")
    only_read = [each for each in read if each not in stored]
    for expected, found in (([*draws, *steps], working), (settings, only_read)):
        gone, new = [n for n in expected if n not in found], [n for n in found if n not in expected]
        # Which of several settings is which, nothing tells.
        if len(gone) == len(new) and (expected is not settings or len(new) == 1):
            yield from zip(gone, new, strict=True)


def _variables(nodes: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(each.name for each in nodes if isinstance(each, Variable)))


def _uncommented(
    target: Json, scripts: Mapping[str, Script], known: Sequence[Record], others: Iterable[Json]
) -> dict[str, Record]:
    """Blocks for one value look like anyone's, so they count only beside their list blocks."""
    records: dict[str, Record] = {}
    named = [found for code in scripts if (found := _LIST_BLOCK.fullmatch(code))]
    pairs: dict[tuple[str, str], Record] = {
        (each.activation.name, each.binding.label): each for each in known if each.role in ON_LISTS
    }
    for found in sorted(named, key=lambda each: each["role"] != "forward"):
        script, key = scripts[found[0]], (found["name"], found["label"] or "")
        if not (loops := list(_loops(script.body))):
            continue
        role: Role = "forward" if found["role"] == "forward" else "backward"
        draws = script.body[-1].opcode == "control_if_else"
        is_new = key not in pairs and role == "forward"
        if is_new and (first := _read(target, found["name"], loops[-1].body, others, draws)):
            pairs[key] = replace(first, binding=Binding(key[1]))
        if key in pairs:
            records[found[0]] = replace(pairs[key], role=role, takes_text=False)
    for name in dict.fromkeys(each.activation.name for each in records.values()):
        value, derivative = (Names(name).signature(role).proccode for role in ONE_VALUE)
        if value in scripts and (first := _read(target, name, scripts[value].body, others)):
            records[value] = replace(first, role="value")
            if derivative in scripts:
                records[derivative] = replace(first, role="derivative")
    return records


def _read(
    target: Json, name: str, body: Stack, others: Iterable[Json], draws: bool = False
) -> Record | None:
    """The activation that these statements compute."""
    saved = {entry[0]: entry[1] for entry in target.get("variables", {}).values()}
    settings: dict[str, float] = {"training": 0} if draws else {}

    def given(node: Expression) -> Node | None:
        if isinstance(node, Variable) and node.name in saved:
            word = node.name.rpartition(f"{name} ")[2]
            settings[word] = 0 if word == "training" else to_number(read_value(saved[node.name]))
            return Number(settings[word])
        is_x = isinstance(node, Block) and node.opcode.startswith(("argument_", "data_itemoflist"))
        return X if is_x else None

    try:
        formula = read_back(body, given)
    except (Unreadable, InputError, RecursionError):
        return None
    values = [_value(Exact(formula), x) for x in _TELLING_INPUTS]
    for each in _candidates(name, formula, settings, others):
        exact = Exact(each.expanded())
        if all(_same(_value(exact, x), y) for x, y in zip(_TELLING_INPUTS, values, strict=True)):
            return Record(replace(each, name=name), "forward", takes_text=False)
    own = Activation(Definition("f", X, {}, Equation(formula)), name)
    return Record(own, "forward", takes_text=False, is_read_back=True)


def _candidates(
    name: str, formula: Node, settings: Mapping[str, float], others: Iterable[Json]
) -> Iterator[Activation]:
    """`swap` leaves a block its name, so the name is only the first guess."""
    for other in others:
        comments = (str(each.get("text")) for each in other.get("comments", {}).values())
        for text in comments:
            with suppress(InputError):
                if (record := read_comment(text)) and record.activation.name == name:
                    yield record.activation
    live = {word: value for word, value in settings.items() if word != "training"}
    entries = [
        Activation(each, name)
        for each in sorted(catalogue().public(), key=lambda each: each.name != name)
        if not each.takes_vector and live.keys() <= each.parameters.keys()
    ]
    entries = [each for each in entries if bool(each.draws) == ("training" in settings)]
    for word, value in live.items():
        entries = [each.with_settings(**{word: value}).with_live(word) for each in entries]
    yield from entries
    written = [node.value for node in walk_formula(formula) if isinstance(node, Number)]
    for entry in entries:
        ways = [dict.fromkeys([usual, *written]) for usual in entry.parameters.values()]
        for values in islice(product(*ways), 1, _MOST_SETTINGS):
            yield entry.with_settings(**dict(zip(entry.parameters, values, strict=True)))


def _value(exact: Exact, x: float) -> float:
    try:
        return exact.value(x, ample=False)
    except Undefined:
        return math.nan


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-11, abs_tol=1e-11) or (
        math.isnan(first) and math.isnan(second)
    )
