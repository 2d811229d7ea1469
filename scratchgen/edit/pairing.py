"""Choosing the blocks to swap, and matching each forward pass with its backward pass."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from scratchgen.edit.code import Cell, Code, Site, title
from scratchgen.edit.flow import overwriter
from scratchgen.edit.inline import Bend, bends_of
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.links import Link, links_of, may_get_results, typed_places
from scratchgen.edit.refusal import Refusal, quoted
from scratchgen.edit.survey import Function, Survey, Takes
from scratchgen.edit.uses import Use
from scratchgen.scratch.sb3.editing import count_calls


@dataclass(frozen=True)
class Rewiring:
    """A derivative that is given the `outputs` of these forward uses, and needs their inputs."""

    slope: Use
    forwards: tuple[Use, ...]
    outputs: Cell


@dataclass
class Plan:
    forwards: dict[Kernel, Function] = field(default_factory=dict)
    slopes: dict[Kernel, Function] = field(default_factory=dict)
    rewirings: list[Rewiring] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # what `forward_only` let pass


def pair(
    survey: Survey,
    chosen: Collection[Kernel],
    named_slopes: Sequence[Kernel] = (),
    *,
    forward_only: bool = False,
) -> Plan:
    """All that must change if these forward kernels do. Raises Refusal if that is unclear."""
    plan = Plan()
    functions = [each for each in survey.functions if not set(each.forwards).isdisjoint(chosen)]
    for function in functions:
        strays = [k for k in named_slopes if not any(k in each.slopes for each in functions)]
        if scaled := next(filter(function.is_scaled_by, strays), None):
            raise Refusal(
                f"'{scaled.title}' multiplies the derivative by some other number, such as a "
                "learning rate, which a swap would lose."
            )
        slopes: dict[Kernel, Takes] = function.slopes | dict.fromkeys(strays, "either")
        _Pairing(survey, function, chosen, slopes, named_slopes, plan).run(forward_only)
    if left := next((each for each in named_slopes if each not in plan.slopes), None):
        raise Refusal(f"'{left.title}' does not read what those forward blocks read or write.")
    plan.doubts += _inline_doubts(survey, plan)
    if plan.doubts and not forward_only:
        raise Refusal(plan.doubts[0])
    return plan


def layer_lists(survey: Survey, forwards: Iterable[Kernel]) -> set[Cell]:
    """The lists that hold these blocks' inputs and outputs."""
    return _lists(use for each in forwards for use in survey.uses[each])


def _lists(uses: Iterable[Use]) -> set[Cell]:
    return {cell for use in uses for cell in use.inputs | use.outputs if cell.is_list}


def _inline_slope(survey: Survey, function: Function, lists: Collection[Cell]) -> Bend | None:
    foreign = ("corner", "step") if function.squashes else ("complement",)
    bends = bends_of(survey.code, lists, survey.routines)
    return next((each for each in bends if each.mark not in foreign), None)


def _inline_doubts(survey: Survey, plan: Plan) -> Iterator[str]:
    """A layer that has a block for its derivative may have a second one written out elsewhere."""
    for function in dict.fromkeys(plan.forwards.values()):
        lists = layer_lists(survey, (k for k in function.forwards if k in plan.forwards))
        if bend := _inline_slope(survey, function, lists):
            yield (
                f"{quoted(bend.routine)} works on the items of {bend.origin} in a way that may "
                f"suit only {function.label}, as a derivative written inline does."
            )


def is_overwritten(code: Code, cell: Cell, forwards: Sequence[Use], slope: Use) -> str | None:
    """The script, quoted, that may change a cell between the two passes."""
    marks = [site for use in forwards for site in (*use.calls, *use.stores)]
    flat = any(use.kernel.is_placed for use in forwards)
    writer = overwriter(code, cell, marks, slope.calls, flat=flat)
    return quoted(writer) if writer else None


def _described(kernel: Kernel, calls: Sequence[Site]) -> str:
    where = f", as {quoted(calls[0].routine)} calls it," if calls else ""
    return f"'{kernel.title}' in '{kernel.routine.sprite.name}'{where}"


class _Pairing:
    def __init__(
        self,
        survey: Survey,
        function: Function,
        chosen: Collection[Kernel],
        slopes: dict[Kernel, Takes],
        named: Collection[Kernel],
        plan: Plan,
    ) -> None:
        self._survey = survey
        self._code = survey.code
        self._uses = survey.uses
        self._function = function
        self._slopes = slopes
        self._named = named
        self._plan = plan
        helpers = {each.routine for each in function.forwards if each in chosen}
        # A block that calls a swapped one changes with it.
        self._chosen = [
            each for each in function.forwards if not helpers.isdisjoint(each.footprint.routines)
        ]
        self._is_whole = len(self._chosen) == len(function.forwards)
        self._every_use = [use for each in function.forwards for use in self._uses[each]]
        self._lonely = [use for use in self._every_use if use.kernel in self._chosen]

    def run(self, forward_only: bool) -> None:
        self._plan.forwards |= dict.fromkeys(self._chosen, self._function)
        linked = {
            use: links_of(self._code, self._every_use, use, takes)
            for each, takes in self._slopes.items()
            for use in self._uses[each]
        }
        for use, links in linked.items():
            if any(forward.kernel in self._chosen for forward in links):
                self._take(use, links)
        for use in (use for use, links in linked.items() if not links):
            self._take_unlinked(use, forward_only)
        for use, links in linked.items():
            others = [each.kernel for each in links if each.kernel not in self._chosen]
            if use.kernel in self._plan.slopes and others:
                raise Refusal(
                    f"'{use.kernel.title}' is also the derivative for '{others[0].title}', "
                    "which would stay as it is. Name that one with --block too."
                )
        for kernel in self._slopes:
            if not self._uses[kernel] and (self._is_whole or kernel in self._named):
                self._plan.slopes[kernel] = self._function
            if kernel in self._plan.slopes:
                self._refuse_hidden_calls(kernel)
        # With some of its derivatives in use, the project does learn, whatever we were told.
        if not forward_only or any(k.routine in self._code.running for k in self._plan.slopes):
            self._refuse_inline_partners()
        if not forward_only:
            self._require_partners()
            self._require_every_place()

    def _take(self, slope: Use, links: dict[Use, Link]) -> None:
        kernel, origin, takes = slope.kernel, slope.origin, self._slopes[slope.kernel]
        link: Link = "output" if "output" in links.values() else "input"
        forwards = tuple(use for use, how in links.items() if how == link)
        if takes not in (link, "either"):
            raise Refusal(
                f"'{kernel.title}' is the derivative in terms of the {takes}, yet it seems to be "
                f"given the {link} of '{forwards[0].kernel.title}'."
            )
        is_direct = all(use.value and use.value == slope.value for use in forwards)
        is_doubtful = link == "output" or (
            takes == "either"
            and not (kernel.record or is_direct)
            and bool(origin and may_get_results(self._code, origin, forwards))
        )
        if origin and is_doubtful and (by := is_overwritten(self._code, origin, forwards, slope)):
            raise Refusal(
                f"'{kernel.title}' reads {origin}, which {by} can change after "
                f"'{forwards[0].kernel.title}' has run, so it is not clear what it is given."
            )
        if origin and link == "output":
            self._plan.rewirings.append(Rewiring(slope, forwards, origin))
        self._plan.slopes[kernel] = self._function
        for use in forwards:
            if slope.calls or not use.calls or kernel in self._named:
                self._partner(use)

    def _take_unlinked(self, slope: Use, forward_only: bool) -> None:
        """A derivative that shares no list with a forward block may still share a caller."""
        kernel = slope.kernel
        is_wanted = kernel in self._named or kernel in self._plan.slopes
        if not (is_wanted or self._is_whole):
            return
        if not slope.calls and not is_wanted:  # nothing runs it, and it should not stay behind
            self._plan.slopes[kernel] = self._function
            return
        callers = self._code.with_callers([kernel.routine])
        near = (
            use
            for use in self._lonely
            if kernel in self._named or callers & self._code.with_callers([use.kernel.routine])
        )
        if (self._slopes[kernel] == "input" or kernel.record) and (forward := next(near, None)):
            self._plan.slopes[kernel] = self._function
            self._partner(forward)
        elif is_wanted or not forward_only:
            where = f" in {quoted(slope.calls[0].routine)}" if slope.calls else ""
            raise Refusal(
                f"'{kernel.title}'{where} is a derivative of {self._function.label}, but it is not "
                f"clear that {slope.origin or 'what it is given'} holds the inputs of a block "
                "that would be swapped."
            )

    def _partner(self, forward: Use) -> None:
        """A second call that fills the same lists, as when testing, is the same layer."""
        lists = {cell for cell in forward.outputs if cell.is_list and cell != forward.kernel.sink}
        self._lonely = [
            use for use in self._lonely if use is not forward and lists.isdisjoint(use.outputs)
        ]

    def _refuse_inline_partners(self) -> None:
        lonely = [use for use in self._lonely if use.calls]
        if bend := _inline_slope(self._survey, self._function, _lists(lonely)):
            use = next(each for each in lonely if bend.origin in _lists([each]))
            raise Refusal(
                f"{_described(use.kernel, use.calls)} has no block for its derivative, which "
                f"seems to be among the other blocks of {quoted(bend.routine)}. Move it into a "
                "custom block of its own, and try again."
            )

    def _require_partners(self) -> None:
        is_called = any(use.calls for use in self._every_use if use.kernel in self._chosen)
        lonely = [use.kernel for use in self._lonely if use.calls or not is_called]
        mine = [self._slopes[each] for each in self._slopes if each in self._plan.slopes]
        if not (is_called or set(mine) - {"output"} or self._plan.rewirings):
            lonely += self._chosen
        if not lonely:
            return
        calls = next((use.calls for use in self._lonely if use.kernel is lonely[0]), ())
        # Naming a block takes in its namesakes in other sprites, and the blocks that call it.
        taken = {title(routine) for each in lonely for routine in each.footprint.routines}
        paired = dict.fromkeys(each.title for each in self._chosen if each.title not in taken)
        others = " ".join(f'--block "{each}"' for each in paired)
        raise Refusal(
            f"{_described(lonely[0], calls)} has no block for its derivative. If it is used for "
            "learning, that would go on with the old one. If it only tests or uses a trained "
            "network, add --forward-only."
            + " The derivatives of the other blocks are still swapped." * bool(mine)
            + f" To swap only the other layers, add {others}." * bool(paired and is_called)
        )

    def _require_every_place(self) -> None:
        """One block may serve several layers of a flat list, and its derivative only some."""
        forwards = [use for use in self._every_use if use.kernel in self._chosen]
        slopes = [use for k in self._slopes if k in self._plan.slopes for use in self._uses[k]]
        if not all(use.kernel.is_placed for use in (*forwards, *slopes)):
            return
        ahead, back = typed_places(forwards), typed_places(slopes)
        if ahead and back and len(ahead) > len(back):
            raise Refusal(
                f"'{forwards[0].kernel.title}' is used on {len(ahead)} parts of its list, and its "
                f"derivative on only {len(back)}. If the others need none, add --forward-only."
            )

    def _refuse_hidden_calls(self, kernel: Kernel) -> None:
        """Loose stacks, which people run by clicking them, are not among the scripts we follow."""
        routine = kernel.routine
        if self._slopes[kernel] == "input" or kernel.source.is_list or kernel.record:
            return
        known = len(self._code.index.calls[routine])
        if count_calls(routine.sprite.stored, routine.signature.proccode) > known:
            raise Refusal(
                f"'{kernel.title}' is used in a stack with no hat block, where it may be given "
                "outputs. Put a hat on that stack, or delete it."
            )
