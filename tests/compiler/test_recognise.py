"""Generated blocks after the official VM has renamed, uploaded or duplicated them."""

import pytest

from scratchgen import InputError, activation, check, compile_archive, inspect
from scratchgen.compiler.recognise import generated_blocks
from scratchgen.compiler.self_test import SELF_TEST
from scratchgen.edit.add import added
from scratchgen.edit.swap import swapped
from scratchgen.program import Program
from scratchgen.scratch.project import new_project
from scratchgen.scratch.sb3.archive import read_archive


def names_in(archive):
    target = archive.targets[-1]
    return {entry[0] for table in ("variables", "lists") for entry in target[table].values()}


def assert_still_ours(vm, archive, name):
    sprite = archive.targets[-1]["name"]
    assert [each.ok for each in check(archive)] == [True] * 4
    assert [each.is_generated for each in inspect(archive).findings] == [True] * 4
    renewed = added(archive, "elu", name=name, sprite=sprite)
    assert all(each.is_update for each in renewed.blocks)
    for edited in (renewed.archive, swapped(archive, "elu").archive):
        assert names_in(edited) - names_in(archive) <= {f"{name} step 1"}
        assert [each.ok for each in check(edited, "elu", name=name)] == [True] * 4
        with vm.load(edited.to_bytes()) as project:
            project.call(SELF_TEST.proccode)
            assert project.get("first mismatch") == ""


def test_every_variable_and_list_may_be_renamed(vm):
    built = compile_archive(activation("remoid").with_live("k"), sprite=True)
    with vm.load(built.to_bytes()) as project:
        for table in ("variables", "lists"):
            for name, _ in built.targets[-1][table].values():
                if name.startswith("remoid"):
                    project.rename(name, name[::-1], sprite="remoid", is_list=table == "lists")
        saved = read_archive(project.save())
    assert "tupni diomer" in names_in(saved)
    assert_still_ours(vm, saved, "remoid")


def test_upload_renames_all_that_the_stage_has_too(vm):
    built, home = compile_archive("relu", sprite=True), new_project()
    for table in ("variables", "lists"):
        entries = built.targets[-1][table].values()
        home.stage[table] = {each[0]: each for each in entries if each[0].startswith("relu")}
    with vm.load(home.to_bytes()) as project:
        project.add_sprite(built.to_bytes())
        saved = read_archive(project.save())
    assert "relu: relu result" in names_in(saved)
    assert_still_ours(vm, saved, "relu")


def duplicated(vm, chosen):
    """The project with both sprites, and the copy by itself."""
    with vm.load(compile_archive(chosen, sprite=True).to_bytes()) as project:
        project.duplicate_sprite(chosen.name)
        files = project.save(), project.save(sprite=f"{chosen.name}2")
    both, copy = map(read_archive, files)
    assert not copy.targets[-1]["comments"]
    return both, copy


def test_a_duplicate_has_no_comments(vm):
    _, copy = duplicated(vm, activation("leaky_relu(slope=0.2)", name="mine"))
    assert_still_ours(vm, copy, "mine")


def test_a_duplicate_is_known_to_draw_at_random(vm):
    _, copy = duplicated(vm, activation("rrelu"))
    assert [each.activation for each in generated_blocks(Program(copy).sprites[-1]).values()] == [
        activation("rrelu")
    ] * 4


def test_a_duplicate_of_ones_own_formula_is_checked_against_its_original_only(vm):
    both, copy = duplicated(vm, activation("x * atan(x) if x > 0 else x / 5"))
    assert [each.ok for each in check(both)] == [True] * 8
    with pytest.raises(InputError, match="name the activation with -a"):
        check(copy)
    assert [each.ok for each in check(swapped(copy, "elu").archive)] == [True] * 4
