"""Which layers `swap` changes, and so which fragments and generated blocks."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from scratchgen.compiler.names import ON_LISTS, SLOPES
from scratchgen.diagnosis.steps import Neuron
from scratchgen.edit.display_names import quoted
from scratchgen.edit.finding.catalogue import ComputedFunction, curve_of
from scratchgen.edit.finding.fragments import Fragment
from scratchgen.edit.finding.layer_order import LayerOrder
from scratchgen.edit.finding.neuron_roles import Label
from scratchgen.edit.finding.survey import Survey
from scratchgen.edit.finding.value_histories import Recorded
from scratchgen.edit.refusal import Refusal
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Routine, Sprite


@dataclass(frozen=True)
class SwapFilter:
    blocks: Collection[Routine] = ()
    backward: Collection[Routine] = ()
    sprite: Sprite | None = None
    forward_only: bool = False

    def allow(self, routines: Iterable[Routine]) -> bool:
        """Whether an activation is wanted that is in the first, as the others call it."""
        first, *callers = routines
        is_named = not self.blocks or any(each in self.blocks for each in (first, *callers))
        return is_named and self.sprite in (None, first.sprite)


@dataclass
class Choice:
    """With a recording, the neurons. Without one, the places where their inputs are."""

    wishes: SwapFilter
    curves: set[ComputedFunction] = field(default_factory=set)
    neurons: set[Neuron] = field(default_factory=set)
    sources: set[object] = field(default_factory=set)
    generated: list[Routine] = field(default_factory=list)
    kept: set[tuple[int, str]] = field(default_factory=set)  # the other layers, and their functions
    layers: set[int] = field(default_factory=set)
    has_all: bool = False
    order: LayerOrder | None = None  # without a recording

    def has(self, label: Label) -> bool | None:
        """None where that cannot be told."""
        if self.has_all:
            return True
        if label.seen:
            is_unknown = label.curve is None and label.layers <= self.layers
            return None if is_unknown else label.seen.neuron in self.neurons
        if not (label.curve and any(label.curve.is_like(each) for each in self.curves)):
            return False
        if not self.neurons:
            is_last = self.order is not None and label.site in self.order.last
            return label.source in self.sources and not is_last
        if not label.layers:
            return self.wishes.forward_only or None
        if label.layers.isdisjoint(self.layers):
            return False
        return all((depth, label.curve.label) not in self.kept for depth in label.layers) or None


def choose(survey: Survey, wishes: SwapFilter) -> Choice:
    choice = Choice(wishes)
    if survey.recorded:
        _choose_neurons(survey, survey.recorded, choice)
    if not choice.neurons:
        _choose_function(survey, choice)
    return choice


def activations(survey: Survey) -> list[tuple[Fragment, Label]]:
    return [
        (fragment, label)
        for fragment in survey.scripts.all_fragments
        if fragment.term
        for label in survey.labels_of(fragment)
        if label.kind == "input" and (found := survey.match(fragment, label))
        if found.role == "value"
    ]


def blocks_around(fragment: Fragment, label: Label) -> list[Routine]:
    """Those whose names stand for an activation: its own, its callers, and one that it calls."""
    node = fragment.lines[0].node
    called = [node.data] if node.op is Op.CALL and not fragment.product else []
    return [fragment.routine, *(each for each, _ in label.path), *called]


def _choose_neurons(survey: Survey, recorded: Recorded, choice: Choice) -> None:
    wishes, records = choice.wishes, survey.scripts.records
    through: dict[Routine, set[Neuron]] = {each: set() for each in records}
    for (routine, _), neurons in recorded.touched.items():
        through.get(routine, set()).update(neurons)
    wanted = {
        label.seen.neuron
        for fragment, label in activations(survey)
        if label.seen and wishes.allow(blocks_around(fragment, label))
    }.union(*(neurons for each, neurons in through.items() if wishes.allow([each])))
    if not (wishes.blocks or wishes.sprite):
        wanted = set(survey.curves)
    deepest = recorded.deepest
    hidden = {each for each in wanted if each.depth < deepest}
    is_shallow = all(each.depth >= deepest for each in recorded.neurons)
    choice.neurons = (wanted if wishes.blocks or is_shallow else hidden) & survey.curves.keys()
    choice.curves = {survey.curves[each] for each in choice.neurons}
    choice.layers = {each.depth for each in choice.neurons}
    if not (wishes.blocks or wishes.sprite):
        choice.layers.update(range(1, deepest))  # a dead layer may leave no neuron on the tape
    others = survey.curves.keys() - choice.neurons
    choice.kept = {(each.depth, survey.curves[each].label) for each in others}
    if not (wishes.blocks or wishes.sprite):
        _refuse_unexplained(survey, recorded, deepest, is_done=bool(choice.neurons or is_shallow))
    used = [each for each, neurons in through.items() if neurons & choice.neurons]
    for routine in _with_partners(survey, used, wishes):
        if through[routine].isdisjoint(others):
            choice.generated.append(routine)
        elif routine in used and records[routine].role in ON_LISTS:
            raise Refusal(
                f"{quoted(routine)} also serves a layer that is to stay as it is. To swap that "
                f'layer too, add --block "{quoted(routine)[1:-1]}".'
            )


def _refuse_unexplained(survey: Survey, recorded: Recorded, deepest: int, is_done: bool) -> None:
    for neuron, output in recorded.outputs.items():
        if neuron.depth < deepest and output.is_bent and neuron not in survey.curves:
            raise Refusal(
                f"What {quoted(output.chain[-1][0])} does to the sums of layer {neuron.depth} is "
                "not one formula of each sum. It also reads something else that varies, or is "
                "spread over several loops."
            )
    if not is_done:
        raise Refusal(
            "No hidden layer has an activation that is a formula of its weighted sums. To swap "
            "the output layer's, name its block with --block."
        )


def _choose_function(survey: Survey, choice: Choice) -> None:
    wishes, scripts = choice.wishes, survey.scripts
    found = [
        (fragment.routine, label.curve, label)
        for fragment, label in activations(survey)
        if label.curve and wishes.allow(blocks_around(fragment, label))
        if fragment.routine not in scripts.records or label.path
    ] + [
        (routine, curve, Label("input", curve, frozenset()))
        for routine, record in scripts.records.items()
        if record.role not in SLOPES and wishes.allow([routine])
        for curve in [curve_of(record.activation)]
    ]
    if not wishes.blocks:
        order = choice.order = LayerOrder(survey, activations(survey))
        found = [each for each in found if each[2].site not in order.last]
        main = _main(survey, [(routine, curve) for routine, curve, _ in found])
        found = [e for e in found if e[2].site in order.hidden or (main and e[1].is_like(main))]
    choice.curves = {curve for _, curve, _ in found}
    choice.sources = {label.source for _, _, label in found}
    generated = [routine for routine, _, _ in found if routine in scripts.records]
    choice.generated = _with_partners(survey, generated, wishes)
    for routine in choice.generated:
        choice.sources.add(routine.sprite.own(scripts.records[routine].names.input.name, True))
        choice.sources.add(
            routine.sprite.stage.own(scripts.records[routine].names.input.name, True)
        )


def _main(survey: Survey, found: list[tuple[Routine, ComputedFunction]]) -> ComputedFunction | None:
    """The one that most layers use, an output's apart. Of two, the earlier."""
    in_use, records = survey.scripts.in_use, survey.scripts.records
    known = [(routine, curve) for routine, curve in found if curve.activation]
    known.sort(key=lambda pair: pair[0].number)
    counts = Counter(curve.label for routine, curve in known if routine in in_use)

    def rank(pair: tuple[Routine, ComputedFunction]) -> tuple[int, ...]:
        routine, curve = pair
        is_likely = routine in records or not curve.is_doubtful
        is_output = bool(in_use) and curve.squashes
        count = counts[curve.label]
        return (
            routine in in_use,
            is_likely,
            not is_output,
            count,
            curve.label != "sigmoid" or not count,
        )

    return max(known, key=rank, default=(None, None))[1]


def _with_partners(survey: Survey, chosen: list[Routine], wishes: SwapFilter) -> list[Routine]:
    """A generated block goes with its derivative and, unless named, with the rest of its set."""
    records = survey.scripts.records

    def family(routine: Routine) -> object:
        record = records[routine]
        pair = (record.role in ON_LISTS, record.binding) if wishes.blocks else None
        return routine.sprite, record.activation.name, record.activation.definition.name, pair

    families = [*map(family, chosen)]
    return [each for each in records if family(each) in families]
