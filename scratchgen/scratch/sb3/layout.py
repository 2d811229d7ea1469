"""How much room scripts and comments take. The editor lays nothing out by itself.

Sizes are in the editor's workspace units, and err on the large side.
"""

import math

from scratchgen.scratch.sb3.archive import Json

SCRIPT_GAP = 72
# The editor shoves a definition that has arguments up and left, by as much as 60, as it draws it.
COMMENT_GAP = 72

_MARGIN = 80
_ROW = 48
_EXTENSION_ROW = 56  # their icons make these blocks taller
_HAT = 32
_NESTING = 8  # each reporter inside another pads the row
_ARM = 32  # the bar under a branch
_EMPTY_BRANCH = 24
_CORE = ("motion", "looks", "sound", "event", "control", "sensing", "data", "procedures")

_COMMENT_WIDTH = 620
_COMMENT_COLUMNS = 76
_COMMENT_LINE = 20
_COMMENT_FRAME = 56


def comment_size(text: str) -> tuple[int, int]:
    lines = sum(math.ceil(max(len(line), 1) / _COMMENT_COLUMNS) for line in text.split("\n"))
    return _COMMENT_WIDTH, _COMMENT_FRAME + _COMMENT_LINE * lines


def stack_height(blocks: Json, top: str) -> int:
    """The height of the script that starts at `top`, whatever blocks it is made of."""
    height = _HAT
    seen: set[str] = set()
    statements = [top]
    while statements:
        key = statements.pop()
        entry = blocks.get(key)
        if key in seen or not isinstance(entry, dict):
            continue
        seen.add(key)
        opcode = entry["opcode"]
        height += _ROW if opcode.startswith(_CORE) else _EXTENSION_ROW
        arms = 2 if opcode == "control_if_else" else int(_has_branch(entry))
        branches = [
            held[1]
            for name, held in entry.get("inputs", {}).items()
            if name.startswith("SUBSTACK") and isinstance(held[1], str)
        ]
        height += arms * _ARM + (arms - len(branches)) * _EMPTY_BRANCH
        height += _NESTING * _nesting(blocks, entry, seen)
        statements += [*branches, entry.get("next") or ""]
    return height


def free_corner(target: Json) -> tuple[int, int]:
    """The top left corner of the free space below a target's scripts and comments."""
    blocks = target.get("blocks", {})
    boxes = [
        (comment.get("x"), comment.get("y"), comment.get("height") or 0)
        for comment in target.get("comments", {}).values()
    ]
    for key, entry in blocks.items():
        if isinstance(entry, list):  # a loose variable: [12, name, id, x, y]
            boxes += [(entry[3], entry[4], _ROW)] if len(entry) > 4 else []
        elif entry.get("topLevel"):
            boxes.append((entry.get("x"), entry.get("y"), stack_height(blocks, key)))
    if not boxes:
        return _MARGIN, _MARGIN // 2
    left = min(float(x or 0) for x, _, _ in boxes)
    bottom = max(float(y or 0) + height for _, y, height in boxes)
    return round(left), round(bottom) + SCRIPT_GAP


def _has_branch(entry: Json) -> bool:
    loops = ("control_if", "control_repeat", "control_for", "control_while", "control_all")
    return bool(entry["opcode"].startswith(loops)) or "SUBSTACK" in entry.get("inputs", {})


def _nesting(blocks: Json, statement: Json, seen: set[str]) -> int:
    """How many reporters deep a statement's slots go."""
    depth = 0
    level = [statement]
    while True:
        held = [
            content[1]
            for entry in level
            for name, content in entry.get("inputs", {}).items()
            if not name.startswith("SUBSTACK") and content[0] != 1
        ]
        if not held:
            return depth
        depth += 1
        keys = {key for key in held if isinstance(key, str) and key not in seen}
        seen |= keys
        level = [blocks[key] for key in keys if isinstance(blocks.get(key), dict)]
