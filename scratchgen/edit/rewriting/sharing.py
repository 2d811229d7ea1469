"""Copies of the custom blocks that the chosen layers share with one that stays as it is."""

from collections import defaultdict

from scratchgen.edit.display_names import quoted
from scratchgen.edit.finding.value_histories import Key, Path
from scratchgen.edit.planning import Plan
from scratchgen.edit.refusal import Refusal
from scratchgen.program.symbols import Routine


def copies_needed(plan: Plan) -> dict[Routine, set[Key]]:
    """Each block to copy, with the statements that are to call the copy."""
    copies: dict[Routine, set[Key]] = {}
    ours: set[tuple[Routine, Path]] = set()
    known: dict[Routine, set[Key]] = defaultdict(set)
    for part in plan.parts:
        routine, theirs = part.fragment.routine, {each.path for each in part.theirs}
        paths = {each.path for each in part.ours}
        ours.update((routine, path) for path in paths)
        for path in paths | theirs:
            for callee, call in zip(_routines(routine, path), path, strict=False):
                known[callee].add(call)
        for path, other in (
            (path, other) for path in paths for other in theirs if not part.shares_calls
        ):
            pairs = enumerate(zip(path, other, strict=False))
            fork = next((n for n, (a, b) in pairs if a != b), -1)
            copies.update({each: set() for each in _routines(routine, path)[: fork + 1]})
    for routine, path in ours:
        for callee, call in zip(_routines(routine, path), path, strict=False):
            if callee in copies:
                copies[callee].add(call)
    scripts = plan.survey.scripts
    for routine in (each for each in copies if not each.parameters):
        for line, _ in scripts.calls[routine]:
            if line.routine in scripts.in_use and line.key not in known[routine]:
                raise Refusal(
                    f"{quoted(routine)} serves hidden layers and the output layer, and it is not "
                    f"clear which {quoted(line.routine)} uses it for."
                )
    return copies


def _routines(first: Routine, path: Path) -> list[Routine]:
    return [first, *(each for each, _ in path)]
