"""Short ways to make and run small projects."""

from scratchgen.runtime import Player, RunOptions
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import Script

FAST = b.signature("fast")


def project(*parts, **contents):
    """One sprite, Cat. Statements among the parts go under a green flag."""
    scripts = [part for part in parts if isinstance(part, Script)]
    statements = [part for part in parts if not isinstance(part, Script)]
    return new_project(Sprite("Cat", [b.when_flag_clicked(statements), *scripts], **contents))


def without_refresh(*statements):
    return FAST(), b.define(FAST, statements)


def said(*parts, **options):
    return Player(project(*parts)).run(RunOptions(timeout=60, **options)).said


def blocks_of(archive, opcode):
    blocks = archive.targets[-1]["blocks"]
    return [(key, entry) for key, entry in blocks.items() if entry["opcode"] == opcode]
