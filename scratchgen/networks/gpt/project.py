"""From an activation and a text to the transformer's project."""

from dataclasses import dataclass
from pathlib import Path

from scratchgen.compiler.driver import compiled
from scratchgen.compiler.names import Names
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Spec
from scratchgen.networks import progress
from scratchgen.networks.gpt import optimiser as learning
from scratchgen.networks.gpt import training, words
from scratchgen.networks.gpt.model import Model
from scratchgen.networks.gpt.settings import SEED_LIMIT, GptSettings, require_whole
from scratchgen.networks.gpt.stage import MONITORS, Graph, buttons
from scratchgen.networks.gpt.training_text import Text, load_text
from scratchgen.scratch.effects import LIST_LIMIT
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import WEBSITE_LIMIT, Archive
from scratchgen.scratch.sb3.validate import validate
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, OutputFile

DEFAULTS = GptSettings()

_BYTES_A_NUMBER = 23  # as Scratch saves it; the mean in a trained model is about 21
_BYTES_A_BLOCK = 30  # that Scratch's own saving adds, at most
_SMALLER = (
    "Use a smaller --width, fewer --layers or --heads, or a text with shorter lines or fewer "
    "different letters."
)


@dataclass(frozen=True)
class Transformer:
    archive: Archive
    activation: Activation
    text: Text
    weights: int
    trained_size: int  # bytes that project.json stays under, whenever it is saved


def gpt(
    out: FileName,
    activation: Spec = "remoid",
    *,
    text: FileName | None = None,
    settings: GptSettings = DEFAULTS,
    seed: int = 0,
    force: bool = False,
) -> Transformer:
    """Write an `.sb3` whose green flag trains a transformer on the lines of `text`."""
    text_name = "" if text is None else Path(text).name
    recipe = ["gpt", *lookup.recipe([activation]), text_name, repr(settings), str(seed)]
    output = OutputFile(out, [".sb3"], force=force, recipe=recipe)
    made = transformer(lookup.activation(activation), load_text(text), settings, seed)
    validate(made.archive)
    output.write(made.archive.to_bytes())
    return made


def transformer(
    activation: Activation, text: Text, settings: GptSettings = DEFAULTS, seed: int = 0
) -> Transformer:
    """What `gpt` would write, in memory."""
    require_whole("--seed", seed, 0, SEED_LIMIT)
    blocks, alphabet = compiled(activation), [words.BOUNDARY, *text.letters]
    model, graph = Model(settings, blocks, len(alphabet), text.longest + 1), Graph(len(alphabet))
    scripts = [
        *training.scripts(activation, text.credit),
        *model.scripts(),
        *learning.scripts(model),
        *words.scripts(model),
        graph.script(),
    ]
    names = Names(activation.name)
    parameters = {
        names.parameter(each.name).name: activation.parameters[each.name]
        for each in activation.live
    }
    lists = {
        words.ALPHABET.name: alphabet,
        training.TRAINING_LINES.name: text.training,
        training.HELD_OUT_LINES.name: text.held_out,
    }
    sprite = Sprite("Transformer", scripts, model.table.starts | parameters, lists, visible=False)
    archive = new_project(sprite, *buttons(), stage=_stage(graph, settings, seed, text.credit))
    weights = model.table.weight_rows * settings.width
    return Transformer(archive, activation, text, weights, _checked_size(archive, model))


def _stage(graph: Graph, settings: GptSettings, seed: int, credit: str) -> Sprite:
    variables: dict[str, Value] = {
        progress.STEP.name: 0,
        progress.LOSS.name: 0,
        progress.VALIDATION_LOSS.name: "",
        training.LINES_TO_SCORE.name: 0,
        progress.STEPS.name: settings.steps,
        progress.LEARNING_RATE.name: settings.first_rate,
        progress.SEED.name: seed,
        words.TEMPERATURE.name: 0.7,
    }
    backdrop = graph.backdrop(credit)
    return Sprite("Stage", (), variables, {words.SAMPLES.name: ()}, [backdrop], MONITORS)


def _checked_size(archive: Archive, model: Model) -> int:
    table = model.table
    shape = (
        f"With {model.tokens - 1:,} different letters and lines up to {table.positions - 1} "
        "characters long"
    )
    if (longest := max(table.rows, *model.list_lengths)) > LIST_LIMIT:
        raise InputError(
            f"{shape}, this model needs a list of {longest:,} items, and Scratch's hold "
            f"{LIST_LIMIT:,}. {_SMALLER}"
        )
    numbers = table.rows * table.width + sum(model.list_lengths)
    size = len(archive.document_bytes()) + _BYTES_A_NUMBER * numbers
    size += _BYTES_A_BLOCK * sum(len(target["blocks"]) for target in archive.targets)
    if size > WEBSITE_LIMIT:
        raise InputError(
            f"{shape}, this model could grow to {size / 2**20:.1f} MB in training, and the "
            f"Scratch website saves 5 MB at most. {_SMALLER}"
        )
    return size
