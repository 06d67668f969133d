from datetime import date

import pytest

from supervision.engine.errors import Refused
from supervision.processes.masking import Masker
from supervision.workspace.changes.archive import archive_change
from supervision.workspace.commands.shell import Shell
from tests.support.repos import git, make_repo, write_files

TODAY = date(2026, 3, 1)
DELTA = {"openspec/changes/a/specs/cart/spec.md": "## ADDED Requirements\n"}
MERGE = "echo merged >> openspec/specs/cart.md\n"
MOVE = "mkdir openspec/changes/archive; mv openspec/changes/$2 openspec/changes/archive/2026-03-02-$2\n"


@pytest.fixture
def shell(tmp_path):
    files = {"openspec/changes/a/tasks.md": "- [x] 1 a\n", "openspec/specs/cart.md": "old\n"}
    (tmp_path / "bin").mkdir()
    return Shell(make_repo(tmp_path / "repo", files), {"PATH": str(tmp_path / "bin")}, Masker())


def install(shell, script):
    program = shell.worktree.parent / "bin/openspec"
    program.write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}")
    program.chmod(0o755)


def test_without_the_program_the_folder_is_moved_once(shell):
    write_files(shell.worktree, DELTA)
    first, again = archive_change(shell, "a", TODAY), archive_change(shell, "a", date(2026, 3, 2))
    assert first.folder == again.folder == shell.worktree / "openspec/changes/archive/2026-03-01-a"
    assert "were not merged" in first.message


@pytest.mark.parametrize("archived_by_0_1_0", [False, True])
def test_a_name_that_starts_with_a_date_is_given_no_second_one(shell, archived_by_0_1_0):
    name = "2026-01-02-b"
    folder = f"archive/2026-02-03-{name}" if archived_by_0_1_0 else name
    write_files(shell.worktree, {f"openspec/changes/{folder}/tasks.md": "- [x] b\n"})
    assert archive_change(shell, name, TODAY).folder.name == folder.removeprefix("archive/")


def test_an_open_task_or_a_missing_list_stops_it(shell):
    write_files(shell.worktree, {"openspec/changes/a/tasks.md": "- [ ] **Human-only** Look\n"})
    with pytest.raises(Refused, match="1 task still open"):
        archive_change(shell, "a", TODAY)
    (shell.worktree / "openspec/changes/a/tasks.md").unlink()
    with pytest.raises(Refused, match="is missing"):
        archive_change(shell, "a", TODAY)


def test_a_program_that_gives_up_changes_nothing_even_if_it_exits_0(shell):
    write_files(shell.worktree, DELTA)
    install(shell, f"{MERGE}echo Validation failed")
    with pytest.raises(Refused, match="Validation failed"):
        archive_change(shell, "a", TODAY)
    assert git(shell.worktree, "diff") == ""


def test_a_change_without_deltas_does_not_depend_on_the_program(shell):
    install(shell, "exit 1")
    assert archive_change(shell, "a", TODAY).folder.name == "2026-03-01-a"


def test_specs_are_merged_once_after_a_crash(shell):
    class Dying(Shell):
        def run(self, *words):
            super().run(*words)
            raise SystemExit

    write_files(shell.worktree, DELTA)
    install(shell, MERGE)
    with pytest.raises(SystemExit):
        archive_change(Dying(**vars(shell)), "a", TODAY)
    install(shell, MERGE + MOVE)
    assert archive_change(shell, "a", TODAY).folder.name == "2026-03-02-a"
    assert (shell.worktree / "openspec/specs/cart.md").read_text() == "old\nmerged\n"
