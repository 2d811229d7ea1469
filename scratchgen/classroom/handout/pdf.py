"""Finding Chrome, Edge or Chromium, and printing a page to PDF with it."""

import os
import re
import shutil
import subprocess
import sys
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
    *("--no-default-browser-check", "--disable-search-engine-choice-screen"),
    *("--disable-default-apps", "--disable-component-extensions-with-background-pages"),
    *("--disable-field-trial-config", "--disable-breakpad", "--no-service-autorun"),
    "--disable-dev-shm-usage",  # containers have little of it
    # Edge would start itself anew on Windows, and seem to be done; on a Mac, start its updater.
    *("--edge-skip-compat-layer-relaunch", "--disable-edgeupdater", "--disable-updater-scheduler"),
    # Chrome would start anew to drop an administrator's rights, and Edge would ask to sign in.
    "--disable-features=AutoDeElevate,msForceBrowserSignIn",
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
    # A snap, such as Ubuntu's Chromium, has a /tmp of its own, but sees the visible folders of the
    # home. It may also stand behind a script of any name, which only the attempt shows.
    places = [None, Path.home()] if sys.platform == "linux" else [None]
    failure = None
    for place in reversed(places) if "snap" in Path(program).parts else places:
        try:
            pdf = _printed(html, program, place)
        except (OSError, subprocess.SubprocessError) as error:
            failure = error
            if isinstance(error, subprocess.TimeoutExpired):
                break
        else:
            # Without its dates, one page always gives the same bytes. Spaces keep the offsets.
            return re.sub(rb"/(?:Creation|Mod)Date \(D:[^)]*\)", lambda at: b" " * len(at[0]), pdf)
    raise RunError(f"{program} did not print the PDF. {_BY_HAND}") from failure


def _printed(html: str, program: str, place: Path | None) -> bytes:
    with TemporaryDirectory(prefix="scratchgen-", dir=place, ignore_cleanup_errors=True) as folder:
        page, printed = Path(folder, "page.html"), Path(folder, "page.pdf")
        command = [program, *_FLAGS, f"--user-data-dir={folder}", f"--print-to-pdf={printed}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # it will not start as root otherwise
        page.write_text(html, encoding="utf-8")
        subprocess.run(
            [*command, page.as_uri()],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
            check=True,
        )
        return printed.read_bytes()
