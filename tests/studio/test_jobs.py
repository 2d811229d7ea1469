"""The page's jobs, without a browser."""

import html
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scratchgen as package
from scratchgen.formula import lookup
from scratchgen.scratch.project import new_project
from scratchgen.studio.jobs import formula_box
from scratchgen.studio.jobs.browser_messages import faults, without_flags
from scratchgen.studio.jobs.class_formulas import read_class_list
from scratchgen.studio.jobs.dispatch import answer
from scratchgen.studio.packing.bundle import LIBRARIES
from scratchgen.support.errors import InputError
from tests.cli import scratchgen
from tests.projects.hand_network import hand_network

SOURCE = Path(package.__file__).parent


@dataclass
class File:
    name: str
    content: bytes
    size = 1

    def read(self):
        return self.content


def ask(job, uploads=None, **fields):
    reply, _ = answer(job, fields, uploads or {}, lambda progress: None)
    return json.loads(reply)


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def pupils(text):
    return {each.name: each.f(2) for each in read_class_list(text, lambda share: None)}


@pytest.mark.parametrize("name", lookup.catalogue_names())
def test_a_picture_gives_the_catalogues_own_activation(name):
    usual = lookup.activation(name)
    assert formula_box.read(usual.formula) == [usual]
    for slider in formula_box.sliders(usual.formula, usual):
        assert float(slider.low) <= usual.parameters[slider.name] <= float(slider.high)
        value = float(slider.value) + float(slider.step)
        moved = formula_box.with_parameter(usual.formula, slider.name, value)
        assert formula_box.read(moved) == [usual.with_settings(**{slider.name: value})]


@pytest.mark.parametrize(
    ("typed", "moved"),
    [
        ("f(x, b=1, a=1/3) = a*x + b  # mine", "f(x, b=1, a=0.25) = a*x + b  # mine"),
        ("g(x, a=1) = a*x\nf(x, a=2) = g(x, a=3)", "g(x, a=1) = a*x\nf(x, a=0.25) = g(x, a=3)"),
        ("def f(x, a=2):\n    return a*x", "def f(x, a=0.25):\n    return a*x"),
        ("f(x, learn a = 2) = a*x", "f(x, learn a = 0.25) = a*x"),
    ],
)
def test_a_slider_changes_one_number(typed, moved):
    assert ask("invent.sketch", formula=typed, slid='{"a": "0.25"}')["values"]["formula"] == moved


def test_a_changed_formula_of_the_catalogue_is_the_visitors_own():
    changed = lookup.activation("remoid").formula.replace("x * k", "x * k * 2")
    assert formula_box.read(changed)[0].f(1) == pytest.approx(1 - 1 / 2.8)


def test_a_range_lets_a_formula_be_built():
    assert "“Limit x”" in words(ask("invent.project", formula="ln(x)")["problem"])
    assert ask("invent.project", formula="ln(x)", low="0.1", high="10")["download"] == "f.sb3"


def test_a_vector_function_has_blocks_but_cannot_race():
    assert "no graph" in ask("invent.sketch", formula="softmax")["parts"]["graph"]
    assert "softmax backward" in ask("invent.blocks", formula="softmax")["parts"]["blocks"]
    assert "whole list" in ask("race.run", formula="softmax")["problem"]


@given(st.lists(st.sampled_from([*"x()*^=,-1. <>&\"'\n", "tanh", "f", "if", "<b>", "日"])))
def test_any_typing_gets_an_answer_in_which_it_stays_text(pieces):
    reply = ask("invent.sketch", formula="".join(pieces))
    assert "<b>" not in "".join([reply.get("problem", ""), *reply.get("parts", {}).values()])
    assert "its own" not in reply.get("problem", "")


def test_a_fault_marks_its_place_after_wide_letters():
    with pytest.raises(InputError) as raised:
        formula_box.read("日本(x) = x + oops")
    (fault,) = faults(str(raised.value))
    assert (fault.before, fault.marked) == ("日本(x) = x + ", "oops")


@pytest.mark.parametrize(
    ("job", "formula", "project", "said"),
    [
        ("invent.blocks", "sqrt(x)", None, "“Limit x”"),
        ("invent.sketch", "banana", None, "Pick one by its picture"),
        ("teach.preview", "softmax", None, "works on a whole list"),
        ("project.swap_in", "relu", new_project(), "“Add the blocks”"),
    ],
)
def test_advice_is_for_the_page_and_not_for_a_terminal(job, formula, project, said):
    files = {"project": File("mine.sb3", project.to_bytes())} if project else {}
    problem = words(ask(job, files, formula=formula, **{"class": formula})["problem"])
    assert said in problem
    assert not re.search("--|scratchgen", problem)


def test_advice_that_the_page_cannot_follow_is_left_out():
    assert without_flags("It is too big. Use fewer --steps. Or wait.") == "It is too big. Or wait."
    assert without_flags("It learnt by heart: use fewer --steps.") == "It learnt by heart."


def test_a_class_list_as_teachers_paste_it():
    pasted = (
        "\ufeffrelu\r\n\r\nAda: 3x\r\n-x\r\nBo Li\ty = x^2\r\n  Cy: leaky_relu(slope=0.2)\r\n"
        "f(x) = x + 1\r\nf(x) = x + 2\r\n_half(x) = x / 2\r\nuser(x) = _half(x) + 5\r\n"
        "user'(x) = 0.5"
    )
    assert pupils(pasted) == {
        "relu": 2, "Ada": 6, "f": -2, "Bo Li": 4, "Cy": 2, "f 2": 3, "f 3": 4, "user": 6,
    }  # fmt: skip


def test_a_class_list_from_a_spreadsheet():
    assert pupils('Name\tYour formula\n"Zoe\u0308"\t"3x"\t\n') == {"Zoë": 6}
    with pytest.raises(InputError, match="Line 1: It has 3 columns"):
        pupils("Ada\t3x\t5")


def test_a_class_list_may_be_a_file_of_formulas():
    path = SOURCE.parent / "examples" / "my_activations.act"
    assert pupils(path.read_text("utf-8")) == {e.name: e.f(2) for e in lookup.activations(path)}


def test_every_faulty_line_of_a_class_list_is_named():
    problem = words(ask("teach.preview", **{"class": "Ada: x +\nrelu\nBo: sqrt(x)"})["problem"])
    assert re.findall(r"Line (\d)", problem) == ["1", "3"]


def test_a_data_file_asks_for_its_list_and_its_column():
    files = {
        "project": File("mine.sb3", hand_network().to_bytes()),
        "data": File("answers.csv", b"a,1\nb,2\n" * 4),
    }
    assert "Choose the list" in ask("project.look", files)["problem"]
    chosen = {"data list": "labels"}
    assert "under “Column”" in ask("project.look", files, **chosen)["problem"]
    done = ask("project.look", files, **chosen, **{"data column": "2"})
    assert "follows the true gradient" in done["parts"]["project-diagnosis"]


def test_the_page_carries_every_library_that_it_could_need():
    project = tomllib.loads((SOURCE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    needed = {re.split("[>=]", each)[0] for each in project["dependencies"] if ";" not in each}
    assert needed - set(LIBRARIES) == {"click", "rich"}


def test_with_no_npm_the_command_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "nodejs.org" in scratchgen("studio", "-o", tmp_path / "s.html", status=1).stderr
    assert list(tmp_path.iterdir()) == []
