"""The activations that come with scratchgen, written in its own formula language."""

from functools import cache
from importlib.resources import files

from scratchgen.formula.act_file import read_definitions
from scratchgen.formula.scope import Scope

# A later one may use an earlier one.
_FILES = ("remoid.act", "classic.act", "modern.act", "vectors.act")


def catalogue() -> Scope:
    return _first_files(len(_FILES))


def catalogue_with(name: str) -> Scope:
    """Only as much of it as it takes to find the name, since reading it is slow."""
    parts = map(_first_files, range(1, len(_FILES) + 1))
    return next((scope for scope in parts if scope.find(name)), None) or catalogue()


@cache
def _first_files(count: int) -> Scope:
    earlier = _first_files(count - 1) if count > 1 else Scope()
    source = files(__name__).joinpath(_FILES[count - 1]).read_text("utf-8")
    own, scope = read_definitions(source, outer=earlier), Scope()
    for definition in (*earlier.definitions.values(), *own.definitions.values()):
        definition.in_catalogue = True
        scope.add(definition)
    return scope
