"""The Race screen."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markupsafe import Markup

from scratchgen.experiments.compare import SEEDS, compare
from scratchgen.experiments.contenders import labelled
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.networks.gpt.project import gpt
from scratchgen.networks.net import editable_activation
from scratchgen.networks.net.model import ACTIVATION
from scratchgen.networks.net.predictions import VALIDATE, VALIDATION_ACCURACY
from scratchgen.networks.net.project import SPRITE, classifier, decision_map, load_examples, net
from scratchgen.networks.net.settings import RATES, NetSettings
from scratchgen.networks.net.training import PAINTING, START, TRAIN
from scratchgen.runtime import Player
from scratchgen.scratch.builder import argument, define, repeat, signature
from scratchgen.scratch.sb3.editing import ScriptEditor
from scratchgen.studio.jobs import formula_box
from scratchgen.studio.jobs.decision_maps import ROWS, MapPainter
from scratchgen.studio.jobs.request import Answer, Parts, Request, file_name
from scratchgen.studio.jobs.views import part

_TASK = "spirals"
_RIVALS = ("relu", "remoid")
# To find each one's best learning rate would take four times as long.
_SETTINGS = NetSettings(learning_rate=RATES["adam"])
_FRAMES = 16
_TRAIN_FOR = signature("train for %s steps", "steps")
_WATCHED_SHARE = 0.4  # of the progress bar


@dataclass(frozen=True)
class Lane:
    label: str
    is_yours: bool
    picture: Markup
    accuracy: float | None = None


def starting_line() -> Parts:
    picture = MapPainter(load_examples(_TASK)).picture()
    lanes = [Lane(label, label == "yours", picture) for label in ("yours", *_RIVALS)]
    return {"race-lanes": part("race.lanes", lanes)}


def run(request: Request) -> Answer:
    """One heat to watch, which is also the first of those that the verdict rests on."""
    request.progress("Building the networks", 0, {"race-verdict": Markup()})
    runners = _runners(request)
    _watch_a_heat(request, runners)

    def judging(done: int, total: int) -> None:
        share = _WATCHED_SHARE + (1 - _WATCHED_SHARE) * done / max(total, 1)
        request.progress(f"Was it luck? Racing {SEEDS} times to find out", share)

    settings = NetSettings() if request["rates"] == "own" else _SETTINGS
    comparison = compare(runners, task=_TASK, settings=settings, workers=1, progress=judging)
    return Answer({"race-verdict": part("race.verdict", comparison, request["rates"] == "own")})


def network(request: Request) -> Answer:
    request.progress("Building the network")
    runners = _runners(request)
    path = Path(file_name(f"{runners[0].name} network.sb3"))
    net(path, runners, task=_TASK)
    return _saved(path)


def transformer(request: Request) -> Answer:
    request.progress("Building the transformer")
    activation = formula_box.activation(request)
    path = Path(file_name(f"{activation.name} transformer.sb3"))
    gpt(path, activation)
    return _saved(path)


def _saved(path: Path) -> Answer:
    return Answer({"train-done": part("saved", path.name, "Click the green flag.")}, download=path)


def _runners(request: Request) -> list[Activation]:
    """The visitor's is the first. If it is one of the rivals, there are only two."""
    yours = editable_activation.renamed_namesake(formula_box.activation(request))
    if not yours.definition.in_catalogue and yours.name.lower() in _RIVALS:
        yours = lookup.activation(yours, name=f"my {yours.name}")
    return lookup.activations([yours, *_RIVALS])


def _watch_a_heat(request: Request, runners: list[Activation]) -> None:
    """They take turns in one project, which is then compiled only once."""
    examples = load_examples(_TASK)
    painter = MapPainter(examples)
    archive = classifier(runners, examples, _SETTINGS).archive
    network = next(each for each in archive.targets if each["name"] == SPRITE)
    ScriptEditor(archive, network).add([define(_TRAIN_FOR, repeat(argument("steps"), TRAIN()))])
    player = Player(archive, native=True)
    sprite, stage = player.target(SPRITE), player.stage
    stage.set(PAINTING.name, 0)
    states = {}
    for label, each in zip(labelled(runners), runners, strict=False):
        stage.set(ACTIVATION.name, each.name)
        sprite.call(START.proccode)
        states[label] = player.snapshot()
    ends = [round(_SETTINGS.steps * (n / _FRAMES) ** 2) for n in range(_FRAMES + 1)]
    for frame, (start, end) in enumerate(pairwise(ends), 1):  # most happens early on
        lanes: list[Lane] = []
        for label, state in states.items():
            state.restore()
            sprite.call(_TRAIN_FOR.proccode, end - start)
            states[label] = player.snapshot()
            sprite.call(VALIDATE.proccode)
            accuracy = float(stage.get(VALIDATION_ACCURACY.name))
            picture = painter.picture(decision_map(player, ROWS))
            lanes.append(Lane(label, not lanes, picture, accuracy))
        shown = {"race-lanes": part("race.lanes", lanes)}
        request.progress("Training", _WATCHED_SHARE * frame / _FRAMES, shown)
