"""The scripts that people start: training from the green flag, and more words from a key."""

from scratchgen.compiler.names import Names
from scratchgen.formula.activation import Activation
from scratchgen.networks.gpt.model import BACKWARD, FORWARD, LINE_LOSS, MEASURE
from scratchgen.networks.gpt.optimiser import ADAM, FIRST_WEIGHTS, NEXT_RANDOM, RANDOM, STEP, STEPS
from scratchgen.networks.gpt.table import TOKENS
from scratchgen.networks.gpt.words import READ, SAMPLES, WRITE
from scratchgen.scratch.builder import (
    define,
    if_,
    mathop,
    repeat,
    repeat_until,
    signature,
    when_flag_clicked,
)
from scratchgen.scratch.tree import List, Script, Variable, block, stack

LOSS, VALIDATION_LOSS = Variable("loss"), Variable("validation loss")
LINES_TO_SCORE = Variable("lines to score")
TRAINING_LINES, HELD_OUT_LINES = List("training lines"), List("held-out lines")

START, TRAIN = signature("start afresh"), signature("train on one line")
# It refreshes the screen between lines, which keeps the editor responsive.
VALIDATE = signature("score the held-out lines", warp=False)
CLEAR_GRAPH, PLOT = signature("clear the graph"), signature("plot the loss")

_AVERAGED_STEPS = 50
_SAMPLES_IN_TRAINING, _SAMPLES_AT_ONCE = 20, 10
_AVERAGED = Variable("steps averaged")
_HELD_LOSS, _HELD_TOKENS = Variable("held-out loss"), Variable("held-out tokens")


def scripts(activation: Activation, credit: str) -> list[Script]:
    switch = Names(activation.name).training
    random_on, random_off = ([switch.set(on)] if activation.draws else [] for on in (1, 0))
    sample_is_due = (STEP % mathop("ceiling", STEPS / _SAMPLES_IN_TRAINING)).equals(0)
    write_some = repeat(_SAMPLES_AT_ONCE, WRITE())
    chosen_line = TRAINING_LINES.item(mathop("ceiling", RANDOM * TRAINING_LINES.length()))
    return [
        when_flag_clicked(
            START(),
            repeat_until(~(STEP < STEPS), TRAIN(), PLOT(), if_(sample_is_due, WRITE())),
            VALIDATE(),
            write_some,
            comment="A small transformer, made by scratchgen. It learns to guess the next letter "
            "of a line, and then writes lines of its own. Read downwards: each block is defined "
            f"further down, in more detail. {credit}".strip(),
        ),
        Script(
            block("event_whenkeypressed", "space"),
            stack(if_(VALIDATION_LOSS > 0, write_some)),
            "Once training has ended, this writes more. It works in a saved project too.",
        ),
        define(
            TRAIN,
            STEP.change(1),
            NEXT_RANDOM(),
            READ(chosen_line),
            random_on,
            FORWARD(),
            random_off,
            MEASURE(),
            BACKWARD(),
            ADAM(),
            if_(_AVERAGED < _AVERAGED_STEPS, _AVERAGED.change(1)),
            LOSS.change((LINE_LOSS - LOSS) / _AVERAGED),
            comment="Some lines are much harder than others, so 'loss' is a running average of "
            f"about the last {_AVERAGED_STEPS}.",
        ),
        define(
            START,
            (each.set(0) for each in (STEP, LOSS, _AVERAGED)),
            VALIDATION_LOSS.set(""),
            block("data_hidevariable", LINES_TO_SCORE),
            SAMPLES.clear(),
            FIRST_WEIGHTS(),
            CLEAR_GRAPH(),
        ),
        _validation(),
    ]


def _validation() -> Script:
    return define(
        VALIDATE,
        (each.set(0) for each in (_HELD_LOSS, _HELD_TOKENS)),
        LINES_TO_SCORE.set(HELD_OUT_LINES.length()),
        block("data_showvariable", LINES_TO_SCORE),
        repeat(
            HELD_OUT_LINES.length(),
            READ(HELD_OUT_LINES.item(LINES_TO_SCORE)),
            FORWARD(),
            MEASURE(),
            _HELD_LOSS.change(LINE_LOSS * TOKENS.length()),
            _HELD_TOKENS.change(TOKENS.length()),
            LINES_TO_SCORE.change(-1),
        ),
        block("data_hidevariable", LINES_TO_SCORE),
        VALIDATION_LOSS.set(_HELD_LOSS / _HELD_TOKENS),
        comment="The model never trains on these lines, so it cannot pass by remembering them.",
    )
