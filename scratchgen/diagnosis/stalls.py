"""Why a network may not learn although its updates are right."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import is_nan, parents
from scratchgen.diagnosis.problems import Problem, named, rounded, spots
from scratchgen.diagnosis.steps import Neuron, Step
from scratchgen.program.ir import Op
from scratchgen.runtime.backends.tape import Cell, Entry, Tape

_FEWEST_SAMPLES = 3
_NEARLY_ALL = 0.9
_STEEPER = "Use an activation whose slope is near 1, such as ReLU or tanh."
_FLAT = 0.01  # a slope that passes next to nothing back
_FADED = 1e-3  # of the inputs' differences, or of the outputs' gradient


@dataclass
class _Layer:
    depth: int
    samples: list[tuple[Step, Neuron]]

    @cached_property
    def neurons(self) -> dict[Cell, list[Neuron]]:
        """Each with its sums for the different samples."""
        found = defaultdict(list)
        for _, neuron in self.samples:
            found[neuron.terms[-1].weight.cell].append(neuron)
        return found

    @cached_property
    def weights(self) -> str:
        terms = (term for first, *_ in self.neurons.values() for term in first.terms)
        return named(term.weight.cell.place for term in terms if term.input)

    @cached_property
    def _terms(self) -> list[tuple[float, float]]:
        some = self.samples[:: len(self.samples) // 40 + 1]
        return [(w.number, x.number) for _, each in some for w, x, _ in each.terms if x]

    @property
    def weight_size(self) -> float:
        return _size(weight for weight, _ in self._terms)

    @property
    def input_size(self) -> float:
        return _size(given for _, given in self._terms)

    @property
    def largest_input(self) -> float:
        return max(abs(given) for _, given in self._terms)

    @property
    def spread(self) -> float:
        """First weights from minus this to this keep a signal's size, as He and others found."""
        return math.sqrt(6 / max(len(each.terms) for _, each in self.samples))

    @cached_property
    def is_sigmoid(self) -> bool:
        pairs = [(each.sum.number, each.output.number) for _, each in self.samples if each.output]
        return bool(pairs) and all(abs(0.5 + math.tanh(z / 2) / 2 - y) < 0.01 for z, y in pairs)

    @property
    def fresh_start(self) -> str:
        spread = rounded(self.spread, 2)
        return f"{self.weights} from -{spread} to {spread}"

    @property
    def gradient_size(self) -> float:
        return _size(step.gradient.get(neuron.sum, 0.0) for step, neuron in self.samples)

    @property
    def output(self) -> Entry | None:
        return next((each.output for _, each in self.samples if each.output), None)


def _size(values: Iterable[float]) -> float:
    values = list(values)
    return math.hypot(*values) / math.sqrt(len(values) or 1)


def find_stalls(tape: Tape, flow: Dependencies) -> Iterator[Problem]:
    by_depth = defaultdict(list)
    for step in flow.steps:
        has_scoring = any(
            each.sum.number > 0 for each in step.neurons if not flow.feeds[each.sum.time]
        )
        for neuron in step.neurons:
            # No update uses a pass that only scores the network, nor perhaps a neuron that is off.
            if flow.feeds[neuron.sum.time] or (neuron.sum.number <= 0 and not has_scoring):
                by_depth[neuron.depth].append((step, neuron))
    layers = [_Layer(depth, by_depth[depth]) for depth in sorted(by_depth)]
    # One cause brings the others with it, so only the first is told.
    for cause in (
        _without_inputs(layers),
        _diverging(flow),
        _overflow(tape, flow),
        _alike(layers),
        _flat(layers),
        _fading(layers),
    ):
        for problem in cause:
            yield problem
            return


def _without_inputs(layers: list[_Layer]) -> Iterator[Problem]:
    sums = [neuron for layer in layers[:1] for _, neuron in layer.samples]
    terms = [term for neuron in sums for term in neuron.terms if term.input]
    if terms and not any(term.input and term.input.number for term in terms):
        yield Problem(
            "no data",
            "Every input was 0, blank or text, in every sample that was watched.",
            "Fill the list that holds the data, and check the blocks that read a sample from it.",
            spots(terms[0].entry),
        )


def _diverging(flow: Dependencies) -> Iterator[Problem]:
    began = max(abs(each.before.number) for each in flow.steps[0].updates.values())
    updates = (each for step in flow.steps for each in step.updates.values())
    largest = max(updates, key=lambda each: abs(each.after.number)).after
    if abs(largest.number) > 1000 * max(began, 1):
        size = rounded(largest.number, 2).replace("inf", "Infinity")
        yield Problem(
            "diverging",
            f"The weights are flying apart: one in {named([largest.cell.place])} has already "
            f"reached {size}.",
            "If their updates are right, the steps are too large. Divide the learning rate by 10, "
            "and again if need be. If the inputs are large, divide them down to about 1.",
            spots(largest),
        )


def _overflow(tape: Tape, flow: Dependencies) -> Iterator[Problem]:
    """Infinity does no harm in `1 / (1 + e ^ x)`. It does where it is kept, or turns into NaN."""
    losses = {each for step in flow.steps for each in step.losses}
    for entry in tape.overflows:
        is_used = flow.feeds[entry.time] or any(entry in each.gradient for each in flow.steps)
        if not is_used or not flow.is_active(entry) or entry.op is Op.MODULO:
            continue
        if is_nan(entry) or any(math.isinf(each.number) for each in losses):
            source = entry
            while earlier := [each for each in parents(source) if math.isinf(each.number)]:
                source = earlier[0]
            made = "NaN (not a number), and Scratch goes on with 0" if is_nan(entry) else "Infinity"
            cause = " It starts from an Infinity." * (source is not entry)
            yield Problem(
                "overflow",
                f"A block that the network depends on gives {made}, without a word.{cause}",
                "Keep what goes into it in range: subtract the largest score before e ^, and add "
                "0.000001 before ln, sqrt or a division.",
                spots(source, entry),
            )


def _alike(layers: list[_Layer]) -> Iterator[Problem]:
    for layer in layers[:-1]:
        lives = defaultdict(list)
        for step, neuron in layer.samples:
            gradient = step.gradient.get(neuron.sum, 0.0)
            lives[neuron.terms[-1].weight.cell].append(
                f"{neuron.sum.number:.9g} {gradient + 0:.9g}"
            )
        firsts = {tuple(w.number for w, _, _ in each[0].terms) for each in layer.neurons.values()}
        if len(lives) > 1 and len(firsts) == len({tuple(each) for each in lives.values()}) == 1:
            yield Problem(
                "alike",
                f"All {len(lives)} neurons of layer {layer.depth} have the same weights and get "
                "the same updates, so they will always do the work of one.",
                _start_afresh(layers),
                spots(layer.samples[0][1].terms[-1].entry),
            )


def _flat(layers: list[_Layer]) -> Iterator[Problem]:
    for layer in layers[:-1]:
        sums = layer.samples
        if len(sums) < _FEWEST_SAMPLES * len(layer.neurons):
            continue
        flat = {neuron for step, neuron in sums if _is_flat(step, neuron)}
        dead = [key for key, life in layer.neurons.items() if all(each in flat for each in life)]
        usual = _size(each.sum.number for each in flat)
        is_off = all(each.sum.number <= 0 for each in flat)
        if is_off and len(dead) >= _NEARLY_ALL * len(layer.neurons):
            yield Problem(
                "dead",
                f"Layer {layer.depth} is dead: {len(dead)} of its {len(layer.neurons)} neurons "
                "were switched off for every sample, where they have no slope to learn by.",
                f"{_start_afresh([layer])} Start the biases at 0. If it dies again, lower the "
                "learning rate, or use an activation that leaks.",
                spots(layer.output),
            )
        elif not is_off and usual > 3 and len(flat) >= 0.7 * len(sums):
            yield Problem(
                "saturated",
                f"Layer {layer.depth} is saturated: its sums are around {rounded(usual, 2)} in "
                f"size, where the activation is flat. {len(flat) / len(sums):.0%} of its slopes "
                "are nearly 0.",
                " ".join(_against_saturation(layer, layers)),
                spots(layer.output),
            )
        elif not is_off and all(each.slope == 0 for _, each in sums):
            yield Problem(
                "dead",
                f"The activation of layer {layer.depth} had a slope of 0 for every neuron and "
                "sample, so no gradient gets through it, and the weights before it cannot learn.",
                "Use an activation with a slope, such as tanh in place of a step.",
                spots(layer.output),
            )


def _against_saturation(layer: _Layer, layers: list[_Layer]) -> Iterator[str]:
    if (largest := layers[0].largest_input) > 5:
        yield f"Divide the inputs by {rounded(largest)}, so that they are at most 1."
    if largest <= 5 or layer.weight_size > layer.spread:
        yield _start_afresh(layers)
    if layer.is_sigmoid:
        yield f"A sigmoid is slow even then. {_STEEPER}"


def _is_flat(step: Step, neuron: Neuron) -> bool:
    if neuron.slope is None:  # an output that is a typed 0 may leave no trace of its neuron
        return not step.gradient.get(neuron.sum)
    return abs(neuron.slope) <= _FLAT * 1.001


def _fading(layers: list[_Layer]) -> Iterator[Problem]:
    if len(layers) < 2 or not layers[0].input_size or not layers[-1].gradient_size:
        return
    sizes = [each.input_size for each in layers]
    share = layers[0].gradient_size / layers[-1].gradient_size
    small = [each for each in layers if 0 < each.weight_size < 0.4 * each.spread]
    slope = fmean(abs(each.slope or 0) for layer in layers[:-1] for _, each in layer.samples)
    if 0 < sizes[-1] < 3 * _FADED * min(sizes[0], 1):
        shown = ", ".join(rounded(each, 2) for each in sizes)
        summary = f"The signal fades on its way forward: from layer to layer, its size is {shown}."
    elif 0 < share < _FADED and all(each.weight_size for each in layers) and _stays_faded(layers):
        summary = (
            f"The gradient fades on its way back: the first layer gets {rounded(share, 2)} of "
            "what the last one does."
        )
    else:
        return
    yield Problem(
        "fading",
        f"{summary} The activation's slope is only {rounded(slope, 2)} at sums like these, so the "
        "network will learn very slowly, if at all."
        if slope < 0.3
        else summary,
        f"The first weights are too small for it. {_start_afresh(small)}" if small else _STEEPER,
        spots(layers[0].output),
    )


def _stays_faded(layers: list[_Layer]) -> bool:
    """A last layer that starts at 0 passes nothing back at first, and that soon mends itself."""
    return any(term.weight.number for term in layers[-1].samples[0][1].terms if term.input)


def _start_afresh(layers: list[_Layer]) -> str:
    return f"Pick the first weights at random: {'; '.join(each.fresh_start for each in layers)}."
