"""Small learners that are right, each laid out in a way that a layered network seldom is."""

from scratchgen.scratch import builder as b
from scratchgen.scratch.builder import if_, if_else, mathop, repeat
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Script, Variable, block, stack
from tests.projects.styled_network import each, i, j

y, error, loss, n, t, bias = map(Variable, ("y", "error", "loss", "n", "t", "bias"))
w, x, new, data, targets = map(List, ("w", "x", "new", "data", "targets"))
LISTS = {
    "w": ["0.3", "-0.2", "0.5"],
    "data": [0.9, 0.1, -0.4, 0.2, 0.8, 0.5, -0.7, 0.3, 0.6, 0.4, -0.6, 0.1],
    "targets": [1, 0, 1, 0],
}
READ = n.set(n % 4 + 1), x.clear(), each(3, x.add(data.item((n - 1) * 3 + i)))
SUM = y.set(bias), each(3, y.change(w.item(i) * x.item(i)))
ERROR = error.set(y - targets.item(n))
LOSS = loss.set(error * error)
NEW = w.item(i) - 0.1 * error * x.item(i)
BIAS = bias.change(-0.1 * error)
UPDATE = each(3, w.replace(i, NEW)), BIAS


def learner(*step, steps=12, scripts=(), hat=b.when_flag_clicked, **lists):
    train = hat(repeat(steps, step))
    return new_project(Sprite("Net", [train, *scripts], {"bias": 0.1}, LISTS | lists))


def one_weight():
    slope = Variable("slope")
    miss = error.set(slope * data.item(n) - 2 * data.item(n))
    return learner(n.change(1), miss, LOSS, slope.change(-0.1 * error * data.item(n)))


def perceptron():
    decide = if_else(y > 0, t.set(1), t.set(0)), error.set(t - targets.item(n))
    return learner(READ, SUM, decide, UPDATE)


def rebuilt_list():
    copy = new.clear(), each(3, new.add(NEW)), w.clear(), each(3, w.add(new.item(i)))
    return learner(READ, SUM, ERROR, LOSS, copy, BIAS)


def deleted_and_inserted():
    swap = t.set(NEW), w.delete(i), block("data_insertatlist", t, i, w)
    return learner(READ, SUM, ERROR, LOSS, each(3, swap), BIAS)


def loss_after_the_update():
    return learner(READ, SUM, ERROR, UPDATE, LOSS)


def loss_measured_again():
    return learner(READ, SUM, ERROR, UPDATE, SUM, ERROR, LOSS)


def running_mean_of_sizes():
    return learner(READ, SUM, ERROR, loss.set(0.9 * loss + 0.1 * mathop("abs", error)), UPDATE)


def decay_in_the_loss():
    penalty = each(3, loss.change(0.5 * w.item(i) * w.item(i)))
    update = each(3, w.replace(i, NEW - 0.05 * w.item(i)))
    return learner(READ, SUM, ERROR, LOSS, penalty, update, BIAS)


def decay_as_a_block_of_its_own():
    return learner(READ, SUM, ERROR, LOSS, each(3, w.replace(i, w.item(i) * 0.99)), UPDATE)


def only_large_errors():
    return learner(READ, SUM, ERROR, LOSS, if_(mathop("abs", error) > 0.4, UPDATE))


def rmsprop():
    squares = List("squares")
    update = each(
        3,
        t.set(error * x.item(i)),
        squares.replace(i, 0.9 * squares.item(i) + 0.1 * t * t),
        w.replace(i, w.item(i) - t * (0.01 / mathop("sqrt", squares.item(i) + 1e-8))),
    )
    return learner(READ, SUM, ERROR, LOSS, update, BIAS, squares=[0, 0, 0])


def convolution():
    h = List("h")
    window = t.set(0), each(3, t.change(w.item(i) * data.item(n + j + i)))
    forward = h.clear(), each(4, window, h.add(t), index=j), y.set(bias)
    pool = each(4, if_(h.item(j) > 0, y.change(h.item(j))), index=j)
    update = each(3, w.replace(i, w.item(i) - 0.05 * error * data.item(n + j + i)))
    backward = each(4, if_(h.item(j) > 0, update), index=j)
    return learner(n.set(n % 4 + 1), forward, pool, ERROR, LOSS, backward, BIAS)


def clones_as_weights():
    own, number = Variable("own"), Variable("number")
    is_clone = number > 0
    make = repeat(3, number.change(1), block("control_create_clone_of", "_myself_")), number.set(0)
    step = READ, y.set(bias), b.broadcast("sum", wait=True), ERROR, LOSS
    scripts = [
        b.when_flag_clicked(make, repeat(12, step, b.broadcast("learn", wait=True), BIAS)),
        Script(block("control_start_as_clone"), stack(own.set(b.random_fraction()))),
        b.when_received("sum", if_(is_clone, y.change(own * x.item(number)))),
        b.when_received("learn", if_(is_clone, own.change(-0.1 * error * x.item(number)))),
    ]
    shared = dict.fromkeys(("y", "error", "loss", "n", "bias"), 0)
    stage = Sprite("Stage", [], shared, LISTS | {"x": []})
    return new_project(Sprite("Net", scripts, {"own": 0, "number": 0}), stage=stage)


def beside_an_animation():
    place, speed = Variable("place"), Variable("speed")
    spring = speed.change((100 - place) * 0.1), speed.set(speed * 0.9), place.change(speed)
    ball = b.when_flag_clicked(speed.set(b.random_fraction()), b.forever(spring))
    return learner(READ, SUM, ERROR, LOSS, UPDATE, scripts=[ball], steps=40)


RIGHT = [
    one_weight, perceptron, rebuilt_list, deleted_and_inserted, loss_after_the_update,
    loss_measured_again, running_mean_of_sizes, decay_in_the_loss, decay_as_a_block_of_its_own,
    only_large_errors, rmsprop, convolution, clones_as_weights, beside_an_animation,
]  # fmt: skip
