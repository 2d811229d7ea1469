"""Run inside Pyodide, whose bytecode only it can write. The page would take seconds over this.

What the studio imports becomes bytecode. The rest stays as source, in case it is wanted.
"""

import importlib
import marshal
import pkgutil
import re
import site
import sys
import zipfile
from importlib.util import MAGIC_NUMBER, cache_from_source

_UNCHECKED = b"\1" + bytes(11)  # the rest of a header that asks for no comparison with a source
_IMPORTED_LATE = ("jsonschema", "encodings.utf_8_sig", "encodings.cp437", "encodings.cp1252")
_NEVER_WANTED = re.compile(
    r"(_pyrepl|dbm|http|multiprocessing|sqlite3|unittest|wsgiref|xml|xmlrpc)/|encodings/(cp|iso|mac)"
    r"|(_pydatetime|_pydecimal|_pyio|doctest|imaplib|mailbox|optparse|pdb|pickletools|pydoc)\.py"
)


def precompile() -> None:
    packages = site.getsitepackages()[0]
    standard_library = next(each for each in sys.path if each.endswith(".zip"))
    with zipfile.ZipFile("sources.zip") as sources:
        sources.extractall(packages)
    importlib.invalidate_caches()
    jobs = importlib.import_module("scratchgen.studio.jobs")
    for each in pkgutil.iter_modules(jobs.__path__, f"{jobs.__name__}."):
        importlib.import_module(each.name)
    for name in _IMPORTED_LATE:
        importlib.import_module(name)
    used = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    _rewrite(standard_library, "python_stdlib.zip", standard_library, used)
    _rewrite("sources.zip", "site.zip", packages, used)


def _rewrite(source: str, out: str, home: str, used: set[str | None]) -> None:
    """Nothing is compressed here: the browser unpacks the whole far faster than Python would."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(out, "w") as new:
        for name in old.namelist():
            content, path = old.read(name), f"{home}/{name}"
            if name.startswith("scratchgen/") and name.endswith(".py"):
                # The interpreter reads its own source, to translate it into WebAssembly.
                kept = {name: content, cache_from_source(name): _bytecode(content, path)}
            elif path in used and name.endswith(".py"):
                kept = {f"{name}c": _bytecode(content, path)}
            else:
                kept = {} if _NEVER_WANTED.match(name) else {name: content}
            for member, data in kept.items():
                new.writestr(zipfile.ZipInfo(member), data)


def _bytecode(source: bytes, path: str) -> bytes:
    code = compile(source, path, "exec", dont_inherit=True)
    return MAGIC_NUMBER + _UNCHECKED + marshal.dumps(code)
