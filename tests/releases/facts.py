"""What the public API makes of a file. To record a release: its `python facts.py FOLDER`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import scratchgen


def checked(project):
    with suppress(scratchgen.InputError):  # it has no generated blocks
        return {report.block: report.ok for report in scratchgen.check(project)}
    return {}


def inspected(project):
    return {
        each.block: f"{each.role} {each.label}" for each in scratchgen.inspect(project).findings
    }


def ran(project):
    """What it says, each variable, and each list's length and sum."""
    player = scratchgen.Player(project)
    found = {"said": "\n".join(player.run(scratchgen.RunOptions(seed=0)).said)}
    for target in player.targets:
        found |= {f"{target.name}: {name}": value for name, value in target.variables.items()}
        for name, items in target.lists.items():
            total = sum(abs(item) for item in items if isinstance(item, float))
            found[f"{target.name}: list {name}"] = len(items) + total
    return found


def facts(path):
    added = scratchgen.added(path, "softsign").archive
    swapped = scratchgen.swapped(path, "softsign").archive
    return {
        "check": checked(path),
        "inspect": inspected(path),
        "run": ran(path),
        "add": checked(added),
        "swap": inspected(swapped),
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    recorded = {path.name: facts(path) for path in sorted(folder.glob("*3"))}
    (folder / "facts.json").write_text(json.dumps(recorded, indent=1) + "\n", "utf-8")
