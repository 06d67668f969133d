"""Snapshots of 2,000 files, beside `git add -A && git write-tree`: python -m tests.benchmarks.snapshots"""

import statistics
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.worktree import Worktree
from tests.support.repos import git, make_repo


def report(name, step, times=40):
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        step()
        taken.append((time.perf_counter() - start) * 1000)
    print(f"{name}: median {statistics.median(taken):.1f} ms, best {min(taken):.1f} ms")


def main(folder):
    files = {f"src/{number % 100}/{number}.py": f"value = {number}\n" * 100 for number in range(2000)}
    repo = make_repo(folder / "repo", files)
    worktree, edits = Worktree(open_repository(repo), folder / "run", "zqk/bench"), count()
    report("create", lambda: worktree.create("main"), times=1)
    report("unchanged", worktree.snapshot)
    report("one edit", lambda: ((worktree.path / "a.py").write_text(str(next(edits))), worktree.snapshot()))
    report("reference, unchanged", lambda: (git(repo, "add", "-A"), git(repo, "write-tree")))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
