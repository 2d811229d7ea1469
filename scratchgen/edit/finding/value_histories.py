"""What recorded training shows of each statement: whose values it read, and where they had been."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from scratchgen.diagnosis.steps import Neuron, Step
from scratchgen.diagnosis.training import Training
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.symbolic import WRITES
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import uncast
from scratchgen.runtime.backends.tape import Cell, ControlContext, Entry, Site, Store
from scratchgen.scratch.tree import Value

Key = tuple[Routine, str | None]  # a statement, by its block's id
Path = tuple[Key, ...]  # the calls that led to a statement, the innermost first
# Its list's name and its index, which outlast an edit, and a number: each clone has its own list,
# and several sprites may use one name.
Weight = tuple[str, int, int]

_STRAIGHT = (Op.SET, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE)
_TELLING = 8  # weights of a neuron


class History(NamedTuple):
    """Of a value that is computed from one neuron's sum."""

    is_bent: bool  # it is more than that sum, scaled or shifted
    chain: tuple[Key, ...]  # the statements that made or copied it, in order


class NeuronObservation(NamedTuple):
    neuron: Neuron
    entry: Entry
    history: History
    path: Path
    time: int


class Recorded:
    """`depths` are from another recording, in which fewer neurons were dead."""

    def __init__(self, training: Training, depths: Mapping[Weight, int] | None = None) -> None:
        assert training.judge
        self.training, self.flow = training, training.judge.flow
        self.neurons = [each for step in training.steps for each in step.neurons]
        self.weights_of = _identified(self.neurons)
        self.is_informed = depths is not None
        self.depths = _levelled(self.weights_of, depths or {})
        trained = [each for each in self.neurons if each.is_last] or self.neurons
        self.deepest = max(
            *(depths or {}).values(), *(e.depth for e in trained), 1
        )  # the output layer's depth
        for neuron in (each for each in self.neurons if each.is_early_output):
            self.depths.update(dict.fromkeys(self.weights_of[neuron], self.deepest))
        self.depths = _levelled(self.weights_of, self.depths)
        self.layers_of: dict[Place, set[int]] = defaultdict(set)
        for neuron in self.neurons:
            for term in (each for each in neuron.terms[:_TELLING] if each.input):
                self.layers_of[term.weight.cell.place].add(neuron.depth)
        self.weights = {each.place for each in training.weights} | self.layers_of.keys()
        self.sightings: dict[tuple[Key, Node], list[NeuronObservation]] = defaultdict(list)
        self.touched: dict[Key, set[Neuron]] = defaultdict(set)
        self.outputs: dict[Neuron, History] = {}
        self.slopes: set[Key] = set()  # they made a value that a gradient was multiplied by
        self.sums: dict[Neuron, list[Entry]] = defaultdict(list)  # and all their unbent copies
        self.results: dict[Neuron, set[float]] = defaultdict(set)  # all that it made of them
        self.settings: dict[Place, Value] = {}  # the variables that activations read
        self.ran: set[Key] = set()
        self.useful: set[Key] = set()  # an update depended on them
        self.replaced: dict[Entry, int] = {}  # when each sum's cell was next written
        self._fed: set[Place] = set()
        self._paths: dict[int, Path] = {}
        self._tested: dict[Site, set[Key]] = defaultdict(set)
        self._note_use()
        for step in training.steps:
            self._follow(step)
        for site, chain in self._tested.items():
            if self._gate_matters(site):
                self.useful |= chain

    @property
    def learns_a_setting(self) -> bool:
        return not self.weights.isdisjoint(self.settings)

    def matters(self, routine: Routine, statements: list[Node]) -> bool:
        """Whether learning depends on what they store. A dead neuron's have not run."""
        keys = {(routine, each.block.id) for each in statements if each.block}
        effects = self.training.tape.program.effects
        if not keys.isdisjoint(self.useful):
            return True
        is_unseen = keys.isdisjoint(self.ran)
        return is_unseen and any(effects.of(each).writes & self._fed for each in statements)

    def _gate_matters(self, gate: Site) -> bool:
        stores = (each for each in nodes(gate.statement) if each.op in (*WRITES, Op.CALL))
        return any(self.matters(gate.routine, [each]) for each in stores)

    def _note_use(self) -> None:
        feeds, ran, useful = self.flow.feeds, set[tuple[Site, int]](), set[tuple[Site, int]]()
        for entry in self.flow.entries[: self.training.steps[-1].end]:
            if entry.a is not None or entry.op is Op.CALL:
                (useful if feeds[entry.time] else ran).add((entry.site, entry.within.path))
                if entry.within.path not in self._paths:
                    self._path(entry.within)
        self.ran = {_key(site) for site, _ in ran | useful}
        self.useful = {key for site, path in useful for key in (_key(site), *self._paths[path])}
        self._fed = {site.node.data for site, _ in useful if site.node.op in WRITES}

    def _path(self, scope: ControlContext) -> Path:
        if scope.path not in self._paths:
            scopes = (scope, *scope.scopes())
            calls = (e for e in dict.fromkeys(scopes) if e.op is Op.CALL and e.within is not e)
            self._paths[scope.path] = tuple(_key(each.site) for each in calls)
        return self._paths[scope.path]

    def _follow(self, step: Step) -> None:
        local = step.local
        histories: dict[Entry, History] = {}
        stores: dict[tuple[Neuron, Place], Entry] = {}
        for entry in self.flow.entries[step.start : step.end]:
            if entry.a in local or entry.b in local or entry in local:
                self._read(entry, (entry.a, entry.b), step, histories)
                if neuron := local.get(entry):
                    histories[entry] = history = self._history(entry, neuron, local, histories)
                    self.results[neuron].add(entry.number)
                    if not history.is_bent:
                        self.sums[neuron].append(entry)
                    if type(entry) is Store:
                        stores[neuron, entry.cell.place] = entry
                    elif type(entry) is ControlContext:
                        self._passed_gate(entry, neuron, stores, histories)
            elif type(entry) is ControlContext and entry.op is Op.CALL:
                self._read(entry, entry.arguments, step, histories)
            if type(entry) is Store and entry.old in local:
                self.replaced[entry.old] = entry.time
        for neuron in step.neurons:
            if neuron.output in histories:
                self.outputs[neuron] = histories[neuron.output]

    def _read(
        self,
        entry: Entry,
        operands: tuple[Entry | None, ...],
        step: Step,
        histories: dict[Entry, History],
    ) -> None:
        node, key, local = entry.site.node, _key(entry.site), step.local
        read = node.args[-1:] if entry.op is Op.SET else node.args
        for each, operand in zip(map(uncast, read), operands, strict=False):
            if operand in histories:
                neuron, history, path = local[operand], histories[operand], self._path(entry.within)
                self.sightings[key, each].append(
                    NeuronObservation(neuron, operand, history, path, entry.time)
                )
                for statement in (key, *path):
                    self.touched[statement].add(neuron)
                is_used = entry.op is Op.MULTIPLY and self.flow.feeds[entry.time]
                if is_used and entry not in local and history.is_bent:
                    self.slopes.update(history.chain)
            elif operand and each.op is Op.READ and entry in local and entry in step.gradient:
                is_factor = entry.op in (Op.MULTIPLY, Op.DIVIDE) and not each.data.is_local
                if is_factor and entry is not local[entry].sum:
                    self.settings.setdefault(each.data, operand.value)

    def _history(
        self,
        entry: Entry,
        neuron: Neuron,
        local: dict[Entry, Neuron],
        histories: dict[Entry, History],
    ) -> History:
        parents = [histories[each] for each in (entry.a, entry.b) if each in histories]
        if entry is neuron.sum or not parents:
            return History(False, ())
        is_bent = entry.op not in _STRAIGHT or any(each.is_bent for each in parents)
        is_bent |= entry.op is Op.MULTIPLY and len(parents) > 1
        is_bent |= entry.op is Op.DIVIDE and entry.b in histories
        if entry.op is Op.SET:  # which branch stores it is as good as a calculation
            is_bent |= any(local.get(scope) is neuron for scope in entry.scopes())
        keys = [key for each in parents for key in each.chain]
        keys += (*self._path(entry.within), _key(entry.site))
        return History(is_bent, tuple(dict.fromkeys(keys)))

    def _passed_gate(
        self,
        scope: ControlContext,
        neuron: Neuron,
        stores: dict[tuple[Neuron, Place], Entry],
        histories: dict[Entry, History],
    ) -> None:
        """After `if x < 0 then set x to 0`, a positive x is the result of that block too."""
        self._tested[scope.site].update(histories[scope].chain)
        taken, other = scope.site.node.args[1:][:: 1 if scope.value else -1]
        written = {each.data for each in nodes(taken) if each.op in WRITES}
        for each in nodes(other):
            is_skipped = each.op in (Op.SET, Op.REPLACE) and each.data not in written
            if is_skipped and each.block and (store := stores.get((neuron, each.data))):
                key = scope.site.routine, each.block.id
                histories[store] = History(True, (*histories[store].chain, key))


def _identified(neurons: list[Neuron]) -> dict[Neuron, list[Weight]]:
    """A few weights of each, by which it can be known again in another recording."""
    alike: dict[tuple[str, int], dict[Cell, int]] = defaultdict(dict)

    def identity(cell: Cell) -> Weight:
        cells = alike[cell.place.name, cell.index]
        return cell.place.name, cell.index, cells.setdefault(cell, len(cells))

    return {
        neuron: [identity(each.weight.cell) for each in neuron.terms[:_TELLING] if each.input]
        for neuron in neurons
    }


def _levelled(
    weights_of: Mapping[Neuron, list[Weight]], known: Mapping[Weight, int]
) -> dict[Weight, int]:
    """A neuron whose inputs were all switched off for one sample is still as deep as ever."""
    depths = dict(known)
    for neuron, weights in weights_of.items():
        depths.update({each: max(depths.get(each, 0), neuron.depth) for each in weights})
    for neuron, weights in weights_of.items():
        neuron.depth = max(map(depths.__getitem__, weights), default=neuron.depth)
    return depths


def _key(site: Site) -> Key:
    return site.routine, site.statement.block.id if site.statement.block else None
