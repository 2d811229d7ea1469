"""The activations that come with scratchgen, written in its own formula language."""

from functools import cache
from importlib.resources import files

from scratchgen.formula.reader import read_definitions
from scratchgen.formula.scope import Scope

# A later one may use an earlier one.
_FILES = ("remoid.act", "classic.act", "modern.act", "vectors.act")


@cache
def catalogue() -> Scope:
    source = "\n\n".join(files(__name__).joinpath(name).read_text("utf-8") for name in _FILES)
    scope = read_definitions(source)
    for definition in scope.definitions.values():
        definition.in_catalogue = True
    return scope
