"""The weighted sums of a forward pass, and what each one's activation makes of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from statistics import median

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import (
    ADD,
    MULTIPLY,
    SET,
    SUBTRACT,
    ancestors,
    function_of,
    partials,
)
from scratchgen.diagnosis.steps import Neuron, Step, WeightedInput
from scratchgen.program.ir import Op
from scratchgen.runtime.backends.tape import Cell, Entry, Site, Store

_COMPARISONS = (Op.LESS, Op.GREATER, Op.EQUAL)


def forward_terms(
    flow: Dependencies,
    step: Step,
    forward: Container[Entry] | None,
    unlearnt: Mapping[Entry, Store],
) -> dict[Entry, WeightedInput]:
    """The forward pass's products of a weight and an input.

    They are made by the blocks that read weights first. Where the loss shows the `forward` pass,
    this adds only the neurons that it does not reach, being switched off.
    """
    weights, terms = {**unlearnt, **flow.versions} if unlearnt else flow.versions, []
    readers: dict[Cell, Site] = {}
    votes: dict[Site, int] = defaultdict(int)
    for entry in flow.entries[step.start : step.end]:
        a, b = entry.a, entry.b
        if a is None or b is None or (a not in weights and b not in weights):
            continue
        if a not in flow.versions and b in weights:
            a, b = b, a
        if entry.op is MULTIPLY:
            terms.append(WeightedInput(weights[a], b, entry))
        if flow.feeds[entry.time]:
            is_first = readers.setdefault(weights[a].cell, entry.site) is entry.site
            votes[entry.site] += 1 if is_first else -1

    def is_forward(_: Store, given: Entry | None, entry: Entry) -> bool:
        if forward is None:
            return votes.get(entry.site, -1) >= 0
        has_fit_input = given is None or given in forward or not flow.is_active(given)
        return entry in forward or (votes.get(entry.site, -1) >= 0 and has_fit_input)

    return {term.entry: term for term in terms if is_forward(*term)}


def find_neurons(
    flow: Dependencies,
    step: Step,
    terms: Mapping[Entry, WeightedInput],
    weights: Mapping[Entry, Store],
) -> tuple[list[Neuron], dict[Entry, Neuron]]:
    """The neurons, in order, and the entries that are local to each."""
    finder = _Finder(flow, weights, _parameters(terms))
    local, depth = finder.local, finder.depth
    for entry in flow.entries[step.start : step.end]:
        a, b = entry.a, entry.b
        if entry in terms and terms[entry].weight.cell not in finder.parameters:
            finder.begin(terms[entry])
        elif a is not None:
            deeper = depth[a.time]
            if b is not None and depth[b.time] > deeper:
                deeper = depth[b.time]
            depth[entry.time] = deeper
            if deeper and (a in local or b in local):
                finder.follow(entry)
    neurons = list(finder.neurons)
    trained = [each for each in neurons if flow.feeds[each.sum.time]]
    deepest = max((each.depth for each in trained), default=0)
    for neuron in trained:
        neuron.is_last = neuron.depth == deepest
    return neurons, local


def mark_early_outputs(flow: Dependencies, learns: Callable[[Cell], bool]) -> None:
    """Neurons that learn and never feed another, as a second output on a hidden layer does."""
    cells = {n: {term.weight.cell for term in n.terms} for step in flow.steps for n in step.neurons}

    def never(holds: Callable[[Neuron], object], neurons: Iterable[Neuron]) -> list[Neuron]:
        """A dead neuron feeds nothing either, but its weights do for other samples."""
        others = set[Cell]().union(*(own for each, own in cells.items() if holds(each)))
        return [each for each in neurons if others.isdisjoint(cells[each])]

    found = never(lambda each: each.output or each.is_last, cells)
    found = [each for each in found if any(map(learns, cells[each]))]
    feeding: set[Entry] = set()
    for step in flow.steps if found else ():  # as through pooling
        inputs = {term.input for each in step.neurons for term in each.terms if term.input}
        feeding.update(ancestors(inputs, step.start, flow.versions))
    for neuron in never(lambda each: each.sum in feeding, found):
        neuron.is_last = neuron.is_early_output = flow.feeds[neuron.sum.time] > 0


def _parameters(terms: Mapping[Entry, WeightedInput]) -> set[Cell]:
    """Learnt numbers that many neurons share, as a leaky slope may be. They make no layer."""
    uses = Counter(term.weight.cell for term in terms.values())
    sizes = Counter(cell.place for cell in uses)
    usual = median(uses.values() or [0])
    return {cell for cell, count in uses.items() if sizes[cell.place] == 1 and count > 1.5 * usual}


def _is_sum_of(neuron: Neuron, entry: Entry) -> bool:
    """Whether it is the sum, or that times or over something else."""
    if entry.op is Op.DIVIDE or (entry.op is MULTIPLY and entry.a is not entry.b):
        return entry.a is neuron.sum or (entry.op is MULTIPLY and entry.b is neuron.sum)
    return entry is neuron.sum


class _Finder:
    def __init__(
        self, flow: Dependencies, weights: Mapping[Entry, Store], parameters: set[Cell]
    ) -> None:
        self._flow, self._weights, self.parameters = flow, weights, parameters
        self.neurons: dict[Neuron, None] = {}  # in order
        self.local: dict[Entry, Neuron] = {}
        self.depth = [0] * (len(flow.entries) + 1)  # by time: the layers that it comes after
        self._slopes: dict[Entry | None, float] = {}  # with respect to its neuron's sum

    def begin(self, term: WeightedInput) -> None:
        if term.input and (below := self.local.get(term.input)) and below.output is None:
            below.output, below.slope = term.input, self._slopes.get(term.input, 1.0)
        neuron = Neuron([term], term.entry, self.depth[term.input.time if term.input else -1] + 1)
        self.neurons[neuron] = None
        self.local[term.entry], self.depth[term.entry.time] = neuron, neuron.depth

    def follow(self, entry: Entry) -> None:
        own, other = (entry.a, entry.b) if entry.a in self.local else (entry.b, entry.a)
        assert own
        neuron = self.local[own]
        is_open = neuron.sum is own and own.uses == 1
        if is_open and self._joins(entry, neuron, other):
            self.local[entry] = self.local.pop(own)
            neuron.sum = entry
        elif other is None or self.local.get(other) is neuron or self._is_setting(other):
            self._bend(entry, neuron)
        elif entry.op is ADD and other in self._weights and _is_sum_of(neuron, own):
            # A bias that is added wherever the sum is used, or once that is scaled.
            if all(term.weight is not self._weights[other] for term in neuron.terms):
                neuron.terms.append(WeightedInput(self._weights[other], None, entry))
            self._bend(entry, neuron)
        elif entry.op is ADD and (second := self._open(other)):
            self.local[entry] = self.local.pop(other)
            second.sum = entry

    def _open(self, entry: Entry) -> Neuron | None:
        neuron = self.local.get(entry)
        return neuron if neuron and neuron.sum is entry and entry.uses == 1 else None

    def _joins(self, entry: Entry, neuron: Neuron, other: Entry | None) -> bool:
        if entry.op is SET:
            return other is None
        if other is None or (entry.op is not ADD and entry.op is not SUBTRACT):
            return False
        if second := self._open(other):
            neuron.terms += second.terms
            neuron.depth = max(neuron.depth, second.depth)
            del self.local[other], self.neurons[second]
        elif other in self._weights:
            neuron.terms.append(WeightedInput(self._weights[other], None, entry))
        else:
            is_start = len(neuron.terms) == 1 or (other.op is SET and self._is_setting(other))
            return entry.op is ADD and is_start
        return True

    def _is_setting(self, entry: Entry) -> bool:
        if weight := self._weights.get(entry):
            return weight.cell in self.parameters
        return not self._flow.is_active(entry)

    def _bend(self, entry: Entry, neuron: Neuron) -> None:
        by_a, by_b = partials(entry)
        a, b = (
            self._slopes.get(each, 1.0) if each in self.local else 0.0
            for each in (entry.a, entry.b)
        )
        self.local[entry] = neuron
        self._slopes[entry] = (a * by_a if a and by_a else 0.0) + (b * by_b if b and by_b else 0.0)
        if a != b and entry.a:
            if entry.op in _COMPARISONS and entry.b:
                neuron.at_kink |= entry.a.number == entry.b.number
            elif entry.op is Op.MODULO or function_of(entry) == "abs":
                neuron.at_kink |= not entry.a.number
