"""Which fragments are activations, and which are their slopes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from scratchgen.compiler.names import SLOPES
from scratchgen.diagnosis.steps import Neuron
from scratchgen.edit.display_names import place_named
from scratchgen.edit.finding.catalogue import ComputedFunction, curve_of, identify, known
from scratchgen.edit.finding.data_flow import Origin, Scripts
from scratchgen.edit.finding.fingerprints import USUAL, XS, ratio
from scratchgen.edit.finding.fragments import Fragment
from scratchgen.edit.finding.neuron_roles import DeducedLabels, Kind, Label, RecordedLabels, kept_in
from scratchgen.edit.finding.value_histories import Recorded
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import Line
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import Term
from scratchgen.scratch.cast import to_number

Role = Literal["value", "derivative"]
_MAKES: dict[Role, Kind] = {"value": "output", "derivative": "slope"}


@dataclass(frozen=True)
class Match:
    """A fragment is this multiple of its neuron's activation, or of that one's slope."""

    role: Role
    scale: float = 1.0


class Survey:
    """`named` blocks are taken for activations even if they compute an unknown function."""

    def __init__(
        self, scripts: Scripts, recorded: Recorded | None, named: Collection[Routine] = ()
    ) -> None:
        self.scripts, self.recorded = scripts, recorded
        self.curves: dict[Neuron, ComputedFunction] = {}
        self.deduced = DeducedLabels(scripts)
        self._seen = recorded and RecordedLabels(scripts, recorded, self.curves)
        self._own: dict[Fragment, list[Label]] = defaultdict(list)  # of activations, when deduced
        self._matches: dict[tuple[Fragment, Kind, ComputedFunction | None], Match | None] = {}
        self._curves: dict[Fragment, ComputedFunction] = {}
        if recorded and self._seen:
            self._read_tape(recorded, self._seen)
        self._add_generated()
        self._deduce(list(self._of_catalogue()))
        self._deduce(list(self._unknown(named)))

    def labels(self, lines: tuple[Line, ...], root: Term) -> list[Label]:
        seen = self._seen.of(lines, root) if self._seen else []
        return seen + self.deduced.of(self._unseen(lines, root))

    def labels_of(self, fragment: Fragment) -> list[Label]:
        if own := self._own.get(fragment):
            return (self._seen.of(fragment.lines, fragment.root) if self._seen else []) + own
        return self.labels(fragment.lines, fragment.root)

    def match(self, fragment: Fragment, label: Label) -> Match | None:
        key = fragment, label.kind, label.curve
        if key not in self._matches:
            self._matches[key] = match_of(fragment.at(label.values), label.curve)
        found = self._matches[key]
        is_scaled_value = found and found.role == "value" and found.scale != 1
        if is_scaled_value or (
            found and fragment.is_guess and not self._bears_out(fragment, label)
        ):
            return None
        return found

    def curve(self, fragment: Fragment) -> ComputedFunction:
        if fragment not in self._curves:
            record = self.scripts.records.get(fragment.routine)
            curve = ComputedFunction(fragment.at(), fragment.term)
            if record and ratio(curve.table, (stated := curve_of(record.activation)).table) == 1:
                curve = stated
            self._curves[fragment] = curve
        return self._curves[fragment]

    def _bears_out(self, guess: Fragment, label: Label) -> bool:
        """A mask that zeroes a gradient in place looks like a ReLU that was given its input."""
        found = self._matches[guess, label.kind, label.curve]
        if found and found.role == "derivative":
            return True
        if not label.seen:
            return self._is_filled_with_zeros(guess)
        output = self.recorded and self.recorded.outputs.get(label.seen.neuron)
        if not output:  # switched off, and so never stored
            return label.curve is not None and guess.term is label.curve.term
        return any(each.key in output.chain for each in guess.writers)

    def _is_filled_with_zeros(self, fragment: Fragment) -> bool:
        """Whether it guesses that an item is 0, in a list that its script has made of zeros."""
        place, guess = fragment.writers[0].node.data, fragment.guess
        if not guess or guess.root or not isinstance(place, Place):
            return False
        others = [each for each in self.scripts.writes[place] if each not in fragment.writers]
        return (
            [each.node.op for each in others] == [Op.CLEAR, Op.APPEND]
            and all(each.routine is fragment.routine for each in others)
            and (zero := others[1].operands[-1]).op is Op.CONSTANT
            and not to_number(zero.data)
        )

    def _read_tape(self, recorded: Recorded, seen: RecordedLabels) -> None:
        candidates: dict[Neuron, list[Fragment]] = defaultdict(list)
        for fragment in self.scripts.all_fragments:
            sightings = seen.sightings(fragment.lines, fragment.root) if fragment.term else ()
            neurons = {each.neuron for each in sightings if not each.history.is_bent}
            if neurons and _bends(fragment.at()):
                for neuron in neurons:
                    candidates[neuron].append(fragment)
        for neuron in recorded.neurons:
            if curve := self._activation_of(neuron, candidates[neuron], recorded):
                self.curves[neuron] = curve
        # A neuron that was switched off shows nothing, so it is taken to be like its neighbours.
        usual = {(f, n.depth): curve for n, curve in self.curves.items() for f in candidates[n]}
        for neuron in (each for each in recorded.neurons if each.output is None):
            if like := [usual[k] for f in candidates[neuron] if (k := (f, neuron.depth)) in usual]:
                self.curves.setdefault(neuron, like[0])
        seen.makers["output"].update(
            key
            for key in recorded.touched
            if (record := self.scripts.records.get(key[0])) and record.role == "forward"
        )
        for _ in _MAKES:  # slopes are often made from outputs
            for fragment in filter(lambda each: each.is_pure, self.scripts.all_fragments):
                for label in _distinct(seen.of(fragment.lines, fragment.root)):
                    if found := self.match(fragment, label):
                        keys = (each.key for each in fragment.writers)
                        seen.makers[_MAKES[found.role]].update(keys)
                        self._add_seen(fragment, label, found)

    def _add_seen(self, fragment: Fragment, label: Label, found: Match) -> None:
        if found.role == "value" and label.kind == "input" and label.curve:
            for origin in self.scripts.origins(fragment.lines[0], fragment.root):
                if label.path[: len(origin.path)] == origin.path:
                    deduced = self.deduced.add_input(origin, label.curve, label.layers)
                    self.deduced.add_results(fragment, "output", [deduced])

    def _activation_of(
        self, neuron: Neuron, candidates: list[Fragment], recorded: Recorded
    ) -> ComputedFunction | None:
        """The last fragment on the way to the next layer, unless that only scales a known one."""
        output = recorded.outputs.get(neuron)
        for key in (
            output.chain
            if output
            else (k for k in recorded.touched if k[0] in self.scripts.records)
        ):
            record = self.scripts.records.get(key[0])
            if record and record.role not in SLOPES and neuron in recorded.touched.get(key, ()):
                return curve_of(record.activation)
        if not (output and output.is_bent):  # of the last layer, or skipped where it is dead
            sure = (self.curve(each) for each in reversed(candidates) if not each.is_guess)
            return next((each for each in sure if not each.is_doubtful), None)
        order = {key: number for number, key in enumerate(output.chain)}

        def rank(fragment: Fragment) -> tuple[int, int, bool]:
            last = max(order.get(each.key, -1) for each in fragment.writers)
            return (
                last,
                fragment.is_gate * len(fragment.writers),
                bool(self.curve(fragment).activation),
            )

        on_the_way = (e for e in candidates if e.is_pure and any(w.key in order for w in e.writers))
        curves = [self.curve(each) for each in sorted(on_the_way, key=rank, reverse=True)]
        named = (each for each in curves if each.activation and ratio(curves[0].table, each.table))
        return next(named, curves[0] if curves else None)

    def _unseen(self, lines: tuple[Line, ...], root: Term) -> list[Origin]:
        seen = {each.path for each in self._seen.sightings(lines, root)} if self._seen else ()
        origins = self.scripts.origins(lines[0], root)
        return [e for e in origins if not any(path[: len(e.path)] == e.path for path in seen)]

    def _add_generated(self) -> None:
        for routine, record in self.scripts.records.items():
            lists = record.names.input, record.names.output
            source, sink = (place_named(routine.sprite, each.name, True) for each in lists)
            if record.role == "forward" and source and sink:
                label = Label("input", curve_of(record.activation), frozenset(), source=source)
                self.deduced.held[source][label] = None
                self.deduced.held[sink][replace(label, kind="output")] = None

    def _candidates(self) -> Iterator[Fragment]:
        for each in self.scripts.all_fragments:
            record = self.scripts.records.get(each.routine)
            is_free = each not in self._own and not (record and record.role in SLOPES)
            is_sure = each.is_pure and (not each.is_guess or self._is_filled_with_zeros(each))
            may_run = each.routine in self.scripts.in_use or self.scripts.is_dedicated(each.routine)
            if is_sure and is_free and may_run and self._unseen(each.lines, each.root):
                yield each

    def _of_catalogue(self) -> Iterator[Fragment]:
        found = [
            each
            for each in self._candidates()
            if _bends(self.curve(each).table) and not self.curve(each).is_doubtful
        ]
        on: dict[object, list[ComputedFunction]] = defaultdict(list)
        for each in found:
            for origin in self.scripts.origins(each.lines[0], each.root):
                on[kept_in(origin.term)].append(self.curve(each))
        for each in found:  # a sigmoid beside a softplus is its slope
            origins = self.scripts.origins(each.lines[0], each.root)
            others = {curve for origin in origins for curve in on[kept_in(origin.term)]}
            if not any(ratio(self.curve(each).table, other.slopes) for other in others):
                yield each

    def _unknown(self, named: Collection[Routine]) -> Iterator[Fragment]:
        """The last fragment of each block that was named, or that can only be a function."""
        last = {
            each.routine: each
            for each in self._candidates()
            if (each.routine in named or each.routine.parameters == [each.root.place])
            if each.is_whole
        }
        for routine, each in last.items():
            is_explained = any(
                self.match(other, label)
                for other in self.scripts.fragments[routine]
                for label in self.labels_of(other)
            )
            is_explained |= routine not in named and lone_slope(each) is not None
            if not is_explained and _bends(each.at()) and self.scripts.is_dedicated(routine):
                yield each

    def _deduce(self, activations: Iterable[Fragment]) -> None:
        depths = self.recorded.layers_of if self.recorded else {}
        for fragment in activations:
            for origin in self._unseen(fragment.lines, fragment.root):
                if origin.term.root is origin.term:
                    near = self.scripts.nearest(*origin[:2], set(depths)) if depths else ()
                    layers = frozenset(depth for each in near for depth in depths[each])
                    label = self.deduced.add_input(origin, self.curve(fragment), layers)
                    self._own[fragment].append(replace(label, path=origin.path))
            self.deduced.add_results(fragment, "output", self._own.get(fragment, ()))
        self.deduced.follow_copies()


def lone_slope(fragment: Fragment) -> Label | None:
    """What it is the slope of, where no block computes that."""
    of_inputs = identify(fragment.at(), derivative=True)
    labels = [Label("input", curve_of(of_inputs), frozenset())] if of_inputs else []
    usual = (each for each in known() if each.name in ("sigmoid", "tanh"))
    labels += (Label("output", curve_of(each), frozenset()) for each in usual)
    slope = Match("derivative")
    return next((e for e in labels if match_of(fragment.at(e.values), e.curve) == slope), None)


def match_of(table: tuple[float, ...], curve: ComputedFunction | None) -> Match | None:
    if curve and (scale := ratio(table, curve.table)):
        return Match("value", scale)
    if curve and (scale := ratio(table, curve.slopes)):
        return Match("derivative", scale)
    return None


def _bends(table: tuple[float, ...]) -> bool:
    """Among the usual sums: a limit far out, such as the edge of the stage, makes no activation."""
    return all(y == y for y in table) and len(set(table[:USUAL])) > 1 and not ratio(table, XS)


def _distinct(labels: Iterable[Label]) -> list[Label]:
    return list({(e.kind, e.curve, e.layers, e.path): e for e in labels}.values())
