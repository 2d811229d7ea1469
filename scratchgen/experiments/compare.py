"""`compare`: train with each activation and seed, in the transformer or in the user's project."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from scratchgen.compiler.names import Names
from scratchgen.edit.swap import swapped
from scratchgen.experiments import report
from scratchgen.experiments.contenders import contenders
from scratchgen.experiments.ranking import Comparison, Contender
from scratchgen.experiments.trials import Measure, Outcome, Trial
from scratchgen.experiments.workers import run_trials
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Specs
from scratchgen.networks.gpt.project import DEFAULTS, transformer
from scratchgen.networks.gpt.settings import SEED_LIMIT, GptSettings, require_whole
from scratchgen.networks.gpt.training_text import load_text
from scratchgen.networks.progress import LOSS, SEED, VALIDATION_LOSS
from scratchgen.runtime import RunOptions
from scratchgen.scratch.sb3.archive import as_archive
from scratchgen.support.errors import InputError, RunError
from scratchgen.support.files import FileName, OutputFile
from scratchgen.support.phrases import counted, listing

Progress: TypeAlias = Callable[[int, int], None]  # runs ended, and runs in all

SEEDS = 5
_MOST_SEEDS = 1000


def compare(
    specs: Specs = (),
    *,
    text: FileName | None = None,
    settings: GptSettings = DEFAULTS,
    seeds: int = SEEDS,
    first_seed: int = 0,
    timeout: float | None = None,
    out: FileName | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Train the transformer with each activation, and score it on held-out lines.

    Ctrl-C gives the runs that have ended. `out` is an HTML report.
    """
    session = _Session.checked(seeds, first_seed, out, force, workers, progress)
    lines, chosen = load_text(text), contenders(specs)
    made = {each: transformer(activation, lines, settings) for each, activation in chosen.items()}
    subject = (
        f"A transformer of width {settings.width}, with {counted(settings.heads, 'head')} and "
        f"{counted(settings.layers, 'layer')}, trained for {counted(settings.steps, 'step')} on "
        f"{lines.name} at a learning rate of {settings.first_rate:.3g}. The score is its loss on "
        f"{counted(len(lines.held_out), 'held-out line')}, in nats a character: lower is better."
    )
    notes = [*lines.notes, *filter(None, [lines.credit])]
    measure = Measure(VALIDATION_LOSS.name, LOSS.name)
    return session.run(
        Comparison(subject, measure, True, list(chosen), session.seeds, (), notes),
        {each: built.archive.to_bytes() for each, built in made.items()},
        lambda seed: RunOptions(variables={SEED.name: seed}, timeout=timeout),
    )


def compare_project(
    project: FileName,
    watch: str,
    specs: Specs = (),
    *,
    higher: bool = False,
    options: RunOptions | None = None,
    blocks: Sequence[str] = (),
    backward: Sequence[str] = (),
    forward_only: bool = False,
    seeds: int = SEEDS,
    first_seed: int = 0,
    out: FileName | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """As `compare`, with each activation swapped into a project. `watch` holds the score."""
    session = _Session.checked(seeds, first_seed, out, force, workers, progress)
    archive, chosen = as_archive(project), contenders(specs)
    swaps = {
        each: swapped(
            archive, activation, blocks=blocks, backward=backward, forward_only=forward_only
        )
        for each, activation in chosen.items()
    }
    changes = next(iter(swaps.values())).changes
    replaced = listing([f"'{each.block}'" for each in changes if each.role != "caller"])
    subject = (
        f"{Path(project).name}, with each activation swapped into {replaced}. The score is the "
        f"last value of '{watch}': {'higher' if higher else 'lower'} is better. It is the "
        "project's own measure, not a held-out one."
    )
    notes = [_random_note(activation) for activation in chosen.values() if activation.draws]
    measure = Measure(watch, watch, higher)
    return session.run(
        Comparison(subject, measure, False, list(chosen), session.seeds, (), notes),
        {each: swap.archive.to_bytes() for each, swap in swaps.items()},
        lambda _: options or RunOptions(),
    )


def _random_note(activation: Activation) -> str:
    return (
        f"{activation.label} uses its mean, and draws nothing, unless the project sets "
        f"'{Names(activation.name).training.name}' to 1."
    )


@dataclass(frozen=True)
class _Session:
    seeds: range
    output: OutputFile | None
    workers: int | None
    progress: Progress

    @classmethod
    def checked(
        cls,
        seeds: int,
        first_seed: int,
        out: FileName | None,
        force: bool,
        workers: int | None,
        progress: Progress | None,
    ) -> "_Session":
        require_whole("--seeds", seeds, 1, _MOST_SEEDS)
        require_whole("--seed", first_seed, 0, SEED_LIMIT - seeds + 1)
        if workers is not None:
            require_whole("--workers", workers, 1, 1000)
        output = None
        if out is not None:
            output = OutputFile(out, [".html", ".htm"], force=force, recipe=["compare"])
        chosen = range(first_seed, first_seed + seeds)
        return cls(chosen, output, workers, progress or (lambda done, total: None))

    def run(
        self,
        plan: Comparison,
        projects: Mapping[Contender, bytes],
        options: Callable[[int], RunOptions],
    ) -> Comparison:
        # Seed by seed, so that a comparison that is cut short still has whole pairs.
        trials = [
            Trial(contender.label, seed, project, options(seed), plan.measure)
            for seed in self.seeds
            for contender, project in projects.items()
        ]
        ended: dict[tuple[str, int], Outcome] = {}
        stopped = ""

        def keep(outcome: Outcome) -> None:
            ended[outcome.activation, outcome.seed] = outcome
            self.progress(len(ended), len(trials))

        try:
            self.progress(0, len(trials))
            run_trials(trials, self.workers, keep)
        except KeyboardInterrupt:
            stopped = "The comparison was interrupted."
        except RunError as error:
            if not ended:
                raise
            stopped = str(error)
        runs = [ended[key] for trial in trials if (key := (trial.activation, trial.seed)) in ended]
        notes = dict.fromkeys([*plan.notes, *(note for run in runs for note in run.notes)])
        comparison = replace(plan, runs=runs, notes=list(notes), stopped=stopped)
        if self.output and runs:  # an earlier report is worth more than an empty one
            try:
                self.output.write(report.as_html(comparison).encode())
            except InputError as error:  # such as a full disk, which must not cost the runs too
                return replace(comparison, unwritten=str(error))
        return comparison
