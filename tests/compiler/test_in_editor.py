"""Generated files in the real editor."""

import pytest

from scratchgen import activation, build, catalogue_names


@pytest.mark.parametrize("name", ["remoid.sb3", "remoid.sprite3"])
def test_every_block_is_drawn_and_nothing_overlaps(editor, tmp_path, name):
    assert editor.faults(build(tmp_path / name).path) == []
    assert editor.overlaps() == []


def test_users_text_stays_text(editor, tmp_path):
    odd = activation("rrelu(x) + gelu(x)", name='<b>"R&D" 日本 $1')
    assert editor.faults(build(tmp_path / "odd.sb3", odd).path) == []
    assert '<b>"R&D" 日本 $1 %s' in [box.label for box in editor.boxes()]
    assert editor.overlaps() == []


@pytest.mark.slow
def test_the_whole_catalogue_opens(editor, vm, tmp_path):
    built = build(tmp_path / "all.sb3", catalogue_names())
    assert built.document_size < 5_000_000
    vm.validate(built.path)
    assert editor.faults(built.path) == []
    assert editor.overlaps() == []
