"""Stored numbers that the forward pass uses as weights, and that no update revises."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import MULTIPLY, SET, is_literal, parents
from scratchgen.diagnosis.neurons import find_neurons
from scratchgen.diagnosis.steps import Neuron, Step, WeightedInput
from scratchgen.program.ir import Op
from scratchgen.runtime.backends.tape import Cell, Entry, Store


def unlearnt_weights(flow: Dependencies) -> dict[Entry, Store]:
    """Each of their values that was read, and its copies. Data differs by being read only once."""
    steps = flow.steps[1:] or flow.steps  # the first also sets the project up
    inherited = [_inherited(flow, step) for step in steps]
    counts = Counter(cell for each in inherited for cell in {store.cell for store in each.values()})
    places = {cell.place for cell in flow.learners.weights}
    if len(steps) > 1:
        places |= {cell.place for cell, count in counts.items() if count == len(steps)}
    places -= {total.cell.place for total in flow.learners.uncleared}
    found: dict[Entry, Store] = {}
    cells: set[Cell] = set()
    for step, stores in zip(steps, inherited, strict=True):
        stores = {entry: store for entry, store in stores.items() if store.cell.place in places}
        if stores:
            cells.update(_used_as_weights(flow, step, stores))
            found |= stores
    return {entry: store for entry, store in found.items() if store.cell in cells}


def _inherited(flow: Dependencies, step: Step) -> dict[Entry, Store]:
    """What the forward pass read that was there before the step, other than weights."""
    found: dict[Entry, Store] = {}
    number = flow.steps.index(step)
    for entry in sorted((each for each in step.gradient if each.op is SET), key=lambda e: e.time):
        if entry in flow.versions or type(entry) is not Store:
            continue
        if entry.a in found:
            found[entry] = found[entry.a]
        elif entry.a is None or entry.time < step.start:
            found[entry] = entry
        elif 0 <= flow.step_of[entry.time] < number and entry.old and entry.old.time < step.start:
            found[entry] = entry  # the step before wrote it, after its last true update
    return found


def _used_as_weights(flow: Dependencies, step: Step, stores: dict[Entry, Store]) -> Iterator[Cell]:
    products = [
        entry
        for entry in flow.entries[step.start : step.end]
        if entry.op is MULTIPLY and (entry.a in stores or entry.b in stores)
        if entry in step.gradient
    ]
    times: dict[Cell, list[int]] = defaultdict(list)
    for entry in products:
        for store in (stores[each] for each in parents(entry) if each in stores):
            times[store.cell].append(entry.time)

    def weightiness(factor: Entry) -> tuple[bool, float]:
        """Of two stored factors, the weight serves every sample and the input every neuron."""
        used = times[stores[factor].cell] if factor in stores else [0]
        return factor in stores, (used[-1] - used[0]) / (len(used) - 1) if used[1:] else step.end

    terms = {term.entry: term for neuron in step.neurons for term in neuron.terms if term.input}
    passes = Counter(term.weight.cell for term in terms.values() if term.entry in step.gradient)
    for entry in products:
        other, weight = sorted(parents(entry), key=weightiness)
        if other not in flow.versions and not is_literal(other):
            terms[entry] = WeightedInput(stores[weight], other, entry)
    uses: Counter[Cell] = Counter()
    added_in: dict[Cell, set[int]] = defaultdict(set)
    for neuron in find_neurons(flow, step, terms, {**stores, **flow.versions})[0]:
        for weight, given, entry in neuron.terms if _is_layer(flow, neuron) else ():
            if weight not in flow.versions and entry.op is not Op.SUBTRACT:
                uses[weight.cell] += 1
                if given is None:
                    added_in[weight.cell].add(neuron.depth)
    # A bias belongs to one layer. A number that several layers add is a setting.
    settings = {cell.place for cell, depths in added_in.items() if len(depths) > 1}
    # A weight serves every sample of a batch. A target that is read in each step serves one.
    least = sorted(passes.values())[len(passes) // 2] if passes else 1
    learnt = {cell.place for cell in flow.learners.weights}
    for cell, count in uses.items():
        if cell.place in learnt or (count >= least and cell.place not in settings):
            yield cell


def _is_layer(flow: Dependencies, neuron: Neuron) -> bool:
    """As against a formula that happens to have a setting or two in it."""
    inputs = {term.input for term in neuron.terms if term.input}
    weights = {term.weight.cell for term in neuron.terms if term.input}
    return any(term.weight in flow.versions for term in neuron.terms) or (
        len(weights) > 1 and len(inputs) > 1
    )
