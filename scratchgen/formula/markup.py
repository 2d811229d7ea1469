"""What needs no parsing: look-alike signs, LaTeX's spelling and the trimmings of code.

Each replacement is as long as what it replaces, so that a caret still lands under what was typed.
"""

import re
import unicodedata

_PLAIN_SIGNS = str.maketrans(
    {
        **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width forms
        **dict.fromkeys("×·⋅∗•", "*"),
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("÷∕⁄", "/"),
        **dict.fromkeys("’‘′´ʼ", "'"),
        **dict.fromkeys("\ufeff\u200b\u2060\u2061\t$`", " "),
        "[": "(",
        "]": ")",
        "∼": "~",
        "ˆ": "^",
        "⩽": "≤",
        "⩾": "≥",
    }
)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa mu nu pi rho sigma tau phi omega"
_COMMANDS = {
    **{name: unicodedata.lookup(f"GREEK SMALL LETTER {name}") for name in _GREEK.split()},
    **dict.fromkeys(("left", "right", "quad", "qquad", "displaystyle", "textstyle"), ""),
    **{size + side: "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")},
    **dict.fromkeys(("cdot", "times", "ast"), "*"),
    **dict.fromkeys(("le", "leq", "leqslant"), "<="),
    **dict.fromkeys(("ge", "geq", "geqslant"), ">="),
    **dict.fromkeys(("lvert", "rvert", "vert"), "|"),
    **dict.fromkeys(("rfloor", "rceil"), ")"),
    **dict.fromkeys(("dfrac", "tfrac", "cfrac"), "frac"),
    "lambda": "λ", "varepsilon": "ε", "div": "/", "lt": "<", "gt": ">", "ne": "!=", "neq": "!=",
    "lfloor": "floor(", "lceil": "ceil(", "bmod": "mod", "land": "and", "lor": "or",
    "\\": "¶", "{": "{", "}": "}", "%": "%",
}  # fmt: skip
_LATEX = re.compile(
    r"\\(?P<edge>begin|end)\{(?P<environment>\w+)\*?\}"
    r"|\\(?:operatorname|mathrm|mathit|textrm|text|mbox) ?\{(?P<words>[^{}]*)\}"
    r"|_\{(?P<subscript>\w+)\}"
    r"|\\(?P<command>[A-Za-z]+|[\\{}%,;:! ()]|$)"
)
_DOCSTRING = re.compile(r"^[^\S\n]*+r?(\"\"\"|''').*?\1", re.MULTILINE | re.DOTALL)
_TRIMMINGS = re.compile(
    r"^\s*+(?:>>>|@[\w.]+.*|(?:from [\w.]+ )?import [\w.*]+(?: as \w+)?(?:, ?[\w.]+)*+ *(?:;|$))"
    r"|^```\w*|::[\w -]+"  # a fence round code, and a block's colour in scratchblocks
)
_QUOTED_SETTING = re.compile(r"(?<=approximate)( ?= ?)[\"'](\w+)[\"']")


def without_docstrings(source: str) -> str:
    return _DOCSTRING.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]), source)


def plain(line: str) -> str:
    line = _TRIMMINGS.sub(lambda found: " " * len(found[0]), re.sub(r"\s", " ", line))
    line = line.translate(_PLAIN_SIGNS)
    line = re.sub(r"(?<!\d)(\d++)\{,\}(\d+)", r" \1.\2 ", line)  # LaTeX's decimal comma
    return _LATEX.sub(_spelled_out, _QUOTED_SETTING.sub(r"\1 \2 ", line))


def _spelled_out(found: re.Match[str]) -> str:
    if found["subscript"]:
        text = f"_{found['subscript']}"
    elif found["edge"]:
        is_cases = found["environment"].endswith("cases")
        text = ("⟦" if found["edge"] == "begin" else "⟧") if is_cases else ""
    elif found["words"] is not None:
        text = " " + found["words"].replace("\\_", "_")
    else:
        command = found["command"]
        text = " " + _COMMANDS.get(command, command if command.isalpha() else "")
    has_subscript = found.string.startswith("_", found.end())
    return text.rjust(len(found[0])) if has_subscript else text.ljust(len(found[0]))
