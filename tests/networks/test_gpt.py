"""The `gpt` command: what it writes, and what it makes of each kind of text."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scratchgen as api
from scratchgen.networks.gpt.project import transformer
from scratchgen.networks.gpt.training_text import DEFAULT_CREDIT, load_text, split_text
from scratchgen.scratch.sb3.archive import read_archive
from tests.cli import scratchgen

pytestmark = pytest.mark.usefixtures("in_empty_folder")

TINY = ("--width", 4, "--heads", 2, "--steps", 20)
PETS = ["rex", "tom cat", "zoë", "🐱🐶", "fido"]


def stage_after_run(*arguments):
    return json.loads(scratchgen("run", *arguments, "--json").stdout)["targets"]["Stage"]


def test_the_defaults_learn_the_standard_names(corpus):
    scratchgen("gpt", "names.sb3", "--text", corpus / "names.txt")
    stage = stage_after_run("names.sb3")
    assert stage["variables"]["step"] == "1000"
    assert 2 < float(stage["variables"]["validation loss"]) <= 2.42
    assert 2 < float(stage["variables"]["loss"]) < 2.6
    assert len(set(stage["lists"]["new words"])) > 20


@pytest.mark.parametrize("stop", ["step>=10", "lines to score=5"])
def test_the_green_flag_goes_on_from_a_stop_and_then_keeps_the_training(stop):
    Path("few.txt").write_text("\n".join(load_text().training[::50]))
    scratchgen("gpt", "a.sb3", *TINY, "--text", "few.txt")
    expected = stage_after_run("a.sb3")["variables"]["validation loss"]
    scratchgen("run", "a.sb3", "--until", stop, "-o", "stopped.sb3")
    player = api.Player("stopped.sb3")
    player.run()
    assert player.stage.get("validation loss") == pytest.approx(float(expected), abs=0.01)
    weights = player.target("Transformer").get_list("token embeddings")[:50]
    assert not player.run(api.RunOptions(watch=["step"])).history["step"]
    assert player.target("Transformer").get_list("token embeddings")[:50] == weights


@pytest.mark.parametrize("size", [(48, 4, 1), (36, 4, 2)])
def test_the_largest_models_of_the_manual_fit(size):
    assert (
        transformer(api.activation("remoid"), load_text(), api.GptSettings(*size)).weights > 30_000
    )


def test_a_learnt_parameter_moves_and_is_shown():
    made = api.gpt("a.sb3", learn="k", settings=api.GptSettings(4, 2, steps=20))
    assert {"VARIABLE": "remoid k"} in [
        each["params"] for each in made.archive.document["monitors"]
    ]
    assert 0 < abs(float(stage_after_run("a.sb3")["variables"]["remoid k"]) - 0.9) < 0.2


def test_no_new_word_is_empty():
    scratchgen("gpt", "a.sb3", *TINY)
    words = stage_after_run("a.sb3", "--set", "temperature=5")["lists"]["new words"]
    assert len(words) == 30
    assert all(word.isalpha() for word in words)


def test_the_default_text_is_credited_where_users_look():
    assert DEFAULT_CREDIT in scratchgen("gpt", "a.sb3", *TINY).stdout
    archive = read_archive(api.gpt("b.sb3").archive.to_bytes())
    assert any(DEFAULT_CREDIT in each["text"] for each in archive.targets[-1]["comments"].values())
    assert b"Census Bureau" in archive.assets[archive.targets[0]["costumes"][0]["md5ext"]]
    assert b"William Loffler" in archive.document_bytes()


def test_the_same_command_gives_the_same_bytes_and_spares_other_files(tmp_path):
    scratchgen("gpt", "a.sb3", *TINY)
    first = (tmp_path / "a.sb3").read_bytes()
    scratchgen("gpt", "a.sb3", *TINY)
    assert "--force" in scratchgen("gpt", "a.sb3", *TINY, "-a", "gelu", status=2).stderr
    assert (tmp_path / "a.sb3").read_bytes() == first


def test_a_seed_fixes_the_first_weights_and_the_lines_whatever_the_activation_draws():
    def course(activation, seed):
        settings = api.GptSettings(width=4, heads=2)
        made = api.gpt("a.sb3", activation, settings=settings, seed=seed, force=True)
        sprite = api.Player(made.archive).target("Transformer")
        sprite.call("start afresh")
        weights, lines = sprite.get_list("token embeddings"), []
        for _ in range(10):
            sprite.call("train on one line")
            lines.append(sprite.get_list("tokens"))
        return weights, lines

    weights, lines = course("relu", 3)
    assert course("rrelu", 3) == (weights, lines)
    other_weights, other_lines = course("relu", 4)
    assert other_weights != weights
    assert other_lines != lines


def test_check_accepts_the_generated_blocks():
    scratchgen("gpt", "a.sb3", *TINY, "--layers", 2)
    assert "remoid backward layer 2" in scratchgen("check", "a.sb3").stdout


def test_inspect_finds_the_activation_and_a_swap_trains_as_if_generated_so():
    Path("few.txt").write_text("\n".join(load_text().training[::50]))
    options = ("--text", "few.txt", *TINY, "--layers", 2)
    scratchgen("gpt", "remoid.sb3", *options)
    scratchgen("gpt", "gelu.sb3", *options, "-a", "gelu")
    found = scratchgen("inspect", "remoid.sb3").stdout
    assert "remoid forward layer 1" in found
    assert "remoid backward layer 2" in found
    scratchgen("swap", "remoid.sb3", "gelu", "-o", "swapped.sb3")
    before, after, generated = (
        float(stage_after_run(f"{name}.sb3")["variables"]["validation loss"])
        for name in ("remoid", "swapped", "gelu")
    )
    assert after == pytest.approx(generated, abs=1e-10)
    assert after != pytest.approx(before, abs=1e-7)


@given(st.lists(st.text("abAB é🐱", min_size=1, max_size=4), min_size=1, max_size=60))
def test_held_out_lines_are_never_trained_on_in_any_order_or_case(lines):
    lines = [*lines, "x", "y"]
    text = split_text("\n".join(lines), "t")
    assert text.held_out
    assert set(text.held_out).isdisjoint(text.training)
    assert {*text.held_out, *text.training} == {" ".join(n.lower().split()) for n in lines} - {""}
    again = split_text("\n".join(reversed(lines * 2)).upper(), "t")
    assert (again.training, again.held_out) == (text.training, text.held_out)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + "\r\n".join(PETS) + "\r\n\r\n",
        "\r".join(PETS),
        "\n\n".join(f"  {pet}\t" for pet in PETS),
        "\n".join(PETS).replace("ë", "e\u0308").replace(" ", "\xa0"),
        "\n".join(PETS).upper(),
    ],
)
def test_a_text_as_people_save_it(tmp_path, saved):
    (tmp_path / "pets.txt").write_bytes(saved.encode())
    text = load_text("pets.txt")
    assert sorted(text.training + text.held_out) == sorted(PETS)
    assert bool(text.notes) == ("REX" in saved)


def test_a_huge_text_is_sampled(tmp_path):
    (tmp_path / "huge.txt").write_text("\n".join(map(str, range(300_000))))
    assert (
        "of its 300,000 different lines" in scratchgen("gpt", "a.sb3", "--text", "huge.txt").stderr
    )


def test_the_longest_lines_work(tmp_path):
    (tmp_path / "long.txt").write_text("ab" * 100 + "\n" + "ba" * 100)
    scratchgen("gpt", "a.sb3", "--text", "long.txt", "--width", 2, "--heads", 1, "--steps", 1)
    player = api.Player("a.sb3")
    player.run(api.RunOptions(until="validation loss>0"))
    assert 0 < player.stage.get("validation loss") < 1.2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no text"),
        (b" \n\n", "has no text"),
        (b"Anna\nanna\n", "only one different line"),
        (b"a\n" + b"b" * 201, "Line 2 of t.txt has 201 characters"),
        (b"a\nb\x07\n", "control character"),
        ("zoë\nanna".encode("cp1252"), "not UTF-8"),
        ("zoë\nanna".encode("utf-16"), "not UTF-8"),
        (b"a\n" * 10_000_001, "too large"),
        ("\n".join(map(chr, range(0x4E00, 0x6000))).encode(), "4,608 different letters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_text_that_cannot_be_used(tmp_path, content, message):
    (tmp_path / "t.txt").write_bytes(content)
    assert message in scratchgen("gpt", "a.sb3", "--text", "t.txt", status=2).stderr
    assert not (tmp_path / "a.sb3").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--width", 65), "from 2 to 64"),
        (("--width", 10), "--heads to one of 1, 2, 5, 10"),
        (("--width", 64), "5 MB"),
        (("--layers", 12, "--width", 32), "5 MB"),
        (("--steps", 0), "--steps"),
        (("--seed", -1), "--seed"),
        (("--learning-rate", "nan"), "--learning-rate"),
        (("--text", "missing.txt"), "Cannot read missing.txt"),
        (("-a", "cross_entropy"), "not an activation"),
        (("-a", "swiglu(size=4)"), "Leave the size out"),
        (("--learn", "q"), "no parameter"),
        (("-a", "relu", "-a", "gelu"), "use compare"),
    ],
)
def test_settings_that_cannot_be_used(options, message):
    assert message in scratchgen("gpt", "a.sb3", *options, status=2).stderr
