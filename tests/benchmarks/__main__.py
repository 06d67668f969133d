"""Runs the benchmarks, one after another: all of them, or those named.

python -m tests.benchmarks [NAME ...]
"""

import os
import platform
import subprocess
import sys

NAMES = (
    "hand_over",
    "live_lines",
    "flood",
    "many_runs",
    "one_change",
    "git_processes",
    "start_up",
    "run_exit",
    "sandbox_start",
    "anchor_throughput",
    "page_scaling",
)
# These time one part alone, for whoever tunes it.
PARTS = ("agent_driver", "guarded_processes", "snapshots")

if __name__ == "__main__":
    chosen = sys.argv[1:] or NAMES
    if unknown := set(chosen) - {*NAMES, *PARTS}:
        sys.exit(f"No benchmark is named {', '.join(unknown)}. Choose from: {', '.join(NAMES + PARTS)}.")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {sys.version.split()[0]}"
    )
    failed = False
    for name in chosen:
        print(f"\n== {name}", flush=True)
        failed |= bool(subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode)
    sys.exit(failed)
