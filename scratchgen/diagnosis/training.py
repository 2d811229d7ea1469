"""A few recorded steps of training, with a verdict on each list and variable of weights."""

from collections import Counter, defaultdict
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import Literal

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.incremented_cells import Revision, Revisions
from scratchgen.diagnosis.steps import Step, split_steps
from scratchgen.diagnosis.update_check import LOSS_NAME, Judge, Judgement
from scratchgen.diagnosis.weights import Learners, find_learners
from scratchgen.program import Program
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Place
from scratchgen.runtime import Console, RunOptions
from scratchgen.runtime.backends.tape import Cell, Store, Tape, origin
from scratchgen.runtime.recording import TAPE_LIMIT, record
from scratchgen.scratch.sb3.archive import Project, as_archive
from scratchgen.support.errors import InputError, RunError, unknown
from scratchgen.support.python_limits import collector_paused

Verdict = Literal["right", "wrong", "not updated", "not tested"]

_MOST_STEPS, _FEWEST_STEPS = 32, 3
_FIRST_LOOK, _USUAL_LENGTH, _LONG = 12_000, 240_000, 650_000  # entries
_IDLE_LENGTH, _MOST_FORGOTTEN = 700_000, 2_000_000
_MANY_WEIGHTS = 2_000

Chains = dict[Cell, list[Revision]]


class TapeFull(RunError):
    """The tape filled before one step of training ended."""


@dataclass(frozen=True)
class WeightsVerdict:
    place: Place = field(repr=False, compare=False)
    sprite: str
    name: str
    count: int
    verdict: Verdict

    @property
    def is_faulty(self) -> bool:
        return self.verdict in ("wrong", "not updated")


@dataclass
class Training:
    tape: Tape
    steps: list[Step] = field(default_factory=list)
    loss: Place | None = None
    weights: list[WeightsVerdict] = field(default_factory=list)
    # How the verdicts were reached, for those who explain them.
    judge: Judge | None = None
    judgement: Judgement | None = None
    idle: list[Store] = field(default_factory=list)  # weights that need an update, and get none


@collector_paused()
def watch_training(
    project: Project,
    options: RunOptions | None = None,
    loss: str | None = None,
    *,
    effort: float = 1.0,
    console: Console | None = None,
) -> Training:
    """With no `steps`, nothing learnt. `effort` scales how much is recorded of a large network."""
    archive, watcher = as_archive(project), _Watcher(effort)
    if loss is not None:
        _places_named(Program(archive), loss)  # a slip should not cost a recording
    tape = record(archive, options, watcher.enough, console)
    if tape.ending != "enough":
        watcher.look(tape)
    if not (watcher.learners and watcher.steps):
        if tape.ending == "full":
            raise TapeFull(
                f"No step of training ended within {TAPE_LIMIT:,} calculations, which is all that "
                "can be recorded. Make the batches smaller, or start at the training itself, "
                "without the loading or testing before it."
            )
        return Training(tape)
    flow = Dependencies(tape.entries, watcher.learners, watcher.steps[:_MOST_STEPS])
    judge = Judge(flow, None if loss is None else _given_loss(tape.program, flow, loss))
    judgement = judge.judge()
    if judgement.wrong and _compares_losses(flow):
        return Training(tape)
    training = Training(tape, flow.steps, judge.loss, [], judge, judgement)
    _give_verdicts(training, judge, judgement)
    return training


class _Watcher:
    """Decides when enough is recorded."""

    def __init__(self, effort: float) -> None:
        self.learners: Learners | None = None
        self.steps: list[Step] = []
        self._effort, self._revisions = effort, Revisions()

    def look(self, tape: Tape, chains: Chains | None = None) -> None:
        self.learners = None  # the last look's lists are large
        self.learners = find_learners(tape.entries, chains or self._revisions.chains(tape.entries))
        is_whole = tape.ending == "finished"
        self.steps = split_steps(tape.entries, self.learners, is_whole=is_whole)
        if tape.forgotten:  # the first may have begun before
            del self.steps[:1]

    def enough(self, tape: Tape) -> int:
        length = len(tape.entries)
        if length < _FIRST_LOOK:
            return _FIRST_LOOK
        chains = self._revisions.chains(tape.entries)
        if length < _IDLE_LENGTH and (due := _second_step_over(chains, length)) > length:
            return due
        self.look(tape, chains)
        if not (steps := self.steps):
            is_idle = self.learners and not self.learners.weights and len(self.learners.others) < 50
            if is_idle and length >= _IDLE_LENGTH and tape.forgotten < _MOST_FORGOTTEN:
                tape.forget()  # it only draws or scores the network, as far as can be seen
                self._revisions = Revisions()
                return _FIRST_LOOK + 2 * len(tape.entries)
            return 2 * length
        size = min(step.end - step.start for step in steps)
        wanted = min(max(int(_USUAL_LENGTH * self._effort / size), _FEWEST_STEPS), _MOST_STEPS)
        wanted = min(wanted, max(int(_LONG * self._effort / size), 2))
        if len(steps) >= wanted:
            return 0
        return max(steps[-1].end + int((wanted - len(steps) + 0.6) * size), int(1.15 * length))


def _compares_losses(flow: Dependencies) -> bool:
    """Whether it learns by trial, from the loss before and after it nudges a weight."""
    return any(
        origin(a) is not origin(b) and origin(a).site is origin(b).site
        for entry in flow.entries
        if entry.op is Op.SUBTRACT and flow.feeds[entry.time]
        if type(a := entry.a) is Store and type(b := entry.b) is Store
        if any(LOSS_NAME.search(each.cell.place.name) and not each.cell.index for each in (a, b))
        if flow.is_active(a) and flow.is_active(b)
    )


def _second_step_over(chains: Chains, length: int) -> int:
    """A look at a long tape is slow. This says when one is first worth it, from the revisions."""
    if len(chains) < _MANY_WEIGHTS:
        return 0 if chains else min(2 * length, _IDLE_LENGTH)
    twice = [chain for chain in chains.values() if len(chain) > 1]
    if 2 * len(twice) < len(chains):
        return int(1.25 * length)
    first, second = (each.new.time for each in twice[len(twice) // 2][:2])
    return second + int(0.8 * (second - first))


def _places_named(program: Program, name: str) -> list[Place]:
    program.bodies  # noqa: B018 - reading them declares the missing variables
    places = [place for sprite in program.sprites for place in sprite.places]
    if named := [place for place in places if place.name == name]:
        return named
    raise unknown("variable or list", name, (place.name for place in places))


def _given_loss(program: Program, flow: Dependencies, name: str) -> Place:
    for place in _places_named(program, name):
        if any(number < len(flow.steps) for number in flow.results.get(place, ())):
            return place
    raise InputError(
        f"'{name}' cannot be the loss: in the steps that were recorded, it was never given a "
        "result of the weights, other than one that the updates are made from."
    )


def _give_verdicts(training: Training, judge: Judge, judgement: Judgement) -> None:
    flow = judge.flow
    verdicts: dict[Place, set[Verdict]] = defaultdict(set)
    cells: set[Cell] = {*flow.learners.weights, *(each.cell for each in judge.unlearnt.values())}
    moved = {
        cell.place
        for step in flow.steps
        for cell, (before, after) in step.updates.items()
        if before.number != after.number
    }
    for each in judgement.fits:
        for point in each.wrong:
            verdicts[point.cell.place].add("wrong" if point.cell.place in moved else "not updated")
        for place in {point.cell.place for point in each.points if point.gradient}:
            verdicts[place].add("right" if each.rate else "not tested")
    needed = {
        store.cell: store
        for step in flow.steps
        for is_smooth in [not any(neuron.at_kink for neuron in step.neurons)]
        for entry, store in judge.unlearnt.items()
        if flow.is_active(store) or (is_smooth and abs(step.gradient.get(entry, 0.0)) > 1e-9)
    }
    training.idle = list(needed.values())
    for store in training.idle:
        verdicts[store.cell.place].add("wrong" if is_replaced(store) else "not updated")
    used = {
        flow.versions[entry].cell.place
        for step in flow.steps
        for entry in step.gradient.keys() & flow.versions.keys()
    } | {term.weight.cell.place for step in flow.steps for n in step.neurons for term in n.terms}
    cells = {cell for cell in cells if cell.place in used or verdicts[cell.place] or not used}
    training.weights = listed(training.tape, cells, lambda place: _worst(verdicts[place]))


def listed(
    tape: Tape, cells: Set[Cell], verdict: Callable[[Place], Verdict]
) -> list[WeightsVerdict]:
    """In the project's order."""
    counts = Counter(cell.place for cell in cells)
    # Those that nothing touched, such as the weights of a blank pixel, count in a list of weights.
    for place, items in tape.lists:
        stores = [each for each in items if type(each) is Store] if place in counts else []
        others = [each for each in stores if each.cell not in cells]
        if stores and not any(each.uses or each.old for each in others):
            counts[place] += len(items) - 1 - len(stores) + len(others)
    return [
        WeightsVerdict(place, sprite.name, place.name, counts[place], verdict(place))
        for sprite in tape.program.sprites
        for place in sprite.places
        if place in counts
    ]


def is_replaced(weight: Store) -> bool:
    """Whether a weight that no update revises is given other numbers all the same."""
    return weight.cell.last.number != weight.number


def _worst(verdicts: set[Verdict]) -> Verdict:
    order: tuple[Verdict, ...] = ("wrong", "not updated", "right")
    return next((each for each in order if each in verdicts), "not tested")
