"""The editor's harness sees what is drawn, and notices what is not."""

import pytest

from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project, new_sprite_file
from scratchgen.scratch.tree import Variable, block
from tests.judges.browser import open_tab

total = Variable("total")
add = b.signature("add %s", "n")
ADDER = Sprite(
    "Adder",
    [
        b.define(add, b.if_(total < 99, total.change(b.argument("n"))), comment="Adds n."),
        b.when_flag_clicked(add(1)),
        b.Script(block("event_whenkeypressed", "space"), (add(10),)),
    ],
)


@pytest.mark.parametrize("name", ["monitors.sb3", "top-level-reporters.sb3"])
def test_saved_projects_are_drawn_whole(editor, corpus, name):
    assert editor.faults(corpus / "projects" / name) == []


def test_blocks_that_are_not_drawn_are_faults(editor):
    round_in_pointed_slot = b.when_flag_clicked(b.if_(total + 1, b.say("hi")))
    faults = editor.faults(new_project(Sprite("Bad", [round_in_pointed_slot])).to_bytes())
    assert any(fault.startswith("Bad:") for fault in faults)


def test_boxes_are_in_project_units_and_overlaps_are_found(editor, corpus):
    editor.open(corpus / "projects/comments.sb3")
    (loose,) = (box for box in editor.boxes() if box.label == "This is a workspace comment.")
    assert (loose.x, loose.y, loose.width, loose.height) == pytest.approx(
        (820, 244, 226, 442), abs=1
    )
    pairs = {frozenset(box.label[0] for box in pair) for pair in editor.overlaps()}
    assert frozenset("34") in pairs
    assert frozenset("45") not in pairs


def test_an_uploaded_sprite_is_drawn_and_runs(editor):
    assert editor.faults(new_sprite_file(ADDER).to_bytes()) == []
    assert editor.drawn_blocks()["procedures_call"] == 2
    editor.set("total", 5)
    editor.green_flag()
    assert editor.get("total") == 6
    editor.press("Space")
    assert editor.get("total") == 16
    assert editor.screenshot_scripts(None, "add").startswith(b"\x89PNG")
    assert editor.screenshot_stage().startswith(b"\x89PNG")


def test_a_tab_reports_errors_and_makes_no_request(browser):
    with open_tab(browser) as tab:
        tab.page.set_content(
            '<img src="http://127.0.0.1/a.png"><script>console.error("oh")</script>'
        )
    assert (tab.aborted, tab.errors) == (["http://127.0.0.1/a.png"], ["oh"])
