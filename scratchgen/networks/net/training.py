"""The scripts that people start: the green flag and the buttons."""

from scratchgen.networks import optimiser, progress
from scratchgen.networks.buttons import take_over
from scratchgen.networks.layers import MEAN_LOSS, drawing
from scratchgen.networks.net import predictions
from scratchgen.networks.net.examples import Examples
from scratchgen.networks.net.model import BACKWARD, FORWARD, INPUTS, TARGETS, Model
from scratchgen.networks.net.pen_charts import PAINT, SKETCH
from scratchgen.networks.net.settings import BATCH
from scratchgen.networks.net.stage import (
    ACTIVATION_NUMBER,
    ACTIVATIONS,
    CLASSIFY,
    NEW_RUN,
    SAY_CLASS,
    TRAIN_AGAIN,
)
from scratchgen.networks.progress import DRAW_CURVE, STEP, STEPS, VALIDATION_LOSS
from scratchgen.scratch.builder import (
    broadcast,
    define,
    if_,
    if_else,
    join,
    mathop,
    repeat,
    repeat_until,
    say,
    signature,
    when_flag_clicked,
    when_received,
)
from scratchgen.scratch.tree import Script, Variable, block

OPTIMISER, WEIGHT_SCALE = Variable("optimiser"), Variable("weight scale")
PAINTING = Variable("painting")

START, TRAIN = signature("start afresh"), signature("train on one batch")
_FINISH = signature("finish the training", warp=False)
_SKETCH_ALL = signature("show the progress")

_STEPS_A_SKETCH = 50


def scripts(model: Model, examples: Examples) -> list[Script]:
    is_painting = PAINTING.equals(1)
    unscored = [VALIDATION_LOSS.set(""), predictions.VALIDATION_ACCURACY.set("")]
    chosen = len(examples.held_out) + mathop("ceiling", optimiser.RANDOM * len(examples.training))
    return [
        when_flag_clicked(
            _FINISH(),
            comment="A neural network, made by scratchgen. It learns to sort examples into "
            "classes. Read downwards: each block is defined further down, in more detail.",
        ),
        when_received(TRAIN_AGAIN, take_over(), START(), _FINISH()),
        define(
            _FINISH,
            if_(
                ACTIVATION_NUMBER.equals(0),
                say(join("'activation' must be one of: ", ACTIVATIONS)),
                block("control_stop", "all"),
            ),
            if_(STEP < 1, START()),
            drawing(model.functions, on=False),
            if_(STEP < STEPS, unscored),
            if_(is_painting, _SKETCH_ALL()),
            repeat_until(
                ~(STEP < STEPS),
                TRAIN(),
                if_(is_painting & (STEP % _STEPS_A_SKETCH).equals(0), _SKETCH_ALL()),
            ),
            if_(is_painting, _SKETCH_ALL()),
            predictions.VALIDATE(),
            if_(is_painting, PAINT()),
            comment="It goes on from where it was stopped, and keeps what it has learnt. To train "
            "for longer, make 'steps' larger.",
        ),
        define(
            TRAIN,
            STEP.change(1),
            INPUTS.clear(),
            TARGETS.clear(),
            repeat(BATCH, optimiser.NEXT_RANDOM(), predictions.LOAD(chosen)),
            drawing(model.functions, on=True),
            FORWARD(),
            drawing(model.functions, on=False),
            model.loss.forward(),
            BACKWARD(),
            if_else(OPTIMISER.equals("sgd"), optimiser.DESCENT(), optimiser.ADAM()),
            progress.record(MEAN_LOSS),
            comment=f"Learns from {BATCH} examples, picked at random. The loss is how surprised "
            "the network is by their true classes, and 'loss' is its average over about the "
            f"last {progress.AVERAGED_STEPS} steps.",
        ),
        define(
            START,
            NEW_RUN(),
            progress.start(),
            predictions.VALIDATION_ACCURACY.set(""),
            optimiser.FIRST_WEIGHTS(),
        ),
        define(_SKETCH_ALL, DRAW_CURVE(), SKETCH()),
    ]


def classify_button(examples: Examples) -> list[Script]:
    return [
        when_received(
            CLASSIFY,
            predictions.ASK(),
            take_over(),
            if_(STEP < 1, _FINISH()),
            predictions.CLASSIFY_LIST(),
            broadcast(SAY_CLASS),
            _FINISH(),
        ),
        predictions.asking_script(examples),
    ]
