"""From activations and examples to the classifier's project."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from scratchgen.formula import lookup
from scratchgen.formula.lookup import Specs
from scratchgen.networks import layers, limits, optimiser, progress
from scratchgen.networks.layers import Formula
from scratchgen.networks.net import editable_activation, predictions, training
from scratchgen.networks.net.examples import Examples
from scratchgen.networks.net.model import ACTIVATION, Model
from scratchgen.networks.net.pen_charts import FINE_ROWS, MAP_ROW, SHADES, ClassBars, DecisionMap
from scratchgen.networks.net.settings import BATCH, NetSettings
from scratchgen.networks.net.spreadsheet import read_examples
from scratchgen.networks.net.stage import ACTIVATIONS, Stage
from scratchgen.networks.net.tasks import TASKS, task_examples
from scratchgen.runtime import Player
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.validate import validate
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, OutputFile

DEFAULTS = NetSettings()
SPRITE = "Network"
MOST_ACTIVATIONS = 8

_SMALLER = "Use smaller --hidden layers, fewer activations, or a file with fewer rows or columns."


@dataclass(frozen=True)
class Classifier:
    archive: Archive
    activations: list[Formula]
    examples: Examples
    weights: int
    trained_size: int  # bytes that project.json stays under, whenever it is saved


def net(
    out: FileName,
    activations: Specs = (),
    *,
    task: str | None = None,
    data: FileName | None = None,
    label: str | int | None = None,
    settings: NetSettings = DEFAULTS,
    seed: int = 0,
    learn: str | Iterable[str] = (),
    force: bool = False,
) -> Classifier:
    """Write an `.sb3` whose green flag trains a classifier, on a task or on a CSV file."""
    # The block to edit is always there.
    specs = [each for each in lookup.listed(activations) if each != editable_activation.NAME]
    specs = specs or ["remoid"]
    learn = [learn] if isinstance(learn, str) else list(learn)
    source = [task or "", Path(data or "").name, str(label)]
    recipe = ["net", *lookup.recipe(specs), *source, repr(settings), str(seed), *learn]
    output = OutputFile(out, [".sb3"], force=force, recipe=recipe)
    functions = layers.hidden_functions(lookup.functions(specs), learn)
    made = classifier(functions, load_examples(task, data, label), settings, seed)
    validate(made.archive)
    output.write(made.archive.to_bytes())
    return made


def load_examples(
    task: str | None = None, data: FileName | None = None, label: str | int | None = None
) -> Examples:
    if data is None:
        if label is not None:
            raise InputError("--label names a column of a file. Give the file with --data.")
        return task_examples(task or "spirals")
    if task is not None:
        raise InputError("Choose either --task or --data.")
    return read_examples(data, label)


def classifier(
    activations: Sequence[Formula],
    examples: Examples,
    settings: NetSettings = DEFAULTS,
    seed: int = 0,
) -> Classifier:
    """What `net` would write, in memory."""
    limits.require_whole("--seed", seed, 0, limits.SEED_LIMIT)
    activations = [*map(editable_activation.renamed_namesake, activations)]
    names = _names(activations)
    inputs, classes = len(examples.scales), len(examples.classes)
    shape = [inputs, *settings.hidden, classes]
    model = Model(activations, inputs, settings.hidden, classes)
    picture = DecisionMap(examples) if inputs == 2 else ClassBars(examples)
    shown = {name: layers.learnt_numbers(each) for name, each in model.choices.items()}
    stage = Stage(picture, shown, classes)
    is_task = examples.name in TASKS
    can_classify = not is_task and len(examples.columns) <= predictions.MOST_ARGUMENTS
    scripts = [
        editable_activation.editable_script(),
        *training.scripts(model, examples),
        *predictions.classifying_scripts(examples),
        *(training.classify_button(examples) if can_classify else ()),
        *model.passes(),
        *predictions.scripts(model, len(examples.held_out)),
        *optimiser.adam(model.learnt),
        optimiser.descent(model.learnt),
        *optimiser.first_weights(model.learnt, training.WEIGHT_SCALE),
        *picture.scripts(),
        *stage.scripts(),
        *model.layer_scripts(),
    ]
    lists = {
        **layers.lists_in(model.layers),
        **predictions.lists(examples),
        **stage.lists(),
        SHADES.name: picture.shades(),
    }
    shared = Sprite(
        "Stage",
        variables=_variables(model, settings, seed),
        lists={
            ACTIVATIONS.name: names,
            predictions.CLASS_NAMES.name: examples.classes,
            predictions.NEW_VALUES.name: (),
        },
        costumes=[stage.backdrop(examples.name.capitalize() if is_task else examples.name, shape)],
        monitors=stage.monitors(),
    )
    network = Sprite(SPRITE, scripts, lists=lists, visible=False)
    archive = new_project(network, *stage.sprites(can_classify=can_classify), stage=shared)
    lengths = layers.list_lengths(model.layers, FINE_ROWS if inputs == 2 else BATCH)
    subject = f"A network of {'-'.join(map(str, shape))} neurons"
    size = limits.trained_size(archive, [*lengths, *stage.list_lengths], subject, _SMALLER)
    weights = sum(each.count for each in model.learnt)
    return Classifier(archive, list(activations), examples, weights, size)


def decision_map(player: Player, rows: int = 40) -> list[list[tuple[int, float]]]:
    """Of a network with two inputs, from the top left: each place's class, from 1, and its chance.

    `DecisionMap(examples).frame` gives the scaled inputs at its edges.
    """
    sprite, found = player.target(SPRITE), []
    for row in range(1, rows + 1):
        sprite.call(MAP_ROW.proccode, row, rows)
        cells = (
            sprite.get_list(each.name) for each in (predictions.ANSWERS, predictions.CONFIDENCES)
        )
        found.append([(int(n), float(chance)) for n, chance in zip(*cells, strict=True)])
    return found


def _names(activations: Sequence[Formula]) -> list[str]:
    if len(activations) > MOST_ACTIVATIONS:
        raise InputError(
            f"One project holds {MOST_ACTIVATIONS} activations at most, not {len(activations)}. "
            "To try more, use compare."
        )
    names = [*(each.name for each in activations), editable_activation.NAME]
    folded = [name.lower() for name in names]  # as Scratch compares them
    if twice := next((name for name in folded if folded.count(name) > 1), None):
        raise InputError(
            f"Two activations would be called '{twice}'. "
            'Rename one, as in "bend(x) = x * abs(x)".'
        )
    return names


def _variables(model: Model, settings: NetSettings, seed: int) -> dict[str, Value]:
    return {
        progress.STEP.name: 0,
        progress.LOSS.name: 0,
        progress.VALIDATION_LOSS.name: "",
        predictions.VALIDATION_ACCURACY.name: "",
        predictions.CLASS.name: "",
        predictions.CONFIDENCE.name: 0,
        ACTIVATION.name: model.functions[0].name,
        progress.STEPS.name: settings.steps,
        progress.LEARNING_RATE.name: settings.first_rate,
        progress.SEED.name: seed,
        training.OPTIMISER.name: settings.optimiser,
        training.WEIGHT_SCALE.name: settings.weight_scale,
        training.PAINTING.name: 1,
        **layers.variables_in(model.layers),
    }
