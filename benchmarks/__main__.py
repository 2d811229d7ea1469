"""Every benchmark, each in a process of its own: `python -m benchmarks`."""

import subprocess
import sys

RUNS = (
    ["list_blocks"],
    ["list_blocks", "--turbowarp"],
    ["vector_blocks"],
    ["vector_blocks", "--turbowarp"],
    ["networks"],
    ["networks", "--turbowarp"],
    ["transformer"],
    ["interpreter"],
    ["long_runs"],
    ["build_cost"],
    ["editing"],
    ["commands"],
    ["studio"],
)

if __name__ == "__main__":
    statuses = []
    for module, *options in RUNS:
        print(f"\n## python -m benchmarks.{module}", *options, flush=True)
        statuses.append(subprocess.call([sys.executable, "-m", f"benchmarks.{module}", *options]))
    sys.exit(int(any(statuses)))
