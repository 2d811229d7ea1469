"""What an activation and a vector function share: a definition, its settings and a name."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

from scratchgen.formula.nodes import Definition, Number, credits_of
from scratchgen.formula.printer import formula_text, head_text, number_text


@dataclass(frozen=True)
class NamedFunction:
    definition: Definition
    name: str  # that its blocks will have
    settings: tuple[tuple[str, float], ...] = ()  # those that differ from the defaults
    span: tuple[float, float] | None = None  # where it must be accurate, if not the usual range

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    def __getstate__(self) -> dict[str, object]:
        """For another process, less the caches, which hold mpmath's numbers."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def learnt(self) -> tuple[str, ...]:
        return self.definition.learnt

    @property
    def settings_text(self) -> str:
        return ", ".join(f"{name}={number_text(value)}" for name, value in self.settings)

    @property
    def label(self) -> str:
        """The name and any settings that it does not show already, as in `remoid(k=0.5)`."""
        return labelled(self.name, self.settings_text)

    @property
    def formula(self) -> str:
        """The definition as it is written, with the settings in place of the defaults."""
        definition = self.definition
        values = {**definition.parameters, **{name: Number(v) for name, v in self.settings}}
        head = head_text(replace(definition, parameters=values, learnt=self.learnt))
        return f"{head} = {formula_text(definition.function.plain)}"

    @property
    def credits(self) -> list[str]:
        return credits_of(self.definition)

    @property
    def about(self) -> str:
        return self.definition.about


def labelled(name: str, settings: str) -> str:
    return name if name.endswith(settings) else f"{name}({settings})"
