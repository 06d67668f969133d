"""A one-line change from `zqk run` to landed, beside the same steps in plain git.

    python -m tests.benchmarks.one_change [--runs 5]

The agents and the gate take no time, so all of it is ZQK's own: from the command's start to its exit. Each
run begins on a new base, is proven in the sandbox, and lands by `[merge] auto`. A project's first run has
every file to check out, twice, so it is given apart.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.project import BROKEN, LANDS_BY_ITSELF, check_proven, make_project, sandboxed_home
from tests.support.repos import commit, git, write_files
from tests.support.zqk import add_change

AIM_SECONDS = 2
AIM_RATIO = 2


def break_again(repo, number):
    write_files(repo, BROKEN | {"round.txt": f"{number}\n"})
    git(repo, "add", "app.sh", "round.txt")
    git(repo, "commit", "-q", "-m", "Break it")


def with_zqk(zqk, repo, number):
    break_again(repo, number)
    name = add_change(repo, f"fix-{number}")
    began = time.perf_counter()
    started = zqk.start("run", name, "--repo", repo, "--json")
    started.process.wait()
    seconds = time.perf_counter() - began
    check_proven(started.finish())
    assert git(repo, "show", "main:app.sh") == "TOTAL=2"
    return seconds


def with_git(repo, folder):
    began = time.perf_counter()
    git(repo, "worktree", "add", "-q", "-b", "by-hand", folder)
    commit(folder, {"app.sh": "TOTAL=3\n"})
    git(repo, "merge", "-q", "--ff-only", "by-hand")
    git(repo, "worktree", "remove", folder)
    git(repo, "branch", "-d", "by-hand")
    return time.perf_counter() - began


def measure(folder, files, runs):
    repo = make_project(folder / "repo", files, LANDS_BY_ITSELF)
    with sandboxed_home(folder) as zqk:
        first, *later = (with_zqk(zqk, repo, number) for number in range(runs + 1))
    median = statistics.median(later)
    print(f"{files:,} files: median {median:.2f} s (the project's first run: {first:.2f} s)")
    print(f"  reference, git worktree add, commit, merge and remove: {with_git(repo, folder / 'hand'):.2f} s")
    return median


def main(folder, runs):
    small = measure(folder / "small", 2_000, runs)
    large = measure(folder / "large", 20_000, runs)
    print(f"ten times the files: {large / small:.2f} times as long")
    print(f"aims: under {AIM_SECONDS} s on 2,000 files, and at most {AIM_RATIO} times that on 20,000")
    return small < AIM_SECONDS and large / small <= AIM_RATIO


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), parser.parse_args().runs) else 1)
