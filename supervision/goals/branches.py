"""What git can tell of a change that was worked on outside ZQK."""

import re
from functools import cached_property

from supervision.engine.tasklist import open_tasks, parse_tasks
from supervision.goals.context import Context
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    TASKS,
    archived_folder,
    change_folder,
    change_path,
)
from supervision.workspace.git.merge import is_merged


class Branches:
    """The repository at one moment. Git is asked only once something needs it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._repository = context.repository
        self._git = context.repository.git

    @property
    def main(self) -> str:
        return self._context.branch

    def holds(self, ref: str, base: str) -> bool:
        """Whether the main branch has the work that `ref` has done since `base`."""
        return is_merged(self._repository, ref, self.main, base=base)

    def named_for(self, change: str) -> list[tuple[str, str]]:
        """Each with the commit that it was made at, so that one with no work isn't taken for merged."""
        found = [name for name in (f"zqk/{change}", change) if name in self._names]
        logs = [
            self._git("log", "--walk-reflogs", "--format=%H", f"refs/heads/{name}", "--") for name in found
        ]
        return [(name, log.split()[-1]) for name, log in zip(found, logs, strict=True) if log]

    def shows_finished(self, change: str) -> bool:
        """The change is archived on the main branch, or all its boxes are ticked there."""
        archived = re.compile(rf"{CHANGES}/{ARCHIVE}/(?:[0-9-]{{11}})?{re.escape(change)}")
        if any(map(archived.fullmatch, self._folders)):
            return True
        if change_path(change) not in self._folders:
            return False
        checklist = self._git.run("cat-file", "blob", f"{self._tip}:{change_path(change)}/{TASKS}", ok=None)
        tasks = parse_tasks(checklist.output)
        return bool(tasks) and not open_tasks(tasks)

    def has_vanished(self, change: str) -> bool:
        """A folder that is committed on some branch is only out of sight."""
        root = self._repository.root
        path = change_path(change)
        if change_folder(root, change).exists() or archived_folder(root, change) or path in self._folders:
            return False
        places = (path, f"{CHANGES}/{ARCHIVE}/*-{change}/*")
        return not self._git("rev-list", "-1", "--branches", f"^{self._tip}", "--", *places)

    @cached_property
    def _tip(self) -> str:
        return self._context.tip()

    @cached_property
    def _names(self) -> list[str]:
        return self._repository.branches()

    @cached_property
    def _folders(self) -> list[str]:
        """The changes on the main branch, archived ones included."""
        return self._git.names(
            "ls-tree", "-z", "--name-only", self._tip, "--", f"{CHANGES}/", f"{CHANGES}/{ARCHIVE}/"
        )
