"""The networks in the official VM, the real editor and TurboWarp."""

import time
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import scratchgen
from scratchgen import GptSettings
from scratchgen.networks.gpt.project import transformer
from scratchgen.networks.gpt.training_text import load_text, split_text
from scratchgen.networks.net.examples import Row, split
from scratchgen.networks.net.project import classifier
from scratchgen.scratch.sb3.archive import WEBSITE_LIMIT, read_archive
from tests.networks.touch import answer, tap

REMOID = scratchgen.activation("remoid")
FEW_NAMES = split_text("\n".join(load_text().training[::50]), "few.txt")
# Scratch compares text as numbers where it can, and counts an emoji as two letters.
AWKWARD = split_text('0 1\n007\n1e1\n1.50\n-0\nInfinity\nÉloïse\n🐱🐶\n👩‍🚀\nΟΔΟΣ\n<b>&"', "t.txt")


def losses(sprite, steps):
    sprite.call("start afresh")
    return [sprite.call("train on one line") or sprite.get("line loss") for _ in range(steps)]


def trained(made):
    player = scratchgen.Player(made.archive)
    player.run()
    return player.stage


@pytest.mark.parametrize("judge", ["vm", "turbowarp"])
def test_the_first_losses_are_the_interpreters(judge, request):
    made = transformer(REMOID, load_text())
    expected = losses(scratchgen.Player(made.archive).target("Transformer"), 30)
    assert len(set(expected)) == 30
    with request.getfixturevalue(judge).load(made.archive.to_bytes()) as project:
        assert losses(project, 30) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("judge", ["vm", "turbowarp"])
def test_awkward_letters_are_read_exactly_and_train(judge, request):
    made = transformer(REMOID, AWKWARD, GptSettings(width=4, heads=2, steps=30))
    with request.getfixturevalue(judge).load(made.archive.to_bytes()) as project:
        stored = project.get_list("training lines") + project.get_list("held-out lines")
        for item, line in zip(stored, AWKWARD.training + AWKWARD.held_out, strict=True):
            project.call("read %s", item)
            tokens = project.get_list("tokens")[1:]
            assert [float(n) for n in tokens] == [AWKWARD.letters.index(c) + 2 for c in line]
        assert project.green_flag().ended == "done"
        expected = trained(made).get("validation loss")
        assert project.get("validation loss") == pytest.approx(expected, abs=1e-9)
        assert set("".join(project.get_list("new words"))) <= set(AWKWARD.letters)


@pytest.mark.parametrize("settings", [GptSettings(), GptSettings(width=48)], ids=["16", "48"])
def test_scratch_saves_a_trained_model_within_the_limit(vm, settings):
    made = transformer(REMOID, load_text(), settings)
    with vm.load(made.archive.to_bytes()) as project:
        losses(project, 3)
        project.call("read %s", max(made.text.training, key=len))
        for block in ("forward pass", "cross-entropy loss", "backward pass"):
            project.call(block)
        saved = len(read_archive(project.save()).document_bytes())
    assert 0.7 * made.trained_size < saved < made.trained_size <= WEBSITE_LIMIT


def test_it_trains_in_the_editor_and_shows_its_work(editor):
    made = transformer(REMOID, FEW_NAMES, GptSettings(width=4, heads=2, layers=2, steps=20))
    assert editor.faults(made.archive.to_bytes()) == []
    assert editor.overlaps() == []
    editor.select("Write words")

    def red_pixels():
        pixels = np.array(Image.open(BytesIO(editor.screenshot_stage()))) / 255
        red, green, blue = pixels[:, :300, :3].T
        return ((red > 0.8) & (green < 0.3) & (blue > 0.1) & (blue < 0.3)).sum()

    assert red_pixels() == 0
    editor.green_flag(wait=False)
    seen, deadline = set(), time.monotonic() + 120
    while editor.get("validation loss") == "" and time.monotonic() < deadline:
        seen.add(editor.get("step"))
    assert len(seen) > 3, "the page must answer while it trains"
    editor.request("idle")
    expected = trained(made).get("validation loss")
    assert editor.get("validation loss") == pytest.approx(expected, abs=1e-9)
    assert red_pixels() > 200

    weights = editor.get_list("token embeddings")
    editor.open(editor.save())
    editor.green_flag()
    assert red_pixels() > 200
    editor.press("Space")
    tap(editor, "Write words")
    editor.request("idle")
    assert len(editor.get_list("new words")) == 60
    tap(editor, "Start a word")
    for typed in ("?", "a" * 30, "Ma "):
        answer(editor, typed)
    editor.request("idle")
    assert {word[:2] for word in editor.get_list("new words")[:10]} == {"ma"}
    tap(editor, "Train again")
    assert editor.get_list("token embeddings")[:50] == weights[:50]
    editor.set("steps", 2)
    tap(editor, "Train again")
    editor.request("idle")
    assert float(editor.get("step")) == 2
    assert editor.errors == []


def test_the_classifier_paints_keeps_its_training_and_works_by_touch(editor):
    rows = [Row((x, y), 1 + (x > 4)) for x in range(10) for y in range(4)]
    examples = split("<b>.csv", ["x & %s", "y"], ["<left>", "right"], rows)
    made = classifier([REMOID], examples, scratchgen.NetSettings((3,), steps=100))
    assert editor.faults(made.archive.to_bytes()) == []

    def is_painted():
        picture = np.asarray(Image.open(BytesIO(editor.screenshot_stage()))) / 255
        (red, _, blue), (other_red, _, other_blue) = picture[125, 40, :3], picture[125, 225, :3]
        return blue > red + 0.15 and other_red > other_blue + 0.15

    assert not is_painted()
    editor.green_flag()
    assert is_painted()
    expected = trained(made).get("validation loss")
    assert editor.get("validation loss") == pytest.approx(expected, abs=1e-9)
    saved = editor.save()
    assert len(read_archive(saved).document_bytes()) < made.trained_size
    editor.open(saved)
    editor.set("learning rate", 0)  # so that training afresh would show
    editor.green_flag()
    assert is_painted()
    tap(editor, "Classify")
    for typed in ("nine", "9", "1"):
        answer(editor, typed)
    editor.request("idle")
    assert editor.get("class") == "right"
    editor.set("steps", 1)
    for button in ("Activation", "New seed"):
        tap(editor, button)
    editor.request("idle")
    assert (editor.get("activation"), editor.get("seed"), editor.get("step")) == ("mine", 1, 1)
    assert editor.state()["Activation"]["costume"] == 2
    assert editor.errors == []
