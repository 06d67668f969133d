"""What each tier adds to starting a command: python -m tests.benchmarks.sandbox_start"""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from supervision.engine.errors import Refused
from supervision.engine.settings import ProjectSettings
from supervision.processes.environment import child_environment
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Purpose
from supervision.workspace.commands.sandbox import for_folder, project_sandbox
from supervision.workspace.commands.shell import Shell
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.worktree import Worktree
from tests.support.repos import make_repo

ROUNDS = 40
TARGET_MILLISECONDS = 50


def milliseconds(repository, folder, mode):
    """From working out the sandbox to the end of `true`, with the PATH and home of whoever runs this."""
    settings = ProjectSettings.from_json({"sandbox": {"mode": mode}})
    env = child_environment(run_id=1, repo=repository.root)
    began = time.perf_counter()
    shell = Shell(folder, env, Masker(), sandbox=for_folder(project_sandbox(repository, settings), folder))
    result = shell.run_command("true", purpose=Purpose.GATE, timeout=60)
    assert result.passed, result.tail
    return (time.perf_counter() - began) * 1000


def main():
    with tempfile.TemporaryDirectory() as name:
        os.environ["ZQK_HOME"] = f"{name}/home"
        repository = open_repository(make_repo(Path(name, "repo"), {"a.txt": "a"}))
        folder = Path(name, "home/worktrees/1")
        Worktree(repository, folder).create(repository.resolve())
        times = {}
        for mode in ("off", "full", "files"):
            try:
                print(f"{mode}: the first start takes {milliseconds(repository, folder, mode):.0f} ms")
                times[mode] = []
            except Refused as refusal:
                print(f"{mode}: {refusal}")
        for _ in range(ROUNDS):
            for mode, taken in times.items():
                taken.append(milliseconds(repository, folder, mode))
    bare = median(times.pop("off"))
    print(f"off: {bare:.1f} ms, the median of {ROUNDS}")
    for mode, taken in times.items():
        target = f" (target: under {TARGET_MILLISECONDS})" if mode == "full" else ""
        print(f"{mode}: adds {median(taken) - bare:.1f} ms{target}")


if __name__ == "__main__":
    main()
