"""The lesson "Does your activation learn?", which goes with `net`'s playground."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from markupsafe import Markup

from scratchgen.classroom.curves import graph
from scratchgen.classroom.handout import network_pictures
from scratchgen.classroom.handout.network_pictures import Neuron
from scratchgen.classroom.handout.number_format import rounded
from scratchgen.classroom.handout.subject import Subject
from scratchgen.compiler.driver import Progress, compile_all
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Spec
from scratchgen.networks.net import editable_activation
from scratchgen.networks.net.model import ACTIVATION
from scratchgen.networks.net.predictions import VALIDATION_ACCURACY
from scratchgen.networks.net.project import (
    DEFAULTS,
    MOST_ACTIVATIONS,
    Classifier,
    classifier,
    load_examples,
)
from scratchgen.networks.net.training import PAINTING
from scratchgen.networks.progress import SEED
from scratchgen.runtime import Player, RunOptions
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Script, Value
from scratchgen.support.errors import InputError

USUAL = ("remoid", "relu")
STRAIGHT = "identity"
SEEDS = (0, 1, 2)  # the project starts at the first, and its button adds 1
_SHOWN = Neuron((2, 1), (1.5, -2), 1)


@dataclass(frozen=True)
class NetworkLesson:
    subjects: list[Subject]  # the straight line among them
    project: Classifier
    command: str  # that makes the project
    neurons: list[Neuron]  # to work out
    chain: tuple[int, int, int, int]  # two neurons in a row: each one's weight and bias
    seeds: Sequence[int]
    accuracies: list[list[float]]  # of each subject at each seed; empty for the pupil's copy

    shape = (2, *DEFAULTS.hidden, 2)

    @property
    def bent(self) -> Subject:
        return next((each for each in self.subjects if not each.is_straight), self.subjects[0])

    @property
    def straight(self) -> Subject:
        return next(each for each in self.subjects if each.is_straight)

    @property
    def own_script(self) -> Script:
        return editable_activation.editable_script()

    def neuron_picture(self, lettering: float) -> Markup:
        return network_pictures.neuron(_SHOWN, lettering)

    def network_picture(self, lettering: float) -> Markup:
        return network_pictures.network(self.shape, lettering)

    def points_picture(self) -> Markup:
        return network_pictures.points(self.project.examples)


def network_lesson(
    specs: Sequence[Spec], seed: int, *, trained: bool, progress: Progress
) -> NetworkLesson:
    """With `trained`, it runs the project as the class will, for the key."""
    specs = list(specs or USUAL)
    subjects = _subjects(specs)
    if not any(each.is_straight for each in subjects):
        subjects = _subjects(specs := [*specs, STRAIGHT])
    if len(subjects) > MOST_ACTIVATIONS:
        raise InputError(
            f"This lesson holds {MOST_ACTIVATIONS - 1} activations and a straight line."
        )
    chosen = [each.activation for each in subjects]
    project = classifier(chosen, load_examples())
    words = (spec.formula if isinstance(spec, Activation) else str(spec) for spec in specs)
    typed = (word if re.fullmatch(r"[\w.]+", word) else f'"{word}"' for word in words)
    chance = Random(seed)
    pick = chance.choice
    return NetworkLesson(
        subjects,
        project,
        " -a ".join(["scratchgen net learn.sb3", *typed]),
        [
            Neuron((pick((3, 4)), 2), (pick((2, 3)), pick((-1, -2))), 1),
            Neuron((pick((1, 2)), 4), (0.5, pick((-1, -2))), 2),  # its x is below zero
        ],
        (pick((2, 3)), pick((1, 2)), pick((2, 3)), pick((1, 4))),
        SEEDS,
        [[_accuracy(project, each, n) for n in SEEDS] for each in progress(chosen)]
        if trained
        else [],
    )


def _subjects(specs: Sequence[Spec]) -> list[Subject]:
    chosen = [*map(editable_activation.renamed_namesake, lookup.activations(specs))]
    compiled = compile_all(chosen, lists=False)
    return [Subject(blocks, graph(blocks.activation)) for blocks in compiled]


def _accuracy(project: Classifier, activation: Activation, seed: int) -> float:
    player = Player(project.archive)
    given: dict[str, Value] = {ACTIVATION.name: activation.name, SEED.name: seed, PAINTING.name: 0}
    player.run(RunOptions(variables=given))
    return float(rounded(to_number(player.stage.get(VALIDATION_ACCURACY.name)), 2))
