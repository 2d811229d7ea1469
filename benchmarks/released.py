"""The last release, from the repository's history, to run beside today's code."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.judges.install import cached

COMMIT = "0b0155b"  # 0.1.0


def released_command() -> list[str]:
    """Takes the place of `scratchgen`. Its charts need matplotlib, which nothing here installs."""

    def unpack(folder: Path) -> None:
        archive = ["git", "archive", "--format=zip", COMMIT, "scratchgen", "templates"]
        packed = subprocess.check_output(archive, cwd=Path(__file__).parents[1])
        zipfile.ZipFile(io.BytesIO(packed)).extractall(folder)
        (folder / "templates").rename(folder / "scratchgen" / "templates")

    path = str(cached("release", COMMIT, unpack))
    start = f"import sys; sys.path.insert(0, {path!r}); from scratchgen.cli import main; main()"
    return [sys.executable, "-c", start]
