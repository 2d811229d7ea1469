"""Short ways to make and run small projects."""

import operator
from functools import reduce

from scratchgen.program.kinds import Kinds, kind_of_value
from scratchgen.runtime import Player, RunOptions
from scratchgen.scratch import builder as b
from scratchgen.scratch.effects import Kind
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import Script

FAST = b.signature("fast")


def kinds_of(program):
    """For a run that starts from the values in the file."""
    bodies = program.bodies
    start = {
        place: reduce(operator.or_, map(kind_of_value, sprite.saved(place)), Kind.NOTHING)
        for sprite in program.sprites
        for place in sprite.places
    }
    return Kinds(bodies, start.__getitem__)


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
