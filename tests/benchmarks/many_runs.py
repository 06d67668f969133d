"""Whether ten times the runs take more than ten times as long.

    python -m tests.benchmarks.many_runs [--runs 10]

Each run applies, proves, verifies and archives a one-line change in the sandbox. Each batch is one
`zqk run` in a new home, with four runs at a time, timed from the command's start to its exit.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.project import check_proven, make_project, sandboxed_home
from tests.support.zqk import add_change

AIM = 11


def batch(folder, count):
    repo = make_project(folder / "repo", settings="max_concurrent_runs = 4\n")
    names = [add_change(repo, f"fix-{number}") for number in range(count)]
    with sandboxed_home(folder) as zqk:
        began = time.perf_counter()
        ran = zqk.start("run", *names, "--repo", repo, "--json").finish(1200)
        seconds = time.perf_counter() - began
    check_proven(ran)
    return seconds


def main(folder, runs):
    few = batch(folder / "few", runs)
    many = batch(folder / "many", 10 * runs)
    print(f"{runs} runs: {few:.1f} s; {10 * runs} runs: {many:.1f} s")
    print(f"ten times the runs: {many / few:.1f} times as long, against an aim of at most {AIM}")
    return many / few <= AIM


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=10)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), parser.parse_args().runs) else 1)
