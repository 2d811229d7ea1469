"""Pyodide, and the installed libraries and this package as bytecode for it."""

import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from scratchgen.studio.packing import downloads

# They are copied as installed, so the page computes with the same versions as the commands.
LIBRARIES = (
    *("drawsvg", "jinja2", "markupsafe", "lark", "lazy-loader", "mpmath"),
    *("jsonschema", "jsonschema-specifications", "referencing", "attrs"),
)

_HERE = Path(__file__).parent
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_COMPILED_FILES = ("python_stdlib.zip", "site.zip")
_NOT_NEEDED = re.compile(r"^\.\.|(^|/)(__pycache__|tests|benchmarks)/|\.(so|pyd|c)$")
_NOT_IN_A_BROWSER = re.compile(r"scratchgen/(cli/|studio/(packing/|web/js/|page\.py))")
_LICENCE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes]  # by the names under which the worker asks for them
    licences: dict[str, str]  # by what they cover


def bundle(doing: Callable[[str], object] = lambda step: None) -> Bundle:
    node = downloads.node_program("npm") and downloads.node_program("node")
    with tempfile.TemporaryDirectory(prefix="scratchgen-") as name:
        folder = Path(name)
        doing("Getting Python for the browser")
        pyodide = downloads.fetch_pyodide(folder)
        (rpds,) = distributions(path=[str(downloads.fetch_rpds(folder))])
        libraries = [*map(distribution, LIBRARIES)]
        with zipfile.ZipFile(folder / "sources.zip", "w", strict_timestamps=False) as sources:
            for member, path in _sources(libraries, rpds):
                sources.write(path, member)
        doing("Compiling, so that the page starts quickly")
        command = [node, str(_HERE / "precompile.mjs"), str(pyodide / "pyodide.mjs")]
        downloads.run(command, folder, "Node.js, which must be version 20 or later, failed")
        files = {name: (pyodide / name).read_bytes() for name in _PYODIDE_FILES}
        files |= {name: (folder / name).read_bytes() for name in _COMPILED_FILES}
        return Bundle(files, _licences([*libraries, rpds]))


def _sources(libraries: list[Distribution], rpds: Distribution) -> Iterator[tuple[str, Path]]:
    package = _HERE.parents[1]
    for path in sorted(package.rglob("*")):
        member = path.relative_to(package.parent).as_posix()
        if path.is_file() and not (_NOT_NEEDED.search(member) or _NOT_IN_A_BROWSER.match(member)):
            yield member, path
    for library in [*libraries, rpds]:
        for file in library.files or ():
            member = file.as_posix()
            # Of the metadata, only the version is ever asked for. The rest names local folders.
            is_record = ".dist-info/" in member and file.name != "METADATA"
            if not is_record and (library is rpds or not _NOT_NEEDED.search(member)):
                yield member, Path(str(file.locate()))


def _licences(libraries: list[Distribution]) -> dict[str, str]:
    found = {"scratchgen": _own_licence()}
    for name in ("Pyodide", "Python", "Emscripten"):
        found[name] = (_HERE / "licences" / f"{name.lower()}.txt").read_text("utf-8")
    return found | {f"{each.name} {each.version}": _licence_of(each) for each in libraries}


def _own_licence() -> str:
    in_a_checkout = _HERE.parents[2] / "LICENSE"
    if in_a_checkout.with_name("pyproject.toml").is_file():
        return in_a_checkout.read_text("utf-8")
    return _licence_of(distribution("scratchgen"))


def _licence_of(library: Distribution) -> str:
    files = (each for each in library.files or () if _LICENCE.match(each.name))
    return "\n".join(each.read_text("utf-8") for each in files)
