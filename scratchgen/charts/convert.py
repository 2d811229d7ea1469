"""SVG to PNG or PDF with no browser, by the Typst library.

It takes each letter from whichever installed font has it, and brings a font of its own.
"""

from importlib.util import find_spec
from typing import Literal

from scratchgen.support.errors import InputError

# The picture and the words are passed as inputs, so neither is ever read as Typst's markup.
_PICTURE = b"""
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.width) * 1pt)
"""
_WORDS = b"#sys.inputs.words"


def converted(svg: str, kind: Literal["png", "pdf"], width: float, dots_per_inch: float) -> bytes:
    """The width is in points. The same picture always gives the same bytes."""
    if not find_spec("typst"):  # it has no wheel for Windows on ARM
        raise InputError(f"{kind.upper()} needs the library typst, which is not here. Use .svg.")
    import typst  # compiled, and large

    inputs = {"svg": svg, "width": str(width)}
    return typst.compile(_PICTURE, format=kind, ppi=dots_per_inch, sys_inputs=inputs)


def has_fonts_for(words: str) -> bool:
    import typst

    try:  # the standard for archives forbids a letter that no font has
        typst.compile(_WORDS, sys_inputs={"words": words}, pdf_standards="a-2b")
    except typst.TypstError:
        return False
    return True
