"""From an activation and a text to the transformer's project."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scratchgen.formula import lookup
from scratchgen.formula.lookup import Spec
from scratchgen.networks import layers, limits, optimiser, progress
from scratchgen.networks.gpt import tokens_and_sampling, training
from scratchgen.networks.gpt.model import Model, Sizes
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.gpt.stage import Graph, buttons
from scratchgen.networks.gpt.training_text import Text, load_text
from scratchgen.networks.layers import Formula
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.validate import validate
from scratchgen.scratch.tree import Value
from scratchgen.support.files import FileName, OutputFile

DEFAULTS = GptSettings()

_MOST_POSITIONS_AT_ONCE = 16
# A dense layer's run, and which lines' lengths get a loop of their own, as shares of the way from
# the shortest. Later ones make fewer blocks, which are a little slower and leave room for weights.
_WIDE = 8  # narrower models are quick anyway
_LOOPS = ((64, (0.4, 0.8, 1)), (24, (0.6, 1)), (18, (0.8,)))
_SMALLER = (
    "Use a smaller --width, fewer --layers or --heads, or a text with shorter lines or fewer "
    "different letters."
)


@dataclass(frozen=True)
class Transformer:
    archive: Archive
    activation: Formula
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
    learn: str | Iterable[str] = (),
    force: bool = False,
) -> Transformer:
    """Write an `.sb3` whose green flag trains a transformer on the lines of `text`."""
    text_name = "" if text is None else Path(text).name
    learn = [learn] if isinstance(learn, str) else list(learn)
    recipe = ["gpt", *lookup.recipe([activation]), text_name, repr(settings), str(seed), *learn]
    output = OutputFile(out, [".sb3"], force=force, recipe=recipe)
    [function] = layers.hidden_functions([lookup.function(activation)], learn)
    made = transformer(function, load_text(text), settings, seed)
    validate(made.archive)
    output.write(made.archive.to_bytes())
    return made


def transformer(
    activation: Formula, text: Text, settings: GptSettings = DEFAULTS, seed: int = 0
) -> Transformer:
    """What `gpt` would write, in memory."""
    limits.require_whole("--seed", seed, 0, limits.SEED_LIMIT)
    lengths = sorted(min(len(line) + 1, _MOST_POSITIONS_AT_ONCE) for line in text.training)

    def with_loops(run: int, shares: Iterable[float]) -> Transformer:
        usual = sorted({lengths[int(share * (len(lengths) - 1))] for share in shares})
        sizes = Sizes(len(text.letters) + 1, text.longest + 1, usual, run)
        return _assembled(Model(settings, activation, sizes), text, settings, seed)

    for loops in _LOOPS[0 if settings.width >= _WIDE else 1 : -1]:
        with suppress(limits.TooLarge):
            return with_loops(*loops)
    return with_loops(*_LOOPS[-1])


def _assembled(model: Model, text: Text, settings: GptSettings, seed: int) -> Transformer:
    graph = Graph(model.sizes.tokens, layers.learnt_numbers(model.layers))
    scripts = [
        *training.scripts(model.function, text.credit),
        *model.scripts(),
        *tokens_and_sampling.scripts(model),
        *optimiser.adam(model.learnt),
        *optimiser.first_weights(model.learnt),
        graph.script(),
        *(script for layer in model.layers for script in layer.scripts),
    ]
    lists = {
        tokens_and_sampling.ALPHABET.name: [tokens_and_sampling.BOUNDARY, *text.letters],
        training.TRAINING_LINES.name: text.training,
        training.HELD_OUT_LINES.name: text.held_out,
        **layers.lists_in(model.layers),
    }
    variables: dict[str, Value] = {
        progress.STEP.name: 0,
        progress.LOSS.name: 0,
        progress.VALIDATION_LOSS.name: "",
        training.LINES_TO_SCORE.name: 0,
        progress.STEPS.name: settings.steps,
        progress.LEARNING_RATE.name: settings.first_rate,
        progress.SEED.name: seed,
        tokens_and_sampling.TEMPERATURE.name: 0.7,
        **layers.variables_in(model.layers),
    }
    backdrop = graph.backdrop(text.credit)
    stage = Sprite(
        "Stage", (), variables, {tokens_and_sampling.SAMPLES.name: ()}, [backdrop], graph.monitors()
    )
    sprite = Sprite("Transformer", scripts, lists=lists, visible=False)
    # The editor opens on the first sprite. It would take long to draw this one, and train slower.
    archive = new_project(*buttons(), sprite, stage=stage)
    subject = (
        f"With {len(text.letters):,} different letters and lines up to {text.longest} characters "
        "long, this model"
    )
    size = limits.trained_size(archive, model.list_lengths, subject, _SMALLER)
    weights = sum(each.count for each in model.learnt)
    return Transformer(archive, model.function, text, weights, size)
