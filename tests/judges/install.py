"""Pinned npm packages, fetched once into a folder outside the checkout.

That is `~/.cache/scratchgen-tests`, or what SCRATCHGEN_TEST_CACHE names. It is safe to delete.
"""

import hashlib
import os
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.judges.availability import Unavailable

CACHE = Path(os.environ.get("SCRATCHGEN_TEST_CACHE") or Path.home() / ".cache/scratchgen-tests")
SCRIPTS = Path(__file__).with_name("js")

SCRATCH_VERSION = "15.1.1"


def cached(name: str, key: object, fill: Callable[[Path], object]) -> Path:
    """A folder that `fill` makes once for each key.

    It appears whole, by a rename, so neither parallel workers nor a killed run can spoil it.
    """
    folder = CACHE / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:12]}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE, prefix="partial-") as partial:
            draft = Path(partial, name)
            draft.mkdir()
            fill(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():  # otherwise another worker finished first
                    raise
    return folder


def node_program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise Unavailable(f"{name} is not on PATH: install Node.js 20 or later")


def node_modules(*packages: str) -> Path:
    """The `node_modules` folder that holds the packages and all that they depend on."""

    def install(folder: Path) -> None:
        _npm(folder, "install", "--prefix", ".", "--no-audit", "--no-fund", *packages)

    return cached("node", packages, install) / "node_modules"


def browser_bundle(package: str) -> Path:
    """The `dist` folder of a package that needs none of its dependencies."""

    def unpack(folder: Path) -> None:
        _npm(folder, "pack", package)
        (tarball,) = folder.glob("*.tgz")
        with tarfile.open(tarball) as packed:
            wanted = (member for member in packed if member.name.startswith("package/dist/"))
            packed.extractall(folder, wanted, filter="data")
        tarball.unlink()

    return cached("bundle", package, unpack) / "package" / "dist"


def _npm(folder: Path, *arguments: str) -> None:
    command = [node_program("npm"), *arguments, "--ignore-scripts", "--loglevel=error"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise Unavailable(f"npm {' '.join(arguments)} failed: {done.stderr[-500:]}")
