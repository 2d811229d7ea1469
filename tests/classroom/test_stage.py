"""The graphing stage of a built project, in the official VM and in the real editor."""

import io
import json
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageColor

from scratchgen import Player, activation, build, check, compile_archive
from scratchgen.classroom.curves import COLOURS
from scratchgen.scratch.sb3.archive import read_archive
from tests.cli import scratchgen

SEVERAL = ["binary_step", "threshold", "rrelu"]


@pytest.fixture(scope="module")
def remoid(tmp_path_factory):
    return build(tmp_path_factory.mktemp("stage") / "remoid.sb3").path


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    path = tmp_path_factory.mktemp("stage") / "several.sb3"
    return build(path, SEVERAL, live="threshold=-2:3").path


def labels(archive, number=0):
    picture = archive.assets[archive.targets[0]["costumes"][number]["md5ext"]]
    return ElementTree.fromstring(picture).findall("{*}text")


class Picture:
    """The editor's stage, read through the labels of its own axes."""

    def __init__(self, editor, path, number=0):
        self.pixels = np.array(Image.open(io.BytesIO(editor.screenshot_stage())), int)
        self.pixels = self.pixels[1:-1, 1:-1, :3]  # less a border
        self.x, self.y = (
            self._axis(labels(read_archive(path), number), *how)
            for how in (("middle", "x", 0), ("end", "y", 4))
        )

    @staticmethod
    def _axis(texts, anchor, attribute, drop):
        (first, start), *_, (last, end) = (
            (float(each.text.replace("−", "-")), float(each.get(attribute)) - drop)
            for each in texts
            if each.get("text-anchor") == anchor and each.get("font-size") == "12"
        )
        return lambda value: round(start + (value - first) * (end - start) / (last - first))

    def has(self, part, x, y):
        near = self.pixels[self.y(y) - 3 : self.y(y) + 4, self.x(x) - 2 : self.x(x) + 3]
        limit = 8 if part == "original" else 64  # the grid is grey too
        return bool((abs(near - ImageColor.getrgb(COLOURS[part])).max(axis=2) < limit).any())


def drag(editor, label, *values):
    """Move a slider once a frame, and wait until its monitor's neighbours have had their turn."""
    monitor = editor.page.locator('[class*="monitor_monitor-container"]', has_text=label)
    slider = monitor.locator("input[type=range]").last
    slider.evaluate(
        """async (slider, values) => {
            const {set} = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
            for (const value of values) {
                set.call(slider, value);
                slider.dispatchEvent(new Event('input', {bubbles: true}));
                await new Promise(requestAnimationFrame);
            }
        }""",
        list(values),
    )


def wait_for_value(editor, expected):
    for _ in range(200):
        if editor.get("f(x)") == pytest.approx(expected):
            return editor.request("idle")
        editor.page.wait_for_timeout(50)
    pytest.fail(f"f(x) stayed at {editor.get('f(x)')}, and never came to {expected}")


def test_the_editor_draws_the_true_curves_and_follows_the_slider(editor, remoid):
    true = activation("remoid")
    assert editor.faults(remoid) == []
    assert editor.overlaps() == []
    editor.open(remoid)
    assert editor.boxes()[0].label == "remoid %s"  # on the sprite that it opens with
    editor.green_flag()
    picture = Picture(editor, remoid)
    for x in (-4, 1, 4.5, 8, 11.5):
        assert picture.has("function", x, true.f(x))
        assert picture.has("derivative", x, true.df(x))
        assert not picture.has("function", x, true.f(x) + 1)
    drag(editor, "x", *(n / 4 for n in range(8, 41)))
    wait_for_value(editor, true.f(10))
    assert editor.get("f'(x)") == pytest.approx(true.df(10))
    assert editor.errors == []


def test_the_editor_steps_through_activations_and_follows_a_parameter(editor, several):
    assert editor.faults(several) == []
    editor.open(several)
    editor.green_flag()
    picture = Picture(editor, several)
    assert picture.has("function", 0.1, 1)
    assert not picture.has("function", 0, 0.5)
    slider = editor.page.get_by_text("activations: threshold threshold")
    assert not slider.is_visible()

    editor.press("Space")
    slider.wait_for()
    assert Picture(editor, several, 1).has("function", 2.5, 2.5)
    drag(editor, "threshold threshold", 3)
    wait_for_value(editor, 0)
    picture = Picture(editor, several, 1)
    assert picture.has("function", 4, 4)
    assert not picture.has("function", 2.5, 2.5)
    assert not picture.has("function", 3, 1.5)

    editor.page.locator('[class*="stage_stage_"] canvas').first.click(position={"x": 99, "y": 99})
    wait_for_value(editor, 2)
    slider.wait_for(state="hidden")
    editor.press("ArrowLeft")
    wait_for_value(editor, 0)


def changed(specs, name, old, new):
    """A project in which a pupil has typed over the last such number in a block."""
    archive = compile_archive(specs)
    blocks = archive.targets[1]["blocks"]

    def script_of(entry):
        while entry.get("parent"):
            entry = blocks[entry["parent"]]
        _, prototype = entry["inputs"].get("custom_block", (0, 0)) if "inputs" in entry else (0, 0)
        return prototype and blocks[prototype]["mutation"]["proccode"]

    own = (entry for entry in blocks.values() if script_of(entry) == f"{name} %s")
    held = (slot[1] for entry in own for slot in entry.get("inputs", {}).values())
    *_, typed = (each for each in held if isinstance(each, list) and str(each[1]) == old)
    typed[1] = new
    return archive.to_bytes()


def test_the_editor_fits_the_axes_to_a_changed_block(editor):
    editor.open(changed("relu", "relu", "0", "-5"))
    first, comment = (next(b for b in editor.boxes() if b.kind == k) for k in ("script", "comment"))
    assert (first.label, first.y < comment.y) == ("relu %s", True)
    editor.green_flag()
    picture = Picture(editor, compile_archive("relu").to_bytes())
    picture.y = lambda y: round(177 - y * 19.8)  # from −5 to 5, with 12 steps to spare at each end
    assert picture.has("function", -3, -5)
    assert picture.has("function", 4, 4)
    assert picture.has("derivative", 4, 1)
    assert picture.has("original", -3.5, 0)
    assert not picture.has("function", -3, 0)


@pytest.mark.parametrize(
    ("specs", "name", "old", "new", "x", "value", "slope"),
    [
        ("relu", "relu", "0", "-1", 0, -1, 0),  # at the jump, the slope of the gentler side
        (["relu", "remoid"], "remoid", "0.01", "0.5", -2, -1, 0.5),  # not the one in view
        ("hardshrink", "hardshrink", "0.5", "0.6", 2, 2, 1),  # where the self-test does not look
        ("isrlu", "isrlu", "1", "4", -1, -(5**-0.5), 4 * 5**-1.5),
    ],
)
def test_a_changed_block_is_greeted_and_its_slope_measured(
    vm, specs, name, old, new, x, value, slope
):
    with vm.load(changed(specs, name, old, new)) as project:
        project.set("x", x)
        assert project.green_flag().said == [f"This is your own {name}!"]
        shown = [float(project.get(name)) for name in ("f(x)", "f'(x)")]
        assert shown == pytest.approx([value, slope], 1e-6)


def test_a_range_that_one_formula_needs_leaves_the_others_alone(tmp_path):
    def spans(*specs):
        return [
            each.span
            for each in build(tmp_path / "a.sb3", specs, span=(0.1, 5), force=True).activations
        ]

    assert spans("relu", "sqrt(x)") == [None, (0.1, 5)]
    assert spans("relu", "x/2") == [(0.1, 5), (0.1, 5)]


def test_a_moved_slider_is_no_change_to_the_block(vm, several):
    with vm.load(several) as project:
        project.set("threshold threshold", 3)
        assert project.green_flag().said == ["All blocks match the true values."]


@pytest.mark.parametrize("judge", ["vm", "turbowarp"])
def test_the_green_flag_tests_draws_and_ends(request, judge, remoid):
    with request.getfixturevalue(judge).load(remoid) as project:
        run = project.green_flag(frames=100)
        assert (run.said, run.ended) == (["All blocks match the true values."], "done")
        assert project.get("f(x)") == pytest.approx(2 - 2 / 2.8)
        assert project.state()["remoid"]["clones"] == []


def test_a_redraw_leaves_results_and_draws_alone(vm, tmp_path):
    with vm.load(build(tmp_path / "rrelu.sb3").path) as project:
        project.set("rrelu training", 1)
        project.call("rrelu %s", -1)
        before = project.state()["rrelu"]
        project.set("x", -4)
        project.call("redraw the graph")
        project.call("redraw the graph")  # gives the clone a frame
        assert project.get("f(x)") == pytest.approx(-4 * (1 / 8 + 1 / 3) / 2)
        assert project.state()["rrelu"]["variables"] == before["variables"]


def test_a_run_without_a_screen_ends(remoid, several):
    for path, value in ((remoid, "4.090909090909091"), (several, "1")):
        report = json.loads(scratchgen("run", path, "--set", "x=5", "--json").stdout)
        assert report["said"] == ["All blocks match the true values."]
        assert report["targets"]["Stage"]["variables"]["f(x)"] == value


def test_the_blocks_keep_their_sprite_and_their_variables(remoid):
    archive = read_archive(remoid)
    stage, sprite = archive.targets
    assert sprite["name"] == "remoid"
    assert not any(name.startswith("remoid") for name, _ in stage["variables"].values())
    assert stage["lists"] == {}
    assert len(archive.document_bytes()) < 180_000


def test_a_sprite_file_has_no_drawing(tmp_path):
    sprite = read_archive(build(tmp_path / "remoid.sprite3", live="k").path).document
    kinds = {entry["opcode"].split("_")[0] for entry in sprite["blocks"].values()}
    assert kinds.isdisjoint({"pen", "motion", "event"})
    assert ["remoid k", 0.9] in sprite["variables"].values()


def test_building_does_not_load_the_converter(tmp_path):
    code = "import scratchgen, sys; scratchgen.build('relu.sb3'); print('typst' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"False"


@pytest.mark.parametrize("name", ['<script>&"$x', "日本語", "Stage", "next backdrop", "7"])
def test_any_name_stays_text_and_is_drawn(vm, name):
    archive = compile_archive(activation("relu", name=name))
    assert labels(archive)[0].text == name
    with vm.load(archive.to_bytes()) as project:
        project.green_flag()
        assert project.get("f(x)") == 2


@pytest.mark.parametrize("span", [(0.1, 0.9), (-9, -8), (1e6, 1e6 + 5), (0, 1e-9), (10, 1e90)])
def test_the_slider_stays_within_a_range(span):
    archive = compile_archive(activation("x/2", span=span))
    slider = archive.document["monitors"][0]
    assert (slider["sliderMin"], slider["sliderMax"]) == span
    player = Player(archive)
    player.run()
    assert span[0] < player.stage.get("x") == 2 * player.stage.get("f(x)") < span[1]


@pytest.mark.parametrize("span", [(1, 1 + 1e-12), (10, 1e300)])
def test_a_range_that_cannot_be_drawn_still_builds(caplog, span):
    assert compile_archive(activation("x/2", span=span)).document["monitors"] == []
    assert "too narrow or too wide for a graph" in caplog.text


@pytest.mark.parametrize(
    ("live", "head"), [("k", "remoid(x, k, leak = 0.01) ="), ("leak", "remoid(x, k = 0.9, leak) =")]
)
def test_the_backdrop_leaves_a_live_value_to_its_slider(tmp_path, live, head):
    with zipfile.ZipFile(build(tmp_path / "remoid.sb3", live=live).path) as packed:
        pictures = [packed.read(name) for name in packed.namelist() if name.endswith(".svg")]
    assert any(head.encode() in picture for picture in pictures)


@pytest.mark.parametrize(
    ("live", "ends"), [("k", (0.09, 1.8)), ("k=0.1:2", (0.1, 2)), (" k = 1/2 : 3 ", (0.5, 3))]
)
def test_live_gives_a_slider_and_blocks_that_check(tmp_path, live, ends):
    scratchgen("build", tmp_path / "remoid.sb3", "--live", live)
    slider = read_archive(tmp_path / "remoid.sb3").document["monitors"][-1]
    assert (slider["params"]["VARIABLE"], slider["value"]) == ("remoid k", 0.9)
    assert (slider["sliderMin"], slider["sliderMax"]) == ends
    assert [report.ok for report in check(tmp_path / "remoid.sb3")] == [True] * 4


def test_a_slider_with_few_places_gets_a_note(tmp_path, caplog):
    build(tmp_path / "remoid.sprite3", live="leak")
    assert caplog.text == ""
    build(tmp_path / "remoid.sb3", live="leak")
    assert "'remoid leak' has few places" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-a", "remoid", "--live", "kk"], "its parameters are k, leak"),
        (["-a", "remoid", "-a", "relu", "--live", "leek"], "Did you mean 'leak'"),
        (["-a", "remoid", "--live", "k=2"], "NAME=LOW:HIGH"),
        (["-a", "remoid", "--live", "k=0:1:2"], "NAME=LOW:HIGH"),
        (["-a", "remoid", "--live", "k=1:2"], "hold its value 0.9"),
        (["-a", "remoid", "--live", "k=2:0"], "must go up"),
        (["-a", "celu", "--live", "alpha=-1:1"], "divides by zero"),
    ],
)
def test_a_bad_live_setting_is_explained(tmp_path, arguments, message):
    assert message in scratchgen("build", tmp_path / "a.sb3", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())
