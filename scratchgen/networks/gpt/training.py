"""The scripts that people start: the green flag, the buttons and the space bar."""

from scratchgen.networks import progress
from scratchgen.networks.buttons import Button, take_over
from scratchgen.networks.gpt.current_line import TOKENS
from scratchgen.networks.gpt.model import BACKWARD, FORWARD, LINE_LOSS, MEASURE
from scratchgen.networks.gpt.tokens_and_sampling import (
    ASK,
    READ,
    SAMPLES,
    WORD_START,
    WRITE,
    WRITE_FROM,
)
from scratchgen.networks.layers import Formula, drawing
from scratchgen.networks.optimiser import ADAM, FIRST_WEIGHTS, NEXT_RANDOM, RANDOM
from scratchgen.networks.progress import DRAW_CURVE, STEP, STEPS, VALIDATION_LOSS
from scratchgen.scratch.builder import (
    define,
    if_,
    mathop,
    repeat,
    repeat_until,
    signature,
    when_flag_clicked,
    when_received,
)
from scratchgen.scratch.tree import List, Script, Variable, block, stack

LINES_TO_SCORE = Variable("lines to score")
TRAINING_LINES, HELD_OUT_LINES = List("training lines"), List("held-out lines")

START, TRAIN = signature("start afresh"), signature("train on one line")
# These refresh the screen between lines, which keeps the editor responsive.
VALIDATE = signature("score the held-out lines", warp=False)
_FINISH = signature("finish the training", warp=False)

TRAIN_AGAIN = Button("train again", 12, 306, 146)
START_A_WORD = Button("start a word", 168, 306, 148)
WRITE_WORDS = Button("write words", 325, 306, 150, is_main=True)

_SAMPLES_IN_TRAINING, _SAMPLES_AT_ONCE = 20, 10
_HELD_LOSS, _HELD_TOKENS = Variable("held-out loss"), Variable("held-out tokens")


def scripts(activation: Formula, credit: str) -> list[Script]:
    random_on, random_off = drawing([activation], on=True), drawing([activation], on=False)
    sample_is_due = (STEP % mathop("ceiling", STEPS / _SAMPLES_IN_TRAINING)).equals(0)
    write_some = repeat(_SAMPLES_AT_ONCE, WRITE())
    ready = stack(take_over(), random_off, if_(STEP < 1, START()))
    chosen_line = TRAINING_LINES.item(mathop("ceiling", RANDOM * TRAINING_LINES.length()))
    return [
        when_flag_clicked(
            _FINISH(),
            write_some,
            comment="A small transformer, made by scratchgen. It learns to guess the next letter "
            "of a line, and then writes lines of its own. Read downwards: each block is defined "
            f"further down, in more detail. {credit}".strip(),
        ),
        define(
            _FINISH,
            if_(STEP < 1, START()),
            DRAW_CURVE(),
            if_(STEP < STEPS, VALIDATION_LOSS.set("")),
            repeat_until(
                ~(STEP < STEPS),
                TRAIN(),
                if_(progress.has_new_point(), DRAW_CURVE()),
                if_(sample_is_due, WRITE()),
            ),
            random_off,
            if_(VALIDATION_LOSS.equals(""), VALIDATE()),
            comment="It goes on from where it was stopped, and keeps what it has learnt. To train "
            "for longer, make 'steps' larger.",
        ),
        when_received(TRAIN_AGAIN.name, take_over(), START(), _FINISH(), write_some),
        when_received(WRITE_WORDS.name, ready, write_some, _FINISH()),
        Script(block("event_whenkeypressed", "space"), stack(ready, write_some, _FINISH())),
        when_received(
            START_A_WORD.name,
            ready,
            ASK(),
            repeat(_SAMPLES_AT_ONCE, WRITE_FROM(WORD_START)),
            _FINISH(),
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
            progress.record(LINE_LOSS),
            comment="Some lines are much harder than others, so 'loss' is a running average of "
            f"about the last {progress.AVERAGED_STEPS}.",
        ),
        define(
            START,
            progress.start(),
            block("data_hidevariable", LINES_TO_SCORE),
            SAMPLES.clear(),
            FIRST_WEIGHTS(),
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
