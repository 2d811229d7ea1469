"""Follows a wrong update back to the block that spoilt it, and names the likely slip."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from scratchgen.diagnosis.gradient_mistakes import Blame, backward_slip, flipped_in_backward_pass
from scratchgen.diagnosis.gradients import SET, ancestors
from scratchgen.diagnosis.last_layer import uses_by_weight
from scratchgen.diagnosis.problems import Problem, named, rounded, spots
from scratchgen.diagnosis.training import Training, is_replaced
from scratchgen.diagnosis.update_check import Judge, Judgement
from scratchgen.diagnosis.update_fit import Fit, UpdateSample, fit
from scratchgen.diagnosis.weight_uses import Case, cases_of, most
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.tape import Entry, Store, origin
from scratchgen.support.phrases import counted

_MOST_SLIPS = 8


def find_slips(training: Training, judge: Judge, judgement: Judgement) -> Iterator[Problem]:
    yield from _unlearnt(training, judge)
    # The groups of one layer and one script are examined together: each may be a single weight.
    parts: dict[tuple[int, object], list[Fit]] = defaultdict(list)
    replaced = {each.cell.place for each in training.idle if is_replaced(each)}
    wrong = {each.group for each in judgement.wrong if each.wrong[0].cell.place not in replaced}
    for each in judgement.fits:
        if each.group in wrong:
            parts[each.group.depth, each.group.site.routine].append(each)
    found: list[tuple[Blame, list[Place]]] = []
    for key in sorted(parts, key=lambda key: -key[0]):  # as the backward pass meets them
        suspect = _Suspect(judge, judgement, parts[key])
        known = next((places for blame, places in found if suspect.follows_from(blame)), None)
        if known is not None:
            known += suspect.places
        elif len(found) < _MOST_SLIPS:
            found.append((suspect.blame(), suspect.places))
    for blame, spoilt in found:
        places = [each.place for each in training.weights if each.place in spoilt]
        verdict = "never change" if blame.kind == "no change" else "are updated wrongly"
        yield Problem(
            blame.kind,
            f"The weights in {named(places)} {verdict}. {blame.summary}",
            blame.advice,
            spots(*blame.entries),
            tuple(dict.fromkeys(place.name for place in places)),
        )
    for total in judge.flow.learners.uncleared[:1]:
        yield Problem(
            "total not cleared",
            f"{named([total.cell.place])} adds up weights times inputs, and is never set back, so "
            "each neuron starts from the sum of the one before.",
            "Set it to 0, or to the bias, before each neuron's sum.",
            spots(total),
        )


def _unlearnt(training: Training, judge: Judge) -> Iterator[Problem]:
    flow, learnt = (
        judge.flow,
        {cell.place: chain for cell, chain in judge.flow.learners.weights.items()},
    )
    uses = {
        term.weight.cell: term.entry for neuron in flow.steps[-1].neurons for term in neuron.terms
    }
    kinds: dict[str, list[Store]] = defaultdict(list)
    for store in training.idle:
        is_part = store.cell.place in learnt
        kind = "blind" if store.cell in flow.learners.others else "replaced"
        kinds[kind if is_replaced(store) else "part" if is_part else "whole"].append(store)
    for kind, stores in kinds.items():
        first, places = stores[0], [each.cell.place for each in stores]
        problem = Problem(
            "never updated",
            f"The forward pass uses {named(places)} as weights, but no block ever updates them.",
            "Add an update, like those of the other weights. If they are meant to stay as they "
            "are, there is nothing to do.",
            spots(uses.get(first.cell)),
            tuple(dict.fromkeys(place.name for place in places)),
        )
        if kind == "part":
            items = sorted(each.cell.index for each in stores if each.cell.place is places[0])
            problem = replace(
                problem,
                summary=f"The updates miss {counted(len(stores), 'weight')} in {named(places)}, "
                f"such as item {items[0]} of '{places[0].name}'.",
                advice="Check how often the update's loop repeats, and where its index starts.",
                spots=spots(learnt[places[0]][-1].new),
            )
        elif kind == "blind":
            problem = replace(
                problem,
                kind="wrong gradient",
                summary=f"The weights in {named(places)} are changed by amounts that do not depend "
                "on how wrong the network is.",
                advice="Check that the update reads this layer's list of gradients.",
                spots=spots(first.cell.last),
            )
        elif kind == "replaced":
            problem = replace(
                problem,
                kind="overwritten",
                summary=f"The weights in {named(places)} are replaced by something that does not "
                "start from their old values, so what they have learnt is lost.",
                advice="An update is the old weight minus the rate times its gradient. Check that "
                "the block reads the same list and item that it replaces.",
                spots=spots(first.cell.last),
            )
        yield problem


class _Suspect:
    """The wrong updates of one layer."""

    def __init__(self, judge: Judge, judgement: Judgement, fits: list[Fit]) -> None:
        self._judge, self._judgement, self._fits = judge, judgement, fits
        self._flow = judge.flow
        self._wrong = [(each.step, point) for each in fits for point in each.wrong]
        self._made = [
            (number, update.after)
            for number, point in self._wrong
            if (update := self._flow.steps[number].updates.get(point.cell))
        ]
        self.places = list(dict.fromkeys(point.cell.place for _, point in self._wrong))
        revisions = self._flow.learners.weights[self._wrong[0][1].cell]
        self._update: Entry = next(
            each.new
            for each in revisions
            if each.new.site is fits[0].group.site or each is revisions[-1]
        )

    def follows_from(self, blame: Blame) -> bool:
        """Whether the blamed block had a part in these updates."""
        if blame.is_general:
            return True
        statement = blame.entries[0].site.statement
        for number, update in self._made[:: len(self._made) // 6 + 1]:
            start, roots = self._flow.steps[number].start, filter(None, [update.a])
            for entry in ancestors(roots, start, self._flow.versions):
                if entry.site.statement is statement or entry.within.site.statement is statement:
                    return True
        return False

    def blame(self) -> Blame:
        tests = (self._still, self._skipped, self._too_early, self._hoarded, self._flipped)
        for test in (*tests, self._crossed, self._samples_lost):
            if found := test():
                return found
        cases = cases_of(self._judge, self._fits)
        wrong = [case for case in cases if case.is_wrong]
        found = self._wrong_input(wrong) or self._unlike_the_others(wrong)
        return found or backward_slip(self._judge, cases, self._made)

    def _unlike_the_others(self, cases: list[Case]) -> Blame | None:
        """Where the same neurons' other weights are right, so is the backward pass."""
        layer = [each for each in self._judgement.fits if each.group.depth == self._depth]
        wrong = {each.group for each in layer if each.wrong}
        right = [each for each in layer if each.group not in wrong]
        others = {case.neuron: case for case in cases_of(self._judge, right)}
        seen = {case.step for case in others.values()}
        cases = [case for case in cases if case.step in seen]
        paired = [case for case in cases if case.neuron in others]
        case = next((each for each in paired if each.true_gradient), None)
        if case is None or len(paired) < 0.9 * len(cases):
            return None
        own, theirs = case.stored_gradient, others[case.neuron].stored_gradient
        if type(own) is Store and type(theirs) is Store and own.cell.place is not theirs.cell.place:
            return Blame(
                "crossed lists",
                f"They take their gradient from {named([own.cell.place])}, where the same neurons' "
                f"other weights rightly take it from {named([theirs.cell.place])}.",
                "Update each layer from its own list of gradients.",
                (case.gathering, others[case.neuron].gathering),
            )
        return Blame(
            "wrong gradient",
            "The same neurons' other weights are updated rightly.",
            "Compare the two updates: look for an index that differs, or a factor too many or few.",
            (case.gathering, others[case.neuron].gathering),
        )

    def _still(self) -> Blame | None:
        if not self._made or not all(each.is_still for each in self._fits):
            return None
        number, update = self._made[0]
        step, changes = self._flow.steps[number], self._judge.changes[number]
        for product in changes.products(step.updates[update.cell], step.gradient):
            for zero in (each for each in product.factors if not each.number):
                if not self._flow.is_active(zero) and zero not in step.gradient:
                    name = f"{named([zero.cell.place])}, which is " if type(zero) is Store else ""
                    return Blame(
                        "no change",
                        f"Each update is multiplied by {name}0.",
                        "Make sure that it has its value by then. A learning rate is a small "
                        "number, such as 0.1.",
                        (self._update,),
                        is_general=type(zero) is Store and not zero.cell.index,
                    )
        return None

    def _skipped(self) -> Blame | None:
        if 2 * len(self._made) > len(self._wrong):
            return None
        guard = next((each for each in self._update.scopes() if each.op is Op.IF), None)
        return Blame(
            "skipped",
            "Their update is sometimes left out although their gradient is not 0.",
            "Skip an update only where the slope or the input is exactly 0.",
            (guard or self._update, self._update),
        )

    def _too_early(self) -> Blame | None:
        for number, update in self._made[:: len(self._made) // 6 + 1]:
            for reader, version in self._judge.too_new(self._flow.steps[number], [update.cell]):
                if version.cell.place not in self._judge.often:
                    return Blame(
                        "changed too early",
                        f"{named([version.cell.place])} is changed before the backward pass has "
                        "used it for the layer below.",
                        "Pass the gradient back through a layer first, and update it afterwards.",
                        (reader, version),
                    )
        return None

    def _hoarded(self) -> Blame | None:
        # Adagrad's sum of squares is never cleared either, but it is never negative.
        totals = {
            each.new: each.old
            for chain in self._flow.learners.others.values()
            if all(each.kept == 1 for each in chain) and any(each.new.number < 0 for each in chain)
            for each in chain
        }
        for number, update in self._made[::-1][:: len(self._made) // 6 + 1]:
            step = self._flow.steps[number]
            for entry in ancestors([update], step.start, step.gradient):
                old = totals.get(entry) if type(entry) is Store else None
                if old and old.time < step.start and self._flow.is_active(old):
                    return Blame(
                        "total not cleared",
                        f"{named([old.cell.place])} adds up gradients and is never cleared, so "
                        "each update repeats all the earlier ones.",
                        "Set it back to 0 after each update.",
                        (entry, update),
                    )
        return None

    def _flipped(self) -> Blame | None:
        def is_flipped(each: Fit) -> bool:
            return (each.rate or 0) < 0 and each.error < 0.02

        if {is_flipped(each) for each in self._fits if each.rate} != {True}:
            return None
        rated = [each for each in self._judgement.fits if each.rate]
        cases = [case for case in cases_of(self._judge, self._fits) if case.is_wrong]
        if all(map(is_flipped, rated)):
            error = next((origin(case.factors[0]) for case in cases if case.factors), None)
            return Blame(
                "flipped sign",
                "A sign is flipped: every weight moves the way that makes the loss larger.",
                "With an error of output - target, subtract in each update. With target - output, "
                "add. Change either the error or the updates, not both.",
                (error or self._update, self._update),
                is_general=True,
            )
        right = [each for each in rated if not each.wrong and each.group.depth >= self._depth]
        if found := flipped_in_backward_pass(cases, cases_of(self._judge, right[:60])):
            return found
        return Blame(
            "flipped sign",
            "A sign is flipped: they move the way that makes the loss larger.",
            "Subtract where this update adds, or add where it subtracts.",
            (self._update, *(case.gathering for case in cases[:1])),
        )

    @property
    def _depth(self) -> int:
        return self._fits[0].group.depth

    def _crossed(self) -> Blame | None:
        """Whether the changes are right for other weights."""
        gradients: dict[int, list[UpdateSample]] = defaultdict(list)
        for each in self._judgement.fits:
            gradients[each.step] += each.points
        wrong = {point.cell for _, point in self._wrong}
        moves = [
            (each.step, point)
            for each in self._fits
            for point in each.points
            if point.cell in wrong and point.change
        ]
        owners: dict[Place, list[UpdateSample]] = defaultdict(list)
        rates = {
            each.step: each.rate for each in self._judgement.fits if each.rate and not each.wrong
        }
        moves = moves[:: len(moves) // 12 + 1]
        for number, point in moves:
            wanted = -point.change / (rates.get(number) or float("nan"))
            for other in gradients[number]:
                is_twin = other.cell is not point.cell and other.cell.index == point.cell.index
                if is_twin and abs(other.gradient - wanted) < 1e-6 * abs(wanted):
                    owners[other.cell.place].append(point)
                    break
        if not moves or 2 * sum(map(len, owners.values())) <= len(moves):
            return None
        cases = [case for case in cases_of(self._judge, self._fits) if case.is_wrong]
        if most(cases, lambda case: case.slopes):
            return None  # a bias has the gradient of its neuron's weights where the input is 1
        return Blame(
            "crossed lists",
            f"They are given the gradients that belong to {named(owners)}: two lists are crossed.",
            "Update each layer from its own list of gradients.",
            (*(case.gathering for case in cases[:1]), self._update),
        )

    def _samples_lost(self) -> Blame | None:
        """Whether the changes are right for the last sample of each batch."""
        number = self._wrong[0][0]
        step = self._flow.steps[number]
        uses = uses_by_weight(self._flow, step.neurons)
        points, count = [], 0
        for point in (point for each in self._fits if each.step == number for point in each.points):
            if count := len(uses[point.cell]):
                _, given, entry = uses[point.cell][-1]
                share = step.gradient.get(entry, 0.0) * (given.number if given else 1)
                points.append(point._replace(gradient=share))
        if count < 2 or len(points) < 2:
            return None
        found = fit(self._fits[0].group, number, points, 0.0)
        if found.wrong or not found.rate:
            return None
        cases = cases_of(self._judge, [each for each in self._fits if each.step == number])
        return Blame(
            "samples lost",
            f"Of the {count} samples in a batch, only the last one counts.",
            "Add each sample's gradient to the total, where the block now replaces the total.",
            (*(case.gathering for case in cases[:1]), self._update),
        )

    def _wrong_input(self, cases: list[Case]) -> Blame | None:
        def lacks_input(case: Case) -> bool:
            given = case.term.input
            sizes = [abs(each.number) for each in case.product.factors]
            return bool(given and sizes and abs(given.number) not in sizes)

        cases = [case for case in cases if case.term.input]
        if not most(cases, lacks_input):
            return None
        case = next(filter(lacks_input, cases))
        assert case.term.input
        given = case.term.input
        source = (
            f" from {named([given.cell.place])}" if type(given) is Store and given.op is SET else ""
        )
        return Blame(
            "wrong input",
            "A weight's gradient is its neuron's gradient times the weight's own input. Here the "
            f"forward pass took {rounded(given.number)}{source}, but the update does not.",
            "Use the same list and item as the forward pass does.",
            (case.gathering, case.term.entry),
        )
