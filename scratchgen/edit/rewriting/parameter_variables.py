"""Parameters that the user keeps in variables, which the new formula reads from there too."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from scratchgen.edit.display_names import place_named
from scratchgen.edit.finding.catalogue import ComputedFunction, label
from scratchgen.edit.finding.fingerprints import close
from scratchgen.edit.planning import Plan
from scratchgen.formula.activation import Activation
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Place
from scratchgen.program.terms import Term
from scratchgen.scratch.cast import to_number, to_text


@dataclass
class Settings:
    places: dict[str, Place] = field(default_factory=dict)  # by the new parameter's name
    values: dict[Place, float] = field(default_factory=dict)  # those that must change
    notes: list[str] = field(default_factory=list)


def settings_for(plan: Plan, new: Activation) -> Settings:
    found, recorded = Settings(), plan.survey.recorded
    for place, (value, old, meant) in _variables(plan).items():
        names = [each for each in (*meant, place.name.casefold()) if each in new.parameters]
        is_learnt = recorded is not None and place in recorded.weights
        is_same = old is not None and old.definition.name == new.definition.name
        if not names or names[0] in found.places or (is_learnt and not is_same):
            found.notes.append(f"{label(new)} has no use for the variable '{place.name}'.")
            continue
        found.places[names[0]], wanted = place, new.parameters[names[0]]
        note = f"Its {names[0]} is read from your variable '{place.name}'"
        if not close(wanted, value):
            found.values[place] = wanted
            note += f", which is now {to_text(wanted)} and was {to_text(value)}"
        found.notes.append(f"{note}.")
    return found


def _variables(plan: Plan) -> dict[Place, tuple[float, Activation | None, list[str]]]:
    """Each with its value, its function, and the parameters of that which it may be."""
    found: dict[Place, tuple[float, Activation | None, list[str]]] = {}
    for curve in plan.choice.curves:
        for term in _settings(curve):
            assert term.place
            value, old = to_number(term.data), curve.activation
            meant = [k for k, v in old.parameters.items() if close(v, value)] if old else []
            found[term.place] = value, old, meant
    for routine in plan.choice.generated:
        record, sprite = plan.survey.scripts.records[routine], routine.sprite
        for live in record.activation.live:
            if place := place_named(sprite, record.names.parameter(live.name).name, False):
                (saved,) = (sprite if place in sprite.places else sprite.stage).saved(place)
                found[place] = to_number(saved), record.activation, [live.name]
    return found


def _settings(curve: ComputedFunction) -> Iterator[Term]:
    """Those in its arithmetic. One that only chooses a branch is a switch."""
    if curve.term and curve.term.root:
        outside = set(curve.term.root.parts())
        for part in (each for each in curve.term.parts() if each not in outside):
            is_switch = part.op in (Op.EQUAL, Op.LESS, Op.GREATER) and not part.root
            operands = () if is_switch else part.args[part.op is Op.IF :]
            yield from (each for each in operands if each.op is Op.CONSTANT and each.place)
