"""What a fragment's root is to the network: a neuron's input, its output or its slope."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scratchgen.diagnosis.steps import Neuron
from scratchgen.edit.finding.catalogue import ComputedFunction
from scratchgen.edit.finding.data_flow import Origin, Scripts
from scratchgen.edit.finding.fingerprints import XS, Table, ratio, table_of
from scratchgen.edit.finding.fragments import Fragment
from scratchgen.edit.finding.value_histories import Key, NeuronObservation, Path, Recorded
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import WRITES, Line, all_nested
from scratchgen.program.terms import Term

Kind = Literal["input", "output", "slope"]


@dataclass(frozen=True)
class Label:
    kind: Kind
    curve: ComputedFunction | None  # the neuron's activation
    layers: frozenset[int]  # the depths that it may be at, if any are known
    path: Path = ()
    seen: NeuronObservation | None = None  # on the tape
    source: Hashable = None  # without that: where the activation's input is kept

    @property
    def site(self) -> Hashable:
        """What tells one layer's activation from another's, without a recording."""
        return self.source, self.curve and self.curve.label

    @property
    def values(self) -> Table:
        """What the root is, for each test number as the neuron's input."""
        if self.curve is None or self.kind == "input":
            return XS
        return self.curve.table if self.kind == "output" else self.curve.slopes


class RecordedLabels:
    def __init__(
        self, scripts: Scripts, recorded: Recorded, curves: Mapping[Neuron, ComputedFunction]
    ) -> None:
        self._scripts, self._recorded = scripts, recorded
        self._curves = curves
        self.makers: dict[Kind, set[Key]] = {"slope": set(), "output": set()}
        self._sightings: dict[tuple[Sequence[Line], Term], list[NeuronObservation]] = {}

    def sightings(self, lines: tuple[Line, ...], root: Term) -> list[NeuronObservation]:
        """Of the root, for those neurons that these lines worked on."""
        if (lines, root) not in self._sightings:
            recorded = self._recorded
            touched = set().union(*(recorded.touched.get(e.key, ()) for e in all_nested(lines)))
            reads = self._scripts.reads(lines[0].routine, root) if touched else ()
            seen = (e for line, node in reads for e in recorded.sightings.get((line.key, node), ()))
            latest = {(each.neuron, each.path): each for each in seen if each.neuron in touched}
            self._sightings[lines, root] = list(latest.values())
        return self._sightings[lines, root]

    def of(self, lines: tuple[Line, ...], root: Term) -> list[Label]:
        return [
            Label(kind, self._curves.get(e.neuron), frozenset([e.neuron.depth]), e.path, e)
            for e in self.sightings(lines, root)
            if (kind := self._kind(e))
        ]

    def _kind(self, seen: NeuronObservation) -> Kind | None:
        if not seen.history.is_bent:
            return "input"
        for kind, makers in self.makers.items():
            if not makers.isdisjoint(seen.history.chain):
                return kind
        is_copy = seen.entry.op is Op.SET and seen.entry.a in self._recorded.sums[seen.neuron]
        return "input" if is_copy else None


class DeducedLabels:
    """For scripts that did not run: from where activations read, and where their results go."""

    def __init__(self, scripts: Scripts) -> None:
        self._scripts = scripts
        self.held: dict[Hashable, dict[Label, None]] = defaultdict(dict)  # by `kept_in`
        self.makers: set[Line] = set()

    def add_input(self, origin: Origin, curve: ComputedFunction, layers: frozenset[int]) -> Label:
        label = Label("input", curve, layers, source=kept_in(origin.term))
        self.held[label.source][label] = self.held[origin.term][label] = None
        return label

    def add_results(self, fragment: Fragment, kind: Kind, labels: Iterable[Label]) -> None:
        for line in fragment.writers if fragment.gradient is None else ():
            if line.node.op in WRITES:
                self.makers.add(line)
                for each in labels:
                    self.held[line.node.data][replace(each, kind=kind, path=())] = None

    def follow_copies(self) -> None:
        self._trace_copies_back()
        copies = [
            (place, line)
            for place, lines in self._scripts.writes.items()
            for line in lines
            if line.node.op in WRITES and line not in self.makers and line.operands[-1].root
        ]
        for _ in range(3):
            for place, line in copies:
                for label in self._of_value(line.operands[-1]):
                    self.held[place][label] = None

    def _trace_copies_back(self) -> None:
        """A list that is bent in place may be a copy of another, which then keeps the inputs."""
        for place, lines in self._scripts.writes.items():
            inputs = [each for each in self.held.get(place, ()) if each.kind == "input"]
            values = [e.operands[-1] for e in lines if e.node.op in WRITES and e not in self.makers]
            if inputs and values and all(each.op is Op.ITEM for each in values):
                for original in {each.place for each in values} - self.held.keys():
                    self.held[original] = dict.fromkeys(inputs)

    def of(self, origins: Iterable[Origin]) -> list[Label]:
        return [replace(e, path=path) for _, term, path in origins for e in self._of_value(term)]

    def _of_value(self, term: Term) -> list[Label]:
        assert term.root
        # A variable with one use holds the same, whichever call of a short block has set it.
        place, cause, scripts = term.root.place, term.root.cause, self._scripts
        is_followed = cause and cause.op is Op.CALL and scripts.symbolic.follows(cause.data)
        has_one_use = place and is_followed and len(scripts.writes.get(place, ())) == 1
        key = place if has_one_use else kept_in(term.root)
        labels = list(self.held.get(term.root) or self.held.get(key, {}))
        if term.root not in self.held:  # a list that is changed in place ends with the results
            labels = [each for each in labels if each.kind != "input"] or labels
        if term is term.root:
            return labels
        return [
            replace(label, kind=kind)
            for label in labels
            if label.curve
            for kind in ("output", "slope")
            if ratio(table_of(term, {term.root: label.values}), replace(label, kind=kind).values)
        ]


def kept_in(term: Term) -> Hashable:
    """What tells an unknown from others across scripts: its list, say, whatever the index."""
    if term.op is Op.ITEM or (term.op is Op.READ and not term.cause):
        return term.place
    places = [each.place for each in term.parts() if each.place]
    return frozenset(places) if places and all(each.is_list for each in places) else term
