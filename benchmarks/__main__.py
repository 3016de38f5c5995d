"""Run every benchmark: `python -m benchmarks`, with `--quick` for a small trial."""

import subprocess
import sys

NAMES = (
    "reading",
    "startup",
    "scaling",
    "folders",
    "fetching",
    "referee",
    "tournament",
    "finding",
    "limits",
    "kills",
    "solver",
    "levels",
    "strategy",
)

if __name__ == "__main__":
    failed = False
    for name in NAMES:
        print(f"\n== {name}", flush=True)
        # A process each, so that one's memory does not count in another's peak.
        failed |= bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]]))
    sys.exit(failed)
