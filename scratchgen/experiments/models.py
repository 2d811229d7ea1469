"""What an experiment trains: the transformer, the classifier, or the user's own project."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from scratchgen.compiler.names import Names
from scratchgen.experiments.training.endings import Measure
from scratchgen.experiments.training.trials import Trial
from scratchgen.formula.activation import Activation
from scratchgen.networks.gpt.project import transformer
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.gpt.training import START, TRAIN, VALIDATE
from scratchgen.networks.gpt.training_text import load_text
from scratchgen.networks.net.editable_activation import renamed_namesake
from scratchgen.networks.net.predictions import VALIDATION_ACCURACY
from scratchgen.networks.net.project import classifier, load_examples
from scratchgen.networks.net.settings import NetSettings
from scratchgen.networks.net.training import PAINTING
from scratchgen.networks.progress import LEARNING_RATE, LOSS, SEED, STEPS, VALIDATION_LOSS
from scratchgen.runtime import RunOptions
from scratchgen.scratch.builder import define, repeat, signature
from scratchgen.scratch.sb3.archive import as_archive
from scratchgen.scratch.sb3.encode import ScriptWriter
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName
from scratchgen.support.phrases import counted, listing

_LONG_RUN = 500  # steps
# The green flag also draws the curve and writes words, which takes a third of its time.
_TRAIN_UNSEEN = signature("train and score, and show nothing")


@dataclass(frozen=True)
class Trainable:
    """A model with one activation in it."""

    project: bytes
    subject: str  # what is trained, and what the score is
    notes: Sequence[str] = ()


class Model(ABC):
    measure: Measure
    options: RunOptions
    takes_live = True  # whether it can read an activation's parameters from variables
    given_rate: float | None = None
    # Unless a rate is given: those to try first, each twice the last, and on how many seeds.
    rates: Sequence[float] = ()
    rate_seeds = 0
    _is_long = False

    @abstractmethod
    def build(self, activation: Activation) -> Trainable: ...

    def name_of(self, activation: Activation) -> str:
        """What its blocks and variables are called in the project."""
        return activation.name

    def trial(
        self,
        label: str,
        project: bytes,
        seed: int,
        rate: float | None = None,
        variables: Mapping[str, float] | None = None,
    ) -> Trial:
        given = {**self.options.variables, **(variables or {})}
        if rate is not None:
            given |= {SEED.name: seed, LEARNING_RATE.name: rate}
        options = replace(self.options, variables=given)
        return Trial(label, seed, project, options, self.measure, self._is_long)

    def _plan_runs(self, settings: GptSettings | NetSettings, each_way: int, seeds: int) -> None:
        self.given_rate, self._is_long = settings.learning_rate, settings.steps >= _LONG_RUN
        if self.given_rate is None:
            usual = float(f"{settings.first_rate:.2g}")
            self.rates = [usual * 2**n for n in range(-each_way, each_way + 1)]
            self.rate_seeds = seeds

    @property
    def _rate_words(self) -> str:
        if self.given_rate is None:
            return "at the learning rate that suits each activation"
        return f"at a learning rate of {self.given_rate:.3g}"


class TransformerModel(Model):
    def __init__(self, text: FileName | None, settings: GptSettings, timeout: float | None) -> None:
        self._text, self._settings = load_text(text), settings
        self.measure = Measure(VALIDATION_LOSS.name, LOSS.name)
        self.options = RunOptions(call=_TRAIN_UNSEEN.proccode, timeout=timeout)
        self._plan_runs(settings, each_way=1, seeds=1)  # its runs are slow, and scatter little

    def build(self, activation: Activation) -> Trainable:
        settings, text = self._settings, self._text
        subject = (
            f"A transformer of width {settings.width}, with {counted(settings.heads, 'head')} and "
            f"{counted(settings.layers, 'layer')}, trained for {counted(settings.steps, 'step')} "
            f"on {text.name} {self._rate_words}. The score is its loss on "
            f"{counted(len(text.held_out), 'held-out line')}, in nats a character: lower is better."
        )
        archive = transformer(activation, text, settings).archive
        script = define(_TRAIN_UNSEEN, START(), repeat(STEPS, TRAIN()), VALIDATE())
        sprite = next(each for each in archive.targets if each["name"] == "Transformer")
        ScriptWriter(archive, sprite).add([script])
        return Trainable(archive.to_bytes(), subject, [*text.notes, *filter(None, [text.credit])])


class ClassifierModel(Model):
    def __init__(
        self,
        task: str | None,
        data: FileName | None,
        label: str | int | None,
        settings: NetSettings,
        timeout: float | None,
    ) -> None:
        self._examples, self._settings = load_examples(task, data, label), settings
        training, held_out = self._examples.training, self._examples.held_out
        counts = Counter(row.label for row in training)
        guess = fmean(math.log(len(training) / max(1, counts[row.label])) for row in held_out)
        self.measure = Measure(
            VALIDATION_LOSS.name, LOSS.name, accuracy=VALIDATION_ACCURACY.name, guess=guess
        )
        self.options = RunOptions(variables={PAINTING.name: 0}, timeout=timeout)
        self._plan_runs(settings, each_way=2, seeds=3)

    def build(self, activation: Activation) -> Trainable:
        settings, examples = self._settings, self._examples
        shape = (len(examples.scales), *settings.hidden, len(examples.classes))
        optimiser = "Adam" if settings.optimiser == "adam" else "plain descent"
        scale = settings.weight_scale
        weights = "" if scale == 1 else f", with {scale:g} times the usual first weights"
        subject = (
            f"A network of {'-'.join(map(str, shape))} neurons{weights}, trained for "
            f"{counted(settings.steps, 'step')} on {examples.name} by {optimiser}, "
            f"{self._rate_words}. The score is its loss on "
            f"{counted(len(examples.held_out), 'held-out example')}: lower is better, and "
            f"guessing scores {self.measure.guess:.2f}."
        )
        project = classifier([activation], examples, settings).archive.to_bytes()
        return Trainable(project, subject, examples.notes)

    def name_of(self, activation: Activation) -> str:
        return renamed_namesake(activation).name


class ProjectModel(Model):
    """`watch` holds the score. Its learning rate is its own affair."""

    takes_live = False

    def __init__(
        self,
        project: FileName,
        watch: str,
        higher: bool = False,
        options: RunOptions | None = None,
        blocks: Sequence[str] = (),
        backward: Sequence[str] = (),
        forward_only: bool = False,
    ) -> None:
        self._name, self._archive = Path(project).name, as_archive(project)
        self._blocks, self._backward, self._forward_only = blocks, backward, forward_only
        self.measure = Measure(watch, watch, higher)
        self.options = options or RunOptions()

    def build(self, activation: Activation) -> Trainable:
        from scratchgen.edit.swap import swapped  # slow to import, and the others do without

        swap = swapped(
            self._archive,
            activation,
            blocks=self._blocks,
            backward=self._backward,
            forward_only=self._forward_only,
            options=self.options,
        )
        replaced = listing([f"'{each.block}'" for each in swap.changes if each.role != "caller"])
        subject = (
            f"{self._name}, with each activation swapped into {replaced}. The score is the last "
            f"value of '{self.measure.score}': {'higher' if self.measure.higher else 'lower'} is "
            "better. It is the project's own measure, not a held-out one."
        )
        note = (
            f"{activation.label} uses its mean, and draws nothing, unless the project sets "
            f"'{Names(activation.name).training.name}' to 1."
        )
        return Trainable(swap.archive.to_bytes(), subject, [note] if activation.draws else [])


def built_in_model(
    *,
    text: FileName | None = None,
    task: str | None = None,
    data: FileName | None = None,
    label: str | int | None = None,
    settings: GptSettings | NetSettings | None = None,
    timeout: float | None = None,
) -> Model:
    """The transformer, unless anything given belongs to the classifier."""
    if (task, data, label) == (None, None, None) and not isinstance(settings, NetSettings):
        return TransformerModel(text, settings or GptSettings(), timeout)
    if text is not None or isinstance(settings, GptSettings):
        raise InputError("A text and GptSettings are for the transformer, not for a task or data.")
    return ClassifierModel(task, data, label, settings or NetSettings(), timeout)
