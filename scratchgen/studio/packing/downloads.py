"""The two things that are built for WebAssembly, fetched by npm and by pip."""

import shutil
import subprocess
import sys
from pathlib import Path

from scratchgen.support.errors import RunError

PYODIDE = "pyodide@314.0.8"
# The one compiled library, which jsonschema needs, as built for that Pyodide.
_RPDS = ("rpds-py==2026.12.2", "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14")


def node_program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise RunError(
        f"Writing the studio needs {name}, which is not installed. It comes with Node.js: get "
        "that from nodejs.org, open a new terminal and try again. The finished page needs neither."
    )


def fetch_pyodide(folder: Path) -> Path:
    """The folder that holds its files."""
    options = ("--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", ".")
    run([node_program("npm"), "install", PYODIDE, *options], folder, "npm could not get Pyodide")
    return folder / "node_modules" / "pyodide"


def fetch_rpds(folder: Path) -> Path:
    """The folder that it is installed in."""
    options = ("--only-binary=:all:", "--no-deps", "--no-compile", "--no-user", "--target=rpds")
    command = [sys.executable, "-m", "pip", "install", "--ignore-requires-python"]  # of ours
    run([*command, *_RPDS, *options], folder, "pip could not get rpds-py for the browser")
    return folder / "rpds"


def run(command: list[str], folder: Path, failure: str) -> None:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        said = "\n".join(f"    {line[:200]}" for line in done.stderr.strip().splitlines()[-8:])
        raise RunError(f"{failure}, so nothing was written. It said:\n{said}")
