"""The definitions that a formula may use, found however their names are spelled."""

from __future__ import annotations

from scratchgen.formula.nodes import Definition

CATALOGUE = "catalogue"  # `catalogue.tanh(x)` is ours, where a user has a `tanh` too


def spelling(name: str) -> str:
    """What `LeakyReLU`, `leaky-relu` and `leaky_relu` have in common."""
    return (name[:1] + name[1:].replace("_", "").replace("-", "").replace(" ", "")).casefold()


class Scope:
    """The definitions of one file, in front of those of an outer scope, less its helpers."""

    def __init__(self, outer: Scope | None = None) -> None:
        self.outer = outer
        self.definitions: dict[str, Definition] = {}
        self._spellings: dict[str, Definition] = {}

    def add(self, definition: Definition) -> None:
        self.definitions[definition.name] = definition
        for name in (definition.name, *definition.aliases):
            self._spellings[spelling(name)] = definition

    def find_own(self, name: str) -> Definition | None:
        return self.definitions.get(name) or self._spellings.get(spelling(name))

    def find(self, name: str) -> Definition | None:
        outer = None if name.startswith("_") else self.outer
        return self.find_own(name) or (outer.find(name) if outer else None)

    @property
    def outermost(self) -> Scope:
        return self.outer.outermost if self.outer else self

    def public(self) -> list[Definition]:
        return [each for name, each in self.definitions.items() if not name.startswith("_")]

    def names(self) -> list[str]:
        inherited = self.outer.public() if self.outer else []
        visible = [*self.definitions.values(), *inherited]
        return [name for each in visible for name in (each.name, *each.aliases)]
