"""Seeded random block programs that always end, for comparing two players."""

import math
import random

from scratchgen.scratch import builder as b
from scratchgen.scratch.project import BLANK, Costume, Sprite, new_project
from scratchgen.scratch.tree import List, Variable, block

AWKWARD = [
    *["", " ", "\t", "0x1F", "0b11", "-0x10", "1e3", "1E-7", "1_0", " 1 ", "1.", ".5", "+2", "007"],
    *["-0", "0", "1", "2", "3", "-1", "0.0", "1.0", "2.5", "-2.5", "0.49999999999999994", "1e21"],
    *["NaN", "Infinity", "-Infinity", "infinity", "inf", "true", "false", "TRUE", "1" * 40],
    *[
        "a",
        "A",
        "b",
        "Apple",
        "aPPle",
        "é",
        "É",
        "İ",
        "😀",
        "a😀b",
        "\uff5e",
        "٣",
        "last",
        "all",
        ",",
    ],
    *[
        0,
        1,
        2,
        3,
        4,
        -1,
        -3,
        0.5,
        1e-7,
        1e21,
        1e308,
        5e-324,
        -1e-200,
        -1e-120,
        -1e190,
        1e200,
        2**24,
        2**53,
        90,
        270,
        123456789,
    ],
]
SMALL = [0, 1, 1, 2, 3, "0", "1", "2", -1]
EXACT_FUNCTIONS = ["abs", "floor", "ceiling", "sqrt"]
OTHER_FUNCTIONS = ["sin", "cos", "tan", "asin", "acos", "atan", "ln", "log", "e ^", "10 ^"]
ARITHMETIC = ["operator_add", "operator_subtract", "operator_multiply"]

VARIABLES = [Variable(name) for name in "pqrs"]
INDEXES = [Variable(name) for name in "ijk"]
LISTS = [List(name) for name in "AB"]
LOG, ROUGH = List("log"), List("rough")  # `rough` may differ in the last place


class Calculations:
    """Operators, variables, lists, loops and custom blocks, over awkward values."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.pick = self.draw.choice
        self.callable = []
        self.arguments = []

    def project(self):
        scripts = []
        for number in range(3):
            self.arguments = [b.argument("x"), b.argument("y")]
            custom = b.signature(f"f{number} %s %s", "x", "y", warp=self.draw.random() < 0.7)
            scripts.append(b.define(custom, self.statements(2, 5)))
            self.callable.append(custom)
        self.arguments = []
        calls = [custom(self.index(1), self.value(1)) for custom in self.callable]
        scripts.append(b.when_flag_clicked(self.statements(2, 12), calls))
        variables = {each.name: self.pick(AWKWARD) for each in VARIABLES}
        variables |= {each.name: self.pick(SMALL) for each in INDEXES}
        lists = {each.name: self.draw.sample(AWKWARD, 3) + [1.5, -2, 3] * 3 for each in LISTS}
        return new_project(Sprite("Cat", scripts, variables, {"log": [], "rough": [], **lists}))

    def choose(self, *makers):
        return self.pick(makers)()

    def statements(self, depth, most):
        return [self.statement(depth) for _ in range(self.draw.randint(1, most))]

    def statement(self, depth):
        items, variable, index = self.pick(LISTS), self.pick(VARIABLES), self.pick(INDEXES)
        if depth and self.draw.random() < 0.3:
            body, test = self.statements(depth - 1, 3), self.test(2)
            return self.choose(
                lambda: b.if_(test, body),
                lambda: (
                    b.if_(test, body, block("control_stop", "this script"))
                    if self.arguments
                    else []
                ),
                lambda: b.if_else(test, body, self.statements(depth - 1, 2)),
                lambda: b.repeat(self.pick([*SMALL, 2.5, "a", 5]), body),
                lambda: b.repeat(self.pick([3, 7, 40]), self.sweep()),
                lambda: (items.clear(), b.repeat(self.pick([2, 3]), self.sweep())),
                lambda: block("control_for_each", index, self.pick([*SMALL, 2.5]), body),
            )
        return self.choose(
            lambda: LOG.add(self.value(3)),
            lambda: LOG.add(self.value(2)),
            lambda: LOG.add(self.value(0)),
            lambda: ROUGH.add(b.mathop(self.pick(OTHER_FUNCTIONS), self.value(1))),
            lambda: variable.set(self.value(2)),
            lambda: variable.change(self.value(1)),
            lambda: index.set(self.index(2)),
            lambda: index.change(self.pick(SMALL)),
            lambda: items.add(self.value(1)),
            lambda: items.replace(self.index(1), self.value(1)),
            lambda: items.delete(self.index(1)),
            lambda: block("data_insertatlist", self.value(1), self.index(1), items),
            lambda: self.pick(self.callable)(self.index(1), self.value(1)) if self.callable else [],
        )

    def sweep(self):
        """The body of a loop such as networks have, which the interpreter treats specially."""
        counter, items = self.pick(INDEXES), self.pick(LISTS)

        def place():
            base = self.pick([counter, counter, items.length(), self.pick(INDEXES)])
            return self.pick([base, base + self.pick(SMALL), base - self.pick([*SMALL, *INDEXES])])

        def term(depth):
            if not depth:
                return self.pick([self.pick(LISTS).item(place())] * 6 + [*VARIABLES, counter, 0.5])
            opcode = self.pick([*ARITHMETIC * 2, "operator_divide", "operator_gt"])
            return block(opcode, term(depth - 1), term(self.draw.randrange(depth)))

        body = [
            self.choose(
                lambda: self.pick(VARIABLES).change(term(1)),
                lambda: self.pick(VARIABLES).set(term(self.pick([0, 2]))),
                lambda: items.add(term(self.pick([0, 1, 2]))),
                lambda: items.replace(place(), term(2)),
            )
            for _ in range(self.draw.randint(1, 3))
        ]
        body.insert(self.draw.randint(0, len(body)), counter.change(self.pick(SMALL)))
        item = self.pick(LISTS).item(self.pick([items.length(), items.length() + self.pick(SMALL)]))
        adds = [items.add(block(self.pick(ARITHMETIC), item, term(1))), items.add(item)]
        mapping = [self.pick([*adds, b.if_else(item > 0, *adds)])] * self.pick([1, 2, 3])
        return self.pick([body, body, mapping, body + mapping])

    def index(self, depth):
        if self.draw.random() < 0.1:
            return self.value(depth)
        if not depth or self.draw.random() < 0.3:
            return self.pick([*SMALL, *INDEXES * 3, *self.arguments[:1], self.pick(LISTS).length()])
        return block(self.pick(ARITHMETIC), self.index(depth - 1), self.index(depth - 1))

    def value(self, depth):
        if not depth:
            special = [block("operator_divide", top, 0) for top in (0, 1, -1)]
            leaves = [*VARIABLES, *INDEXES, *self.arguments, *special, block("operator_lt", 0, 1)]
            return self.pick(self.pick([AWKWARD, leaves]))
        one, other = (self.value(self.draw.randrange(depth)) for _ in range(2))
        items = self.pick(LISTS)
        return self.choose(
            lambda: block(self.pick(ARITHMETIC), one, other),
            lambda: block(self.pick(ARITHMETIC), one, other),
            lambda: block(self.pick(["operator_divide", "operator_mod"]), one, other),
            lambda: block("operator_mod", one, huge := self.pick([1e200, -1e200])) % huge,
            lambda: b.mathop(self.pick(EXACT_FUNCTIONS), one),
            lambda: block(self.pick(["operator_round", "operator_length"]), one),
            lambda: b.join(one, self.pick(AWKWARD)),
            lambda: b.join(self.pick(AWKWARD), one),
            lambda: block("operator_letter_of", self.index(depth - 1), one),
            lambda: block("operator_letter_of", self.index(0), items),
            lambda: items.item(self.index(depth - 1)),
            lambda: block("data_itemnumoflist", one, items),
            lambda: self.test(depth),
        )

    def test(self, depth):
        one, other = (self.value(self.draw.randrange(depth)) for _ in range(2))
        comparison = block(self.pick(["operator_lt", "operator_gt", "operator_equals"]), one, other)
        return self.choose(
            *[lambda: comparison] * 4,
            lambda: block("operator_contains", one, other),
            lambda: block("data_listcontainsitem", self.pick(LISTS), one),
            lambda: ~self.pick([comparison, *VARIABLES]),
            lambda: block(self.pick(["operator_and", "operator_or"]), comparison, self.test(1)),
        )


class Reporters:
    """TurboWarp's custom reporters, called within inputs, that change what those inputs read.

    Its values are plain numbers: on awkward ones TurboWarp itself differs from Scratch.
    """

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.pick = self.draw.choice
        self.callable = []

    def project(self):
        scripts = []
        for number in range(3):
            self.leaves = [*VARIABLES[:2], b.argument("x"), 1, 2, -3]
            custom = b.signature(f"f{number} %s", "x", warp=self.draw.random() < 0.6)
            leave = self.pick([block("control_stop", "this script"), self.answer()])
            early = b.repeat(2, LOG.add(number), b.if_(self.test(), leave))
            ending = self.pick([self.answer(), self.answer(), []])
            scripts.append(b.define(custom, self.statement(), early, self.statement(), ending))
            self.callable.append(custom)
        self.leaves = [*VARIABLES[:2], 1, 2]
        scripts.append(b.when_flag_clicked([self.statement() for _ in range(6)]))
        return new_project(Sprite("Cat", scripts, {"p": 1, "q": 2}, {"log": [], "A": [1, 2, 3]}))

    def answer(self):
        return block("procedures_return", self.value(1))

    def statement(self):
        variable, items = self.pick(VARIABLES[:2]), LISTS[0]
        turn = Variable(f"turn {len(self.callable)}")
        return self.pick(
            [
                variable.set(self.value(2) % 7),
                variable.change(self.value(1) % 7),
                LOG.add(self.value(2)),
                items.replace(self.value(1) % 3 + 1, self.value(1) % 7),
                b.if_(self.test(), LOG.add(variable)),
                b.repeat(self.value(1) % 3, LOG.add(variable)),
                (turn.set(0), b.repeat_until((turn > 1) | self.test(), turn.change(1))),
            ]
        )

    def value(self, depth):
        if not depth:
            return self.pick(self.leaves) + self.pick(VARIABLES[:2])
        one, other = self.value(depth - 1), self.value(self.draw.randrange(depth))
        calls = [one + custom(other) for custom in self.callable]
        return self.pick([one - other, LISTS[0].item(one % 3 + 1) + other, *calls, *calls[-1:]])

    def test(self):
        one, other = (self.value(1) > self.value(0) for _ in range(2))
        return self.pick([one, one & other, one | other])


class Crowd:
    """Sprites, clones and broadcasts that write to one log, in the order that they run."""

    FUEL = Variable("fuel")  # spent by whatever could otherwise go on for ever

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.pick = self.draw.choice
        self.marks = iter(range(10**6))

    def project(self):
        costumes = [BLANK, Costume("2", BLANK.svg), Costume("Infinity", BLANK.svg)]
        # Nothing visible changes, since only a player with a renderer would end the frame there.
        self.changes = [
            "looks_switchcostumeto",
            "motion_turnright",
            "motion_changexby",
            "motion_sety",
        ]
        sprites = [
            Sprite(name, self.scripts(), {"own": 0}, costumes=costumes, visible=False)
            for name in ("Cat", "Dog")
        ]
        self.changes.remove("looks_switchcostumeto")
        stage = Sprite("Stage", self.scripts(), {"fuel": 0, "shared": 0}, {"log": []})
        return new_project(*sprites, stage=stage)

    def scripts(self):
        self.custom = [b.signature(name, warp=False) for name in ("ping", "pong")]
        hats = [
            b.when_flag_clicked,
            b.when_flag_clicked,
            lambda body: b.when_received("one", body),
            lambda body: b.when_received("two", body),
            lambda body: b.Script(block("control_start_as_clone"), b.stack(body)),
            *[lambda body, each=each: b.define(each, body) for each in self.custom],
        ]
        quick = b.signature("quick")
        self.custom.append(quick)
        hurry = b.define(quick, b.repeat(2, self.mark(), self.fuelled(b.broadcast("two"))))
        return [hurry, *(hat(self.statements(2)) for hat in hats)]

    def mark(self):
        return LOG.add(next(self.marks))

    def fuelled(self, statement):
        return b.if_(self.FUEL < 40, self.FUEL.change(1), statement)

    def statements(self, depth):
        return [(self.statement(depth), self.mark()) for _ in range(self.draw.randint(1, 3))]

    def statement(self, depth):
        if depth and self.draw.random() < 0.4:
            return b.repeat(self.pick([1, 2, 3]), self.statements(depth - 1))
        message, shared = self.pick(["one", "two"]), Variable("shared")
        stop = self.pick(["this script", "other scripts in sprite"] * 3 + ["all"])
        return self.pick(
            [
                self.fuelled(b.broadcast(message)),
                self.fuelled(b.broadcast(message, wait=True)),
                self.fuelled(self.pick(self.custom)()),
                self.fuelled(self.pick(self.custom)()),
                self.fuelled(block("control_create_clone_of", self.pick(["_myself_", "Dog"]))),
                b.if_(self.draw.randrange(40) < self.FUEL, block("control_stop", stop)),
                b.if_(self.FUEL > 20, block("control_delete_this_clone")),
                block("control_wait", 0),
                block("looks_gotofrontback", self.pick(["front", "back"])),
                (shared.change(1), b.if_(shared < 3, block("control_wait_until", shared > 2))),
                (Variable("own").change(1), LOG.add(Variable("own"))),
                self.pose(),
            ]
        )

    def pose(self):
        value = self.pick(AWKWARD)
        change = self.pick(self.changes)
        read = ["costume #", "direction", "x position", "y position", "own", "missing"]
        return (
            block(change, self.pick([b.join(value, ""), block("operator_add", value, 0)])),
            LOG.add(block("sensing_of", self.pick(read), self.pick(["Cat", "Dog", "_stage_"]))),
            LOG.add(block(self.pick(["motion_xposition", "motion_direction"]))),
        )


def exactly(values):
    """In a form that tells 0 from -0, text from numbers, and finds NaN equal to itself."""
    return [repr(value) for value in values]


def nearly_equal(ours, theirs):
    if math.isnan(ours) or math.isnan(theirs):
        return math.isnan(ours) and math.isnan(theirs)
    return math.isclose(ours, theirs, rel_tol=1e-15)
