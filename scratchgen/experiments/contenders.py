"""The activations of a comparison: what to call each, and what its blocks cost."""

from collections.abc import Sequence
from statistics import NormalDist

from scratchgen.compiler.driver import compiled, sprite_with
from scratchgen.compiler.names import Names, Role
from scratchgen.experiments.models import Model, Trainable
from scratchgen.experiments.results.comparison import Contender
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Specs
from scratchgen.formula.printer import number_text
from scratchgen.runtime import Player
from scratchgen.scratch.project import new_sprite_file
from scratchgen.support.errors import InputError

USUAL = ("remoid", "relu", "leaky_relu", "gelu", "silu")  # those that REMOID's author asked about
ACTIVATION_LIMIT = 50

_COUNTED_VALUES = 512


def labelled(specs: Specs) -> dict[str, Activation]:
    """With the identity control, whether or not it was named."""
    control = lookup.activation("identity")
    chosen = lookup.activations([*(lookup.listed(specs) or USUAL), control])
    if len(chosen) > ACTIVATION_LIMIT:
        raise InputError(f"Compare {ACTIVATION_LIMIT} activations at most, not {len(chosen)}.")
    labels = [_label(each, chosen) for each in chosen]
    return {
        each.name if labels.count(label) > 1 else label: each
        for each, label in zip(chosen, labels, strict=True)
    }


def enter(
    model: Model, label: str, activation: Activation, is_control: bool
) -> tuple[Contender, Trainable]:
    trainable, credits = model.build(activation), tuple(activation.credits)
    blocks = blocks_per_value(activation)
    return Contender(label, activation.formula, *blocks, is_control, credits), trainable


def blocks_per_value(activation: Activation) -> tuple[float, float]:
    """Run by `forward` and by `backward` while training, on normally distributed values."""
    player = Player(new_sprite_file(sprite_with([compiled(activation)])), counting=True)
    target, names = player.targets[-1], Names(activation.name)
    values = [NormalDist().inv_cdf((n + 0.5) / _COUNTED_VALUES) for n in range(_COUNTED_VALUES)]
    for items in (names.input, names.output_gradient):
        target.set_list(items.name, values)
    if activation.draws:
        target.set(names.training.name, 1)

    def count(role: Role) -> float:
        before = player.blocks_run
        target.call(names.signature(role).proccode)
        return round((player.blocks_run - before) / _COUNTED_VALUES, 1)

    return count("forward"), count("backward")


def _label(activation: Activation, among: Sequence[Activation]) -> str:
    """In a sweep, each shows the parameters that are swept, at their defaults too."""
    definition = activation.definition
    swept = {name for each in among if each.definition is definition for name, _ in each.settings}
    shown = [f"{k}={number_text(v)}" for k, v in activation.parameters.items() if k in swept]
    if shown:
        return f"{definition.name}({', '.join(shown)})"
    formula = activation.formula.partition(" = ")[2]
    return formula if definition.name == "f" and len(formula) <= 30 else activation.name
