"""Finding Chrome, Edge or Chromium, and printing a page to PDF with it."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from scratchgen.support.errors import InputError, RunError

SETTING = "SCRATCHGEN_BROWSER"

_ON_PATH = (
    *("google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge"),
    *("chromium", "chromium-browser"),
)
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_MAC = ("Google Chrome", "Microsoft Edge", "Chromium")
_FLAGS = (
    *("--headless", "--disable-gpu", "--no-first-run", "--no-pdf-header-footer"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--disable-extensions", "--use-mock-keychain", "--password-store=basic"),
)
_PATIENCE = 300  # seconds
_BY_HAND = (
    "Write the page as .html instead, open it in any browser, press Ctrl+P (Command+P on a Mac) "
    "and choose Save as PDF."
)


def find_browser() -> str | None:
    """The program that SCRATCHGEN_BROWSER names, or else the first in the usual places."""
    if setting := os.environ.get(SETTING):
        return shutil.which(setting.strip('"'))
    folders = filter(None, map(os.environ.get, _WINDOWS_FOLDERS))
    places = [Path(folder, program) for folder in folders for program in _WINDOWS]
    for folder in (Path("/Applications"), Path(os.environ.get("HOME", "/"), "Applications")):
        places += [folder / f"{name}.app" / "Contents" / "MacOS" / name for name in _MAC]
    return next(filter(None, map(shutil.which, [*_ON_PATH, *map(str, places)])), None)


def require_browser() -> str:
    if program := find_browser():
        return program
    if setting := os.environ.get(SETTING):
        raise InputError(f"{SETTING} is set to {setting}, which is not a program. {_BY_HAND}")
    raise RunError(f"A PDF needs Chrome, Edge or Chromium, and none was found. {_BY_HAND}")


def print_to_pdf(html: str, program: str) -> bytes:
    """The page, printed in a profile of its own, so that an open browser is left alone."""
    with TemporaryDirectory(prefix="scratchgen-", ignore_cleanup_errors=True) as folder:
        page, printed = Path(folder, "page.html"), Path(folder, "page.pdf")
        command = [program, *_FLAGS, f"--user-data-dir={folder}", f"--print-to-pdf={printed}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # it will not start as root otherwise
        try:
            page.write_text(html, encoding="utf-8")
            subprocess.run(
                [*command, page.as_uri()],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE,
                check=True,
            )
            pdf = printed.read_bytes()
        except (OSError, subprocess.SubprocessError) as error:
            raise RunError(f"{program} did not print the PDF. {_BY_HAND}") from error
    # Without its dates, one page always gives the same bytes. Spaces keep the offsets right.
    return re.sub(rb"/(?:Creation|Mod)Date \(D:[^)]*\)", lambda date: b" " * len(date[0]), pdf)
