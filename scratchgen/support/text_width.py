"""How wide a text is, worked out with no font at hand."""

import unicodedata

# Helvetica's widths, in thousandths of the size.
_WIDTHS = {
    letter: width
    for width, letters in {
        222: "ijl'|", 278: " !,./:;I[\\]ft", 333: "()-`r{}", 389: '*"', 469: "^", 500: "Jcksvxyz",
        584: "+<=>~−", 611: "FTZ", 667: "&ABEKPSVXY", 722: "CDHNRUw", 778: "GOQ", 833: "Mm",
        944: "%W@…",
    }.items()
    for letter in letters
}  # fmt: skip


def text_width(text: str, size: float) -> float:
    """In Helvetica or Arial. Chinese, Japanese and Korean letters are square."""
    wide = (unicodedata.east_asian_width(letter) in "WF" for letter in text)
    widths = (1000 if w else _WIDTHS.get(letter, 556) for letter, w in zip(text, wide, strict=True))
    return sum(widths) * size / 1000
