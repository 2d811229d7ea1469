"""What a handout says is true: its numbers in the official VM, its stories in the mathematics."""

import json
import math
import re
import shlex
from dataclasses import replace
from html import unescape

import pytest

from docs.generate import DOCS
from scratchgen import activation, catalogue_names, compiled, handout, handout_html
from scratchgen.classroom.curves import graph
from scratchgen.classroom.handout.block_pictures import block_count
from scratchgen.classroom.handout.catalogue_notes import NOTES
from scratchgen.classroom.handout.changed_graph import changed_graph
from scratchgen.classroom.handout.graph_in_words import facts
from scratchgen.classroom.handout.lesson import lesson
from scratchgen.classroom.handout.page import Edition, page
from scratchgen.classroom.handout.script_changes import changes
from scratchgen.classroom.handout.script_runs import results, traces
from scratchgen.compiler.driver import sprite_with
from scratchgen.compiler.names import ROLES
from scratchgen.scratch.builder import when_flag_clicked
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, block
from tests.cli import scratchgen

OWN = ["wobble(x) = floor(x)/2 if x < 0 else min(x^2, 4) + sin(3x)/5", "remoid(k=0.5)"]
STAYS = "Elsewhere it stays where it was."
NUMBER = r"(−?\d+(?:\.\d+)?)"


def words(html):
    return " ".join(unescape(re.sub(r"(?s)<svg.*?</svg>|<[^>]*>", " ", html)).split())


def numbers(pattern, text):
    """What stands at each # of the pattern, or at each place within its (…)."""
    found = " ".join(re.search(pattern.replace("#", NUMBER), text).groups())
    return [float(each.replace("−", "-")) for each in re.findall(NUMBER, found)]


def in_vm(vm, blocks, xs, role="value", script=None):
    name = blocks.activation.name + " derivative" * (role == "derivative")
    sprite = replace(sprite_with([blocks], ROLES[:2]), scripts=[script or blocks.script(role)])
    with vm.load(new_project(sprite).to_bytes()) as project:
        found = project.call_each(f"{name} %s", [[x] for x in xs], f"{name} result")
    return pytest.approx([*map(float, found)], abs=0.0005 + 1e-12)


def runnable(step):
    """A slot cannot hold a truth value, only a block that gives one."""
    truths = {name: held.value for name, held in step.inputs.items() if type(held.value) is bool}
    asked = {name: block("operator_equals", 1, int(truth)) for name, truth in truths.items()}
    return replace(step, inputs={**step.inputs, **asked})


def blocks_of(spec):
    return compiled(activation(spec), lists=False)


@pytest.mark.parametrize(("seed", "spec"), list(enumerate([*catalogue_names(), *OWN])))
def test_every_number_on_the_teachers_copy_is_what_scratch_gives(vm, seed, spec):
    blocks = blocks_of(spec)
    taught = lesson(blocks, seed)
    text = words(page(Edition(answers=True, seed=seed), [taught]))

    table = numbers(r" x ([−\d. ]+) result ([−\d. ]+) derivative ([−\d. ]+)", text)
    xs, values, slopes = (table[n * len(table) // 3 :][: len(table) // 3] for n in range(3))
    assert values == in_vm(vm, blocks, xs)
    assert slopes == in_vm(vm, blocks, xs, "derivative")

    predictions = numbers(r"Scratch says ([−\d. ]+)", text)
    assert len(predictions) == 8
    slip_x, theirs, right = numbers("x = #, theirs gives #.* The right result is #", text)
    new_x, before, after = numbers(r"Invent a variation For x = #, \S+ gives #.* it gives #", text)
    asked = [*predictions[::2], slip_x]
    assert [*predictions[1::2], right, before] == in_vm(vm, blocks, [*asked, new_x])
    tasks = taught.exercises
    assert [theirs] == in_vm(vm, blocks, [slip_x], script=tasks.wrong_block.change.script)
    assert [after] == in_vm(vm, blocks, [new_x], script=tasks.variation.change.script)
    assert theirs != right
    assert f"make that {'higher' if after > before else 'lower'}" in text
    assert set(asked).isdisjoint([*xs, new_x, *taught.tests, *numbers("Follow x = #", text)])
    if not taught.script:
        x, end = numbers("Follow x = #.*In the end, \\S+ gives #", text)
        assert [end] == in_vm(vm, blocks, [x])
        return
    tests = numbers("so try each: (.*?) Follow", text)
    assert tests[1::2] == in_vm(vm, blocks, tests[::2], script=taught.script)
    assert not re.search(r"\d{11}", repr(taught.script.body))

    for example in taught.worked:
        *_, (last,) = (step.block.inputs.values() for step in example.steps)
        assert [float(last.value)] == in_vm(vm, blocks, [example.x])
    reporters = [step for each in taught.worked for step in each.steps if step.value is not None]
    script = when_flag_clicked(*(List("seen").add(runnable(step.block)) for step in reporters))
    with vm.load(new_project(Sprite("steps", [script], {}, {"seen": ()})).to_bytes()) as project:
        project.green_flag()
        assert project.get_list("seen") == pytest.approx([step.value for step in reporters])


@pytest.mark.parametrize("seed", range(2))
def test_the_comparison_is_what_scratch_gives(vm, seed):
    text = words(handout_html(["remoid", "gelu", "relu"], answers=True, seed=seed))
    table, task = text.partition("Side by side")[2].split("Same input")
    xs = [x for each in re.findall(r"x = \S+", table.split("Shape")[0]) for x in numbers("#", each)]
    x = numbers("at x = #", task)
    for title, can_learn in (("REMOID", "yes"), ("GELU", "yes"), ("ReLU", "no")):
        blocks = blocks_of(title)
        assert numbers(rf"{title} ([−\d. ]+)", table) == in_vm(vm, blocks, xs)
        value, slope = numbers(f"{title} # # {can_learn}", task)
        assert ([value], [slope]) == (in_vm(vm, blocks, x), in_vm(vm, blocks, x, "derivative"))
        assert bool(slope) == (can_learn == "yes")
    assert all(author in task for author in ("William Loffler", "Simon Johnston"))


@pytest.mark.parametrize("name", ["remoid", "gelu", "binary_step"])
def test_the_pupils_copy_is_the_same_whatever_the_answers_are(name):
    true = lesson(blocks_of(name), 1)
    tasks, wrong, variation = true.exercises, true.exercises.wrong_block, true.exercises.variation
    renamed = {"old": "this", "new": "that"}
    other = replace(
        tasks,
        predictions=dict.fromkeys(tasks.predictions, 77.0),
        sketch=replace(tasks.sketch, effect="vanishes", activation=activation("9 - 7x")),
        wrong_block=replace(wrong, before=77.0, change=replace(wrong.change, **renamed)),
        variation=replace(
            variation, after=2 * variation.after - variation.before, change=wrong.change
        ),
    )
    for answers in (False, True):
        first, second = (
            page(Edition(answers), [each]) for each in (true, replace(true, exercises=other))
        )
        assert (first != second) == answers
        assert (true.note.answer in words(first)) == answers
        assert ("#dc1f26" in first.partition("Sketch the curve")[2]) == answers


def test_a_seed_picks_the_exercises_of_both_copies():
    def asked(specs="remoid", **options):
        text = words(handout_html(specs, **options))
        assert f"Exercise set {options['seed']}." in text
        return re.search(r"(, but .*?) Sketch.*?(For x = \S+ theirs gives \S+)", text).groups()

    assert (
        asked(seed=5)
        == asked(seed=5, answers=True)
        == asked(["remoid", "relu"], seed=5, lesson="blocks")
    )
    assert len({asked(seed=seed) for seed in range(5)}) == 5


def test_only_a_script_of_a_sensible_size_has_steps():
    remoid, gelu = (words(handout_html(name)) for name in ("remoid", "gelu"))
    assert "one if … then … else from Control , and two set … to" in remoid
    assert "Pick floor from the menu" in remoid
    assert "Make a Block" not in gelu
    assert "too much to build by hand" in gelu
    assert "x / sqrt(2) is 1.838" in gelu
    assert not re.search(r">-?[\d.]{8,}<", handout_html("gelu", answers=True))


@pytest.mark.parametrize("name", ["relu", "remoid", "hardtanh", "softshrink", "isrlu"])
def test_no_slip_that_shows_on_the_graph_passes_the_test_of_a_copy(name):
    taught = lesson(blocks_of(name), 1)
    xs = [n / 2 for n in range(-10, 11)]
    right = pytest.approx(results(taught.blocks, xs), abs=0.02)
    for slip in changes(taught.script):
        tested = results(taught.blocks, [*taught.tests], script=slip.script)
        if tested == pytest.approx([*taught.tests.values()], abs=0.001):
            assert results(taught.blocks, xs, script=slip.script) == right


def test_no_suggested_change_takes_the_root_of_a_negative_number_or_divides_by_zero():
    blocks, xs = blocks_of("isrlu"), [n / 4 for n in range(-20, 21)]
    for seed in range(8):
        tasks = lesson(blocks, seed).exercises
        for each in (tasks.wrong_block, tasks.variation):
            steps = (step for way in traces(blocks, xs, each.change.script) for step in way)
            assert all(math.isfinite(step.value or 0) for step in steps)


def test_the_axes_to_sketch_on_are_the_same_whatever_the_answer():
    sketches = [lesson(blocks_of("relu"), seed).exercises.sketch for seed in range(8)]
    assert len({each.effect for each in sketches}) > 2
    assert len({each.heights for each in sketches}) == 1


@pytest.mark.parametrize(
    ("other", "said"),
    [
        ("-1 if x < 0 else x", f"down for x below about 0. {STAYS} It now jumps at x = 0."),
        ("relu(x) + 1", "up all along."),
        ("0 if x < 2 else x", f"down for x from about 0 to 2. {STAYS} It now jumps at x = 2."),
        ("2x", "down for x below about 0 and up for x above about 0."),
    ],
)
def test_the_key_says_what_happens_to_the_graph(other, said):
    relu = blocks_of("relu")
    changed = compiled(activation(other, name="relu"), lists=False).script("value")
    found = changed_graph(relu, graph(relu.activation), relu.script("value"), changed)
    assert found.in_words == f"The curve moves {said}"


@pytest.mark.parametrize(
    ("spec", "is_straight"),
    [("y=2x+1", True), ("identity", True), ("leaky_relu(slope=1)", True), ("x + x^2/1000", False)],
)
def test_a_straight_line_is_no_fair_choice(spec, is_straight):
    assert ("cannot do an activation’s job" in handout_html(spec)) == is_straight
    compared = handout_html([spec, "relu"], answers=True)
    assert ("A straight line cannot be defended" in compared) == is_straight


def test_the_comparison_asks_about_every_formula_by_a_name_that_says_which():
    html = handout_html(["relu", "sigmoid", "tanh", "e^x", "x^3"])
    task = words(html).partition("Same input")[2]
    assert all(each in task for each in ("ReLU", "Sigmoid", "Tanh", "f(x) = e^x", "f(x) = x^3"))
    assert html.count("tiny calculators") == 1


@pytest.mark.parametrize("kind", ["blocks", "compare"])
def test_a_range_that_one_formula_needs_leaves_the_others_alone(tmp_path, kind):
    out = handout(["relu", "sqrt(x)"], tmp_path / "a.html", span=(0.1, 5), lesson=kind)
    assert "Graph of ReLU. From x = −5 to 5" in out.read_text("utf-8")
    assert "corner at x = 0" in words(out.read_text("utf-8"))


def test_a_screen_reader_gets_each_script_with_its_brackets_and_each_graph_in_words():
    pictures = re.findall("<svg[^>]*>", handout_html("softsign"))
    labels = [unescape(re.search('role="img" aria-label="(.+?)"', each)[1]) for each in pictures]
    assert "define softsign (x); set softsign result to ((x) / ((1) + (abs of (x))))" in labels[1]
    assert "from about −0.83 at the lowest to 0.83" in labels[0]


def test_the_network_lessons_key_is_what_its_own_command_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("scratchgen.classroom.handout.network_lesson.SEEDS", (0,))
    text = words(handout_html("y=x/2", lesson="network", answers=True))
    scratchgen(*shlex.split(re.search(r"scratchgen (net .*?) 20 minutes", text)[1]))
    report = json.loads(scratchgen("run", "learn.sb3", "--set", "painting=0", "--json").stdout)
    accuracy = float(report["targets"]["Stage"]["variables"]["validation accuracy"])
    assert numbers("Highest f #", text) == [pytest.approx(accuracy, abs=0.0051)]
    assert accuracy < 0.75
    assert all(each in text for each in ("Aims", "already know", "easier", "harder", "closing"))


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        ("x^3", ["from about −125 at the lowest to 125", "never goes down", "smooth"]),
        ("-|x - 1|", ["up in some places and down", "sharp corner at x = 1."]),
        ("clamp(-x, -1, 2)", ["never goes up", "x = −2 and 1.", "from −5 to −2 and from 1 to 5"]),
        ("x if x < 2 else x + 3", ["It jumps at x = 2, from 2 to 5."]),
        ("floor(x)", ["to 5 at the highest", "again and again", "flat in many places"]),
        ("1 if x == 0.37 else 0", ["to 1 at the highest", "up in some places and down"]),
    ],
)
def test_the_facts_about_a_pupils_own_formula(spec, said):
    text = " ".join(facts(graph(activation(spec))))
    assert [each for each in said if each not in text] == []


def f(name, x):
    return activation(name).f(x)


def lowest(name):
    return min(((n / 100, f(name, n / 100)) for n in range(-200, 0)), key=lambda point: point[1])


def gap(one, other):
    return max(abs(f(one, n / 20) - f(other, n / 20)) for n in range(-120, 121))


@pytest.mark.parametrize(
    ("name", "figure", "true"),
    [
        ("remoid", "1.11", lambda: 1e9 - f("remoid", 1e9)),
        ("remoid", "1.29", lambda: f("remoid", 2)),
        ("remoid", "1.00", lambda: f("remoid(k=0.5)", 2)),
        ("arctan", "1.57", lambda: f("arctan", 1e9)),
        ("arctan", "0.785", lambda: f("arctan", 1)),
        ("softsign", "0.99", lambda: f("softsign", 99)),
        ("leaky_relu", "−1", lambda: f("leaky_relu", -100)),
        ("rrelu", "−1.33", lambda: f("rrelu(alpha=1/3)", -4)),
        ("gelu", "−0.75", lambda: lowest("gelu")[0]),
        ("gelu", "−0.17", lambda: lowest("gelu")[1]),
        ("silu", "−1.28", lambda: lowest("silu")[0]),
        ("mish", "−0.31", lambda: lowest("mish")[1]),
        ("mish", "−1.19", lambda: lowest("mish")[0]),
        ("elu", "0.23", lambda: f("elu", -1) - f("elu", -2)),
        ("elu", "0.01", lambda: f("elu", -4) - f("elu", -5)),
        ("selu", "−1.76", lambda: f("selu", -99)),
        ("hardswish", "−0.375", lambda: lowest("hardswish")[1]),
        ("tanhshrink", "99", lambda: f("tanhshrink", 100)),
        ("logsigmoid", "0.693", lambda: -f("logsigmoid", 0)),
        ("quick_gelu", "0.02", lambda: gap("quick_gelu", "gelu")),
    ],
)
def test_the_figures_in_the_stories(name, figure, true):
    assert figure in re.findall(NUMBER, repr(NOTES[name]))
    assert f"{true():.{len(figure.partition('.')[2])}f}".replace("-", "−") == figure


def test_what_the_stories_say_of_the_scripts():
    assert set(NOTES) == set(catalogue_names())
    scripts = {name: blocks_of(name).script("value") for name in NOTES}
    assert block_count(scripts["gelu_tanh"]) < 10 < 24 <= block_count(scripts["gelu"])
    assert gap("gelu_tanh", "gelu") < 0.001
    held = {"sinusoid": "57.29", "snake": "57.29", "arctan": "0.01745", "prelu": "0.25"}
    assert all(number in repr(scripts[name]) for name, number in held.items())


def test_the_classs_file_on_the_teachers_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    *_, formulas, commands = re.findall(
        r"(?s)```text\n(.*?)```", (DOCS / "teaching.md").read_text("utf-8")
    )
    (tmp_path / "class.act").write_text(formulas, "utf-8")
    for line in commands.splitlines():
        scratchgen(*line.split()[1:])
    whole, one = (words((tmp_path / f"{n}.html").read_text("utf-8")) for n in ("class", "bump"))
    assert all(each in whole for each in ("A ramp that gets tired.", "table 1", "Side by side"))
    assert "sharp corner at x = −1, 0 and 1." in one
    assert "tired" not in one


@pytest.mark.parametrize(
    ("lines", "faulty"),
    [
        (["a(x) = sigmod(x)", "b(x) = x", "c(x) = (x", "d(x) = x^2", "d'(x) = x"], [1, 3, 5]),
        (["a(x) = ln(x)", "b(x) = x", "c(x) = 1/x", "d(x) = (x + 1e17) - 1e17"], [1, 3, 4]),
        (["a(x) = ln(x)", "b(x) = (x", "_c(x) = 1/x", "d(x) = (x + 1e17) - 1e17"], [1, 2, 4]),
    ],
)
def test_a_classs_file_reports_all_its_faults_at_once(tmp_path, lines, faulty):
    file = tmp_path / "7b & $日本語.act"
    file.write_text("\n".join(lines), "utf-8")
    message = scratchgen("handout", file, "-o", tmp_path / "a.html", status=2).stderr
    assert re.findall(rf"{re.escape(file.name)}, line (\d+)", message) == [*map(str, faulty)]
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.html"], "Name an ACTIVATION"),
        (["relu", "-o", "a.docx"], "must end in .html or .pdf"),
        (["relu", "--lesson", "compare", "-o", "a.html"], "two activations"),
        (["--lesson", "network", "--range", 0, 1, "-o", "a.html"], "--range"),
        (["relu", "--anwsers", "-o", "a.html"], "--answers"),
        (["relu", "--title", "a" * 201, "-o", "a.html"], "200 characters"),
        ([*(f"{n}x" for n in range(101)), "-o", "a.html"], "1 to 100 activations"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in scratchgen("handout", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())
