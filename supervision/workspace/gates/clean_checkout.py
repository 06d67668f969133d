"""A folder that holds exactly one commit, with `copy` and `setup` done. It needs no run and no database.

It is reused, by one caller at a time. Between uses it keeps only what `setup` installed, while `setup` and
its inputs are unchanged, and a copy of the base's cargo build.
"""

import json
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from supervision.engine.settings import ProjectSettings
from supervision.processes.environment import child_environment
from supervision.processes.locks import hold_lock
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.stopping import never
from supervision.workspace.commands.environment import cargo_target, folder_environment
from supervision.workspace.commands.python_paths import forget_worktree
from supervision.workspace.commands.sandbox import for_folder, project_sandbox
from supervision.workspace.commands.shell import Shell
from supervision.workspace.files.paths import state_folder, under_any
from supervision.workspace.files.remove import remove_path
from supervision.workspace.files.save import save_text
from supervision.workspace.gates.recipes import setup_inputs, setup_recipe
from supervision.workspace.git import copy_files, trees
from supervision.workspace.git.command import Git
from supervision.workspace.git.plans import PLANS
from supervision.workspace.git.private_git import PrivateGit
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.snapshots import Snapshots

_NEVER_READ = 1_000_000_000  # This access time, in nanoseconds, is long before any real one.


def _mark_unread(file: Path) -> None:
    os.utime(file, ns=(_NEVER_READ, file.stat().st_mtime_ns))


def _was_read(file: Path) -> bool:
    return not file.exists() or file.stat().st_atime_ns != _NEVER_READ


def _notes_reads(file: Path) -> bool:
    """Says whether the disk that holds the file keeps access times."""
    _mark_unread(file)
    file.read_bytes()
    return _was_read(file)


@dataclass(frozen=True)
class CleanCheckout:
    repository: Repository
    path: Path
    settings: ProjectSettings
    masker: Masker
    should_stop: Callable[[], bool] = never
    warn: Callable[[str], None] = lambda _: None  # It is told of a `teardown` that failed.

    @property
    def folder(self) -> Path:
        """This is the project's folder in it, where commands run."""
        return self.repository.folder_in(self.path)

    @contextmanager
    def load(
        self, revision: str, *, parent: str | None = None, on_output: Callable[[str], None] | None = None
    ) -> Iterator[Shell]:
        """Yields a shell in a checkout of a commit, or of a tree on top of `parent`, and then tears it down.

        Raises SetupFailed or Stopped.
        """
        commit = self._as_commit(revision, parent)
        sandbox = self._with_own_caches(project_sandbox(self.repository, self.settings))
        inputs = self._setup_inputs(commit)
        lock = self._state / "lock"
        with hold_lock(lock, should_stop=self.should_stop):  # A killed worker's gate may not have ended yet.
            is_set_up = self._check_out(commit, self._made_by_setup(inputs))
        # A new id each time lets a `setup` that makes a database named for it run beside the run's own.
        plain = child_environment(run_id=f"clean_{secrets.token_hex(4)}", repo=self.repository.root)
        env = folder_environment(
            plain, repo=self.repository.root, folder=self.folder, setup=self.settings.setup
        )
        self._restore_build(cargo_target(env, self.folder))
        sandbox = for_folder(sandbox, self.folder)
        shell = Shell(self.folder, env, self.masker, lock, self.should_stop, on_output, sandbox=sandbox)
        try:
            if self.settings.setup and not is_set_up:
                self._set_up(shell, self.settings.setup, commit, inputs)
            yield shell
        finally:
            if self.settings.teardown:
                unstoppable = replace(shell, should_stop=never)
                if warning := unstoppable.tear_down(self.settings.teardown):
                    self.warn(warning)

    def keep_build(self, shell: Shell) -> None:
        """Saves the cargo build that was just made of the base, for later loads to start from."""
        target = cargo_target(shell.env, self.folder)
        if (target / ".rustc_info.json").is_file():
            draft = self._state / "base-build-draft"
            remove_path(draft)
            shutil.copytree(target, draft, symlinks=True)
            remove_path(self._state / "base-build")
            draft.rename(self._state / "base-build")

    @contextmanager
    def watching_plans(self) -> Iterator[Callable[[], bool]]:
        """Yields a function that says whether a file under openspec/ was read in the block.

        It goes by access times, so on a disk that keeps none it has to say yes.
        """
        files = self._plan_files()
        is_blind = bool(files) and not _notes_reads(files[0])
        for file in files:
            _mark_unread(file)
        yield lambda: is_blind or any(map(_was_read, files))

    @property
    def _state(self) -> Path:
        return state_folder(self.path)

    @property
    def _setup_note(self) -> Path:
        return self._state / "set-up.json"

    @property
    def _files(self) -> Snapshots:
        return Snapshots(self.path, self._state, self.repository.git_dir)

    @property
    def _git(self) -> Git:
        return self._files.git

    def _with_own_caches(self, sandbox: Sandbox) -> Sandbox:
        """A run can edit the packages in its caches, and a gate must not pass on those edits."""
        if sandbox.cache is None:
            return sandbox
        own = sandbox.cache / "clean"
        if not own.is_dir():
            self._forget_setup()  # What `setup` downloaded has gone, so it must run again.
            own.mkdir(exist_ok=True)
        return replace(sandbox, cache=own)

    def _as_commit(self, revision: str, parent: str | None) -> str:
        if commit := self.repository.find(revision):
            return commit
        return trees.make_commit(self.repository.git, revision, [parent] if parent else [], "Work to check")

    def _setup_inputs(self, commit: str) -> str | None:
        inputs = setup_inputs(self.repository.git, commit, self.settings) if self.settings.setup else None
        return inputs and f"{inputs} {setup_recipe(self.repository, self.settings)}"

    def _made_by_setup(self, inputs: str | None) -> list[str] | None:
        """Returns what the last `setup` made, if it would make the same again."""
        last = json.loads(self._setup_note.read_bytes()) if self._setup_note.exists() else None
        return last["made"] if inputs and last and last["inputs"] == inputs else None

    def _forget_setup(self) -> None:
        self._setup_note.unlink(missing_ok=True)

    def _check_out(self, commit: str, made: list[str] | None) -> bool:
        """Leaves nothing in the folder but the commit, the copies and `made`. Says whether that was kept."""
        self._state.mkdir(parents=True, exist_ok=True)
        if made is None:
            self._forget_setup()
        self.path.mkdir(exist_ok=True)
        (self._state / "zqk-index.lock").unlink(missing_ok=True)
        private_git = PrivateGit(self.repository, self.path / ".git", None)
        # Watching the plans changes their ctime, which must not make a gate's `git status` read them.
        private_git.create(("core.trustctime", "false"))
        self._git("read-tree", "--reset", "-u", commit)
        self._remove_untracked(made or [])
        if made and not all(os.path.lexists(self.path / path) for path in made):
            made = None
            self._forget_setup()
            self._remove_untracked([])
        self.folder.mkdir(parents=True, exist_ok=True)
        forget_worktree(self.path, with_installs=made is None)
        self._age_plans()
        private_git.move_to(commit, self._files.index)
        copy_files.clone_submodules(self._git, self.repository.top)
        if self.settings.copy:
            tracked = trees.index_entries(self._git)
            copy_files.copy_untracked(self.repository.git, self.path, self.settings.copy, tracked)
        return made is not None

    def _untracked(self) -> list[str]:
        """Lists ignored files too, with a folder standing for all that is in it."""
        return [path.rstrip("/") for path in self._git.names("ls-files", "-z", "--others", "--directory")]

    def _remove_untracked(self, kept: list[str]) -> None:
        is_kept = under_any(kept)
        for path in self._untracked():
            if not is_kept(path):
                remove_path(self.path / path)

    def _set_up(self, shell: Shell, command: str, commit: str, inputs: str | None) -> None:
        shell.set_up(command)
        self._git("read-tree", "--reset", "-u", commit)  # It may have rewritten a lock file.
        if inputs:
            made = [path for path in self._untracked() if path != f"{self.repository.prefix}target"]
            save_text(self._setup_note, json.dumps({"inputs": inputs, "made": made}), None)

    def _restore_build(self, target: Path) -> None:
        """Each file that differs from the base's was written after that build, so cargo sees it as new."""
        if not target.is_relative_to(self.path):
            remove_path(target)
        if (self._state / "base-build").is_dir() and not os.path.lexists(target):
            shutil.copytree(self._state / "base-build", target, symlinks=True)

    def _plan_files(self) -> list[Path]:
        return [path for path in (self.folder / PLANS).rglob("*") if path.is_file() and not path.is_symlink()]

    def _age_plans(self) -> None:
        """Git reads again each file written in its index's own second, which would count as a gate's read."""
        earlier = time.time() - 2
        fresh = [file for file in self._plan_files() if file.stat().st_mtime > earlier]
        for file in fresh:
            os.utime(file, (earlier, earlier))
        if fresh:
            self._git("update-index", "-q", "--refresh")
