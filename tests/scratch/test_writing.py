import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchgen import CheckError
from scratchgen.scratch import builder
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.sb3.decode import read_scripts
from scratchgen.scratch.sb3.encode import ScriptWriter, stored
from scratchgen.scratch.sb3.validate import validate
from scratchgen.scratch.tree import List, Variable

DOUBLE = builder.signature("double %s", "n")
SCRIPTS = [
    builder.define(DOUBLE, Variable("r").set(builder.argument("n") * 2), comment="Twice n"),
    builder.when_flag_clicked(
        builder.if_else(Variable("r") > 1, DOUBLE(3), List("seen").add("text")),
        builder.broadcast("done"),
    ),
]


def test_scripts_read_back_as_they_were_written():
    archive = new_project(Sprite("Cat", SCRIPTS))
    validate(archive)
    double, flag = read_scripts(read_archive(archive.to_bytes()).targets[1])
    assert double == SCRIPTS[0]
    assert flag.body[0].inputs == SCRIPTS[1].body[0].inputs
    assert flag.body[1] == SCRIPTS[1].body[1]


def test_new_scripts_take_free_ids_and_space_and_reuse_the_stages_variables():
    archive = new_project(Sprite("Cat", SCRIPTS), stage=Sprite("Stage", variables={"r": 5}))
    cat = archive.targets[1]
    before = json.loads(json.dumps(cat["blocks"]))
    (hat,) = ScriptWriter(archive, cat).add(SCRIPTS[1:])
    validate(archive)
    assert before.items() < cat["blocks"].items()
    assert cat["blocks"][hat]["y"] > max(block.get("y", 0) for block in before.values())
    assert cat["variables"] == {}


@given(st.floats(allow_nan=False))
def test_numbers_survive_json(number):
    back = to_number(json.loads(json.dumps(stored(number), allow_nan=False)))
    assert (back, math.copysign(1, back)) == (number, math.copysign(1, number))


def first(target, opcode):
    return next(block for block in target["blocks"].values() if block["opcode"] == opcode)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda cat: cat["variables"].clear(), "not among the variables"),
        (lambda cat: cat["costumes"].clear(), "minItems"),
        (lambda cat: cat["comments"].clear(), "lost its comment"),
        (lambda cat: first(cat, "control_if_else").update(next="nowhere"), "missing"),
        (lambda cat: first(cat, "operator_gt").update(opcode="operator_add"), "round block"),
        (lambda cat: first(cat, "procedures_call")["mutation"].pop("children"), "children"),
        (lambda cat: first(cat, "procedures_call")["mutation"].update(proccode="?"), "not defined"),
        (
            lambda cat: first(cat, "data_addtolist")["inputs"].update(ITEM=[1, [10, "\a"]]),
            "pattern",
        ),
    ],
)
def test_validation_can_fail(damage, words):
    archive = new_project(Sprite("Cat", SCRIPTS))
    damage(archive.targets[1])
    with pytest.raises(CheckError, match=words):
        validate(archive)
