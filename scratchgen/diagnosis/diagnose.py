"""Whether a project's network learns rightly, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from scratchgen.diagnosis.no_updates import untrained_network
from scratchgen.diagnosis.problems import Problem, named, spots
from scratchgen.diagnosis.script_costs import Share, find_shares
from scratchgen.diagnosis.stalls import find_stalls
from scratchgen.diagnosis.training import Training, WeightsVerdict, listed, watch_training
from scratchgen.diagnosis.update_check import Judge
from scratchgen.diagnosis.update_mistakes import find_slips
from scratchgen.runtime import Console, RunOptions
from scratchgen.runtime.backends.tape import Tape
from scratchgen.runtime.recording import TURN_LIMIT
from scratchgen.scratch.sb3.archive import Project
from scratchgen.support.phrases import counted
from scratchgen.support.python_limits import collector_paused


@dataclass(frozen=True)
class Diagnosis:
    steps: int = 0  # how many were recorded
    loss: str | None = None
    weights: list[WeightsVerdict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on what was tested, and how
    shares: list[Share] = field(default_factory=list)

    @property
    def findings(self) -> list[str]:
        return [each.text for each in self.problems]

    @property
    def has_fault(self) -> bool:
        """Whether a weight is updated wrongly or never."""
        return any(each.is_faulty for each in self.weights)

    @property
    def headline(self) -> str:
        verdicts = {each.verdict for each in self.weights}
        if self.has_fault:
            return "Some weights are not learning rightly."
        if "right" not in verdicts:
            return "No update could be tested."
        every = "Every update that could be tested" if len(verdicts) > 1 else "Every update"
        but = ", but see below" if self.problems else ""
        return f"{every} follows the true gradient{but}."

    @property
    def summary(self) -> str:
        count = counted(sum(each.count for each in self.weights), "weight")
        loss = f"The loss is '{self.loss}'." if self.loss else "No loss is computed."
        return f"Watched {counted(self.steps, 'step')} of training, with {count}. {loss}"

    def as_json(self) -> dict[str, object]:
        keys = ("sprite", "name", "count", "verdict")
        weights = [{key: getattr(each, key) for key in keys} for each in self.weights]
        return {"loss": self.loss, "weights": weights, "findings": self.findings}


@collector_paused()
def diagnose(
    project: Project,
    options: RunOptions | None = None,
    *,
    loss: str | None = None,
    console: Console | None = None,
) -> Diagnosis:
    """Watch a few steps of training. `options` says how to start it; `loss` settles a doubt.

    Raises RunError if the project cannot be run as far as the end of one step.
    """
    training = watch_training(project, options, loss, console=console)
    tape, judge, judgement = training.tape, training.judge, training.judgement
    if not (judge and judgement):
        if tape.error:
            raise tape.error
        return _without_training(tape, loss)
    problems = [*find_slips(training, judge, judgement), *_other_loss(training, judge)]
    problems += find_stalls(tape, judge.flow)
    return Diagnosis(
        len(training.steps),
        training.loss.name if training.loss else None,
        training.weights,
        problems,
        list(_notes(training, judge)),
        find_shares(tape, training.steps),
    )


_NO_TRAINING = Problem(
    "no training",
    "No training was seen: no stored number was replaced by itself plus a change that was worked "
    "out from it.",
    "If the project does train, start it the way that a person would, and give it its data. If it "
    "has finished training, set its counter of steps back. One that learns by trying small "
    "changes has no backward pass to test.",
)


def _without_training(tape: Tape, loss: str | None) -> Diagnosis:
    if not (network := untrained_network(tape, loss)):
        limit = (
            f" It was still running after {TURN_LIMIT:,} turns of its loops, or half an hour of "
            "its own time, which is as long as it can be watched."
        ) * (tape.ending == "endless")
        return Diagnosis(problems=[replace(_NO_TRAINING, summary=_NO_TRAINING.summary + limit)])
    place, uses = network
    weights = listed(tape, {each.cell for each in uses}, lambda _: "not updated")
    problem = Problem(
        "never updated",
        f"The network measures '{place.name}', but nothing that runs ever updates its weights in "
        f"{named(each.place for each in weights)}.",
        "Add a backward pass and updates, or call the custom blocks that have them.",
        spots(next(iter(uses.values()))),
        tuple(each.name for each in weights),
    )
    return Diagnosis(0, place.name, weights, [problem])


def _other_loss(training: Training, judge: Judge) -> Iterator[Problem]:
    step = training.steps[-1]
    # With one output, both losses pull every weight the same way.
    outputs = {each.terms[0].weight.cell for each in step.neurons if each.is_last}
    if training.loss and judge.followed and len(outputs) > 1:
        name, followed = training.loss.name, judge.followed
        slope = (
            " That is what the squared error's gradient becomes without the slope of the outputs."
            if followed == "cross-entropy"
            else ""
        )
        yield Problem(
            "other loss",
            f"The updates follow the {followed} of the outputs, which is not what '{name}' "
            f"measures.{slope}",
            f"If that is meant, all is well, but '{name}' may rise while the network improves.",
            spots(*step.losses[-1:]),
        )


def _notes(training: Training, judge: Judge) -> Iterator[str]:
    if training.loss is None and judge.followed:
        yield f"The last layer's updates are those of the {judge.followed}, so that was the test."
    elif training.loss is None:
        yield (
            "With no loss to go by, the last layer's own updates were taken on trust, and the "
            "others were tested against them."
        )
    if any(each.verdict == "not tested" for each in training.weights):
        yield "Weights that are not tested had no usable gradient in these steps."
    if len(training.steps) == 1:
        yield "One step cannot show every slip, so let it train for longer if you can."
    if training.tape.error:
        yield f"The run stopped early. {training.tape.error}"
