"""The catalogue, as pictures to pick from."""

from dataclasses import dataclass

from markupsafe import Markup

from scratchgen.formula import lookup
from scratchgen.studio.jobs.graphs import thumbnail


@dataclass(frozen=True)
class CatalogueCard:
    name: str
    formula: str
    picture: Markup


def choices() -> list[CatalogueCard]:
    """REMOID is the first."""
    found = lookup.activations(lookup.catalogue_names())
    found.sort(key=lambda each: each.name != "remoid")
    return [CatalogueCard(each.name, each.formula, thumbnail(each)) for each in found]
