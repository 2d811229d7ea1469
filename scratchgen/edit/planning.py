"""The fragments that `swap` must replace, and the gates that it must open."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from scratchgen.edit.choosing import Choice, SwapFilter
from scratchgen.edit.display_names import quoted
from scratchgen.edit.finding.fingerprints import table_of
from scratchgen.edit.finding.fragments import Fragment, Slot
from scratchgen.edit.finding.neuron_roles import Label
from scratchgen.edit.finding.survey import Match, Role, Survey, match_of
from scratchgen.edit.refusal import Refusal
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import Line
from scratchgen.program.symbols import Routine
from scratchgen.program.terms import Term
from scratchgen.scratch.tree import Block, Expression


@dataclass(frozen=True)
class Part:
    """A fragment that changes. If it is not pure, its gate is opened."""

    fragment: Fragment
    match: Match | None
    ours: list[Label]
    theirs: list[Label]  # the uses that must stay as they are
    is_mistaken: bool = False  # it stood for the slope, and was not that

    @property
    def shares_calls(self) -> bool:
        """Whether the very same calls lead to it for a layer that changes and one that stays."""
        return not {e.path for e in self.ours}.isdisjoint(e.path for e in self.theirs)

    @property
    def role(self) -> Role:
        return self.match.role if self.match else "derivative"


@dataclass
class Plan:
    survey: Survey
    choice: Choice
    parts: list[Part] = field(default_factory=list)
    guards: dict[Line, Expression] = field(default_factory=dict)  # for parts that share calls
    left: list[Fragment] = field(default_factory=list)  # they work on the layers' values, and stay

    def is_right_already(self, line: Line, term: Term) -> Match | None:
        """A stored value or slope of the chosen layers is changed where it is made."""
        labels = self.survey.labels((line,), term.root) if term.root else []
        for label in (each for each in labels if self.choice.has(each) and term.root):
            found = match_of(table_of(term, {term.root or term: label.values}), label.curve)
            is_made = found and (found.role == "derivative" or found.scale == 1)
            return found if is_made or (found and label.kind != "input") else None
        return None


def plan(survey: Survey, choice: Choice) -> Plan:
    made = Plan(survey, choice)
    _Planner(made).plan()
    return made


def parts_of(survey: Survey) -> list[Part]:
    """Of every layer, whatever its function."""
    made = Plan(survey, Choice(SwapFilter(), neurons=set(survey.curves), has_all=True))
    _Planner(made).plan()
    return made.parts


class _Planner:
    def __init__(self, made: Plan) -> None:
        self._plan, self._survey, self._choice = made, made.survey, made.choice
        self._scripts = made.survey.scripts
        self._recorded = made.survey.recorded if made.choice.neurons else None
        self._taken: set[Line | Slot] = set()
        self._unmatched: list[Part] = []

    def plan(self) -> None:
        for fragment in self._scripts.all_fragments:
            if fragment.routine in self._scripts.in_use or self._is_wanted_unused(fragment):
                self._consider(fragment)
        self._take_mistaken()
        for part in self._unmatched:
            if not self._is_taken(part.fragment) and not self._is_inner(part.fragment):
                self._plan.left.append(part.fragment)

    def _is_wanted_unused(self, fragment: Fragment) -> bool:
        return (
            not self._recorded
            or self._choice.has_all
            or any(each.key in self._recorded.ran for each in fragment.writers)
        )

    def _consider(self, fragment: Fragment) -> None:
        labels = self._survey.labels_of(fragment) or list(self._uncalled(fragment))
        matches = {label: self._survey.match(fragment, label) for label in labels}
        if any(matches.values()):  # a deduced label is only one of the things that it may be
            labels = [each for each in labels if each.seen or matches[each]]
        verdicts = {e: not self._is_on_data(fragment, e) and self._choice.has(e) for e in labels}
        ours, theirs = ([e for e in labels if verdicts[e] is side] for side in (True, False))
        unsure = [each for each in labels if verdicts[each] is None]
        if any(each.layers and matches[each] for each in unsure):
            raise Refusal(
                f"{quoted(unsure[0].path[-1][0] if unsure[0].path else fragment.routine)} did not "
                "train while it was watched, so it is not clear whether it uses the activation "
                "for a hidden layer or for the output."
            )
        if not ours or self._is_taken(fragment):
            return
        found = {matches[each] for each in ours}
        part = Part(fragment, found.pop() if len(found) == 1 else None, ours, theirs)
        if fragment.is_pure:
            if part.match and (part.match.role == "value" or self._matters(part)):
                self._take(part)
            else:
                self._unmatched.append(part)
        elif self._matters(part):
            self._plan.parts.append(part)
        else:
            self._unmatched.append(part)

    def _is_on_data(self, fragment: Fragment, label: Label) -> bool:
        """Whether the activation's block is only borrowed there, to squash the network's inputs."""
        if not self._recorded or label.seen or label.layers or self._choice.wishes.blocks:
            return False
        origins = self._scripts.origins(fragment.lines[0], fragment.root)
        return not self._choice.has_all and any(
            line.key in self._recorded.useful and not self._scripts.is_summed(line, term)
            for line, term, path in origins
            if path and path == label.path
        )

    def _uncalled(self, fragment: Fragment) -> Iterator[Label]:
        """A slope that nothing calls, beside an activation that nothing calls."""
        routine = fragment.routine
        is_free = not self._recorded and not self._scripts.calls[routine]
        if is_free and fragment.root.place in routine.parameters:
            for curve in self._choice.curves:
                label = Label("input", curve, frozenset(), source=next(iter(self._choice.sources)))
                if self._survey.match(fragment, label) == Match("derivative"):
                    yield label

    def _take(self, part: Part) -> None:
        fragment, line = part.fragment, part.fragment.lines[0]
        calls = line.node.op is Op.CALL and not fragment.product
        if not (self._changes(line.node.data) if calls else self._only_fetches(fragment)):
            self._plan.parts.append(part)
            self._taken.update([each.slot for each in fragment.factors] or fragment.writers)

    def _only_fetches(self, fragment: Fragment) -> bool:
        """Whether it is a value or a slope that is worked out, and changed, somewhere else."""
        line, varying = fragment.lines[0], [each for each in fragment.factors if each.term.root]
        if len(varying) != 1 or varying[0].divides:
            return False
        if isinstance(tree := varying[0].tree, Block):
            callee = line.routine.sprite.callee(tree)
            if tree.opcode.startswith("operator_") or (callee and not self._changes(callee)):
                return False
        return self._plan.is_right_already(line, varying[0].term) is not None

    def _changes(self, routine: Routine) -> bool:
        called = self._scripts.program.calls.reachable(routine)
        changed = [*(each.fragment.routine for each in self._plan.parts), *self._choice.generated]
        return any(each in called for each in changed)

    def _is_taken(self, fragment: Fragment) -> bool:
        slots = (each.slot for each in fragment.factors)
        return self._taken.issuperset(fragment.writers) or not self._taken.isdisjoint(slots)

    def _is_inner(self, fragment: Fragment) -> bool:
        """Whether it is a step on the way to one that changes, or lies in a gate that is opened."""
        return (
            any(
                each.fragment.routine is fragment.routine and each.fragment.root is fragment.root
                for each in self._plan.parts
            )
            or fragment.routine in self._choice.generated
            or (fragment.lines[0].node.op is Op.CALL and self._changes(fragment.lines[0].node.data))
        )

    def _matters(self, part: Part) -> bool:
        fragment, recorded, program = part.fragment, self._recorded, self._scripts.program
        is_plain = part.match is not None and (part.match.scale == 1 or bool(fragment.gradient))
        if fragment.routine in self._choice.wishes.backward:
            return True
        if not recorded:
            return is_plain
        if any(each.seen for each in part.ours):
            return recorded.matters(fragment.routine, [each.node for each in fragment.writers])
        starts = program.calls.hats(fragment.routine)
        learns = any(program.effects.of_routine(each).writes & recorded.weights for each in starts)
        effects = (program.effects.of(each.node) for each in fragment.writers)
        uses_weights = any(each.reads & recorded.weights for each in effects)
        return (learns and is_plain) or (uses_weights and not fragment.is_pure)

    def _take_mistaken(self) -> None:
        """What a gradient is multiplied by, in a layer that has no right slope."""
        recorded, named = self._recorded, self._choice.wishes.backward
        served = {
            depth
            for part in self._plan.parts
            if part.role == "derivative"
            for label in part.ours
            for depth in label.layers
        }
        forward = (
            {key for each in recorded.outputs.values() for key in each.chain} if recorded else ()
        )
        last: dict[Routine, Part] = {}
        for part in self._unmatched:
            fragment, keys = part.fragment, {each.key for each in part.fragment.writers}
            layers = frozenset().union(*(each.layers for each in part.ours))
            is_used = recorded and (
                keys & recorded.slopes or (fragment.gradient and keys & recorded.useful)
            )
            is_slope = is_used and keys.isdisjoint(forward) and not layers <= served
            if (
                fragment.is_pure
                and not fragment.is_guess
                and (is_slope or fragment.routine in named)
            ):
                before = last.get(fragment.routine)
                if not (before and set(fragment.writers) <= set(before.fragment.writers)):
                    last[fragment.routine] = part
        for part in last.values():
            if not self._is_taken(part.fragment):
                self._take(Part(part.fragment, Match("derivative"), part.ours, part.theirs, True))
