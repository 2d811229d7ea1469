"""What a network's settings and size must stay within."""

from collections.abc import Sequence

from scratchgen.scratch.effects import LIST_LIMIT
from scratchgen.scratch.sb3.archive import WEBSITE_LIMIT, Archive
from scratchgen.support.errors import InputError

SEED_LIMIT = 9_999_999  # the blocks square the seed, and must not round it
MOST_STEPS = 10_000_000

_BYTES_A_NUMBER = 23  # as Scratch saves it; the mean in a trained model is about 21
_BYTES_A_BLOCK = 30  # that Scratch's own saving adds, at most


class TooLarge(InputError):
    """A network that Scratch could not hold or save."""


def require_whole(option: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise InputError(f"{option} must be a whole number from {low} to {high:,}, not {value}.")


def require_rate(rate: float) -> None:
    if not 0 < rate <= 1000:
        raise InputError("--learning-rate must be more than 0, and at most 1,000. Try 0.01.")


def trained_size(archive: Archive, lengths: Sequence[int], subject: str, advice: str) -> int:
    """The bytes that project.json stays under, once lists of these lengths have been filled."""
    if (longest := max(lengths)) > LIST_LIMIT:
        raise TooLarge(
            f"{subject} needs a list of {longest:,} items, and Scratch's hold {LIST_LIMIT:,}. "
            f"{advice}"
        )
    size = _BYTES_A_NUMBER * sum(lengths)

    size += len(archive.document_bytes())
    size += _BYTES_A_BLOCK * sum(len(target["blocks"]) for target in archive.targets)
    if size > WEBSITE_LIMIT:
        raise TooLarge(
            f"{subject} could grow to {size / 2**20:.1f} MB in training, and the Scratch website "
            f"saves 5 MB at most. {advice}"
        )
    return size
