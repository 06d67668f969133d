"""The folder in which a run works. Each step is safe to repeat after a crash in the middle of it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from supervision.engine.errors import Refused
from supervision.processes.locks import locked_folder
from supervision.workspace.files.paths import anchored, is_under, key_of
from supervision.workspace.git import copy_files, trees
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.snapshots import CACHES, Snapshots, literal_rule

# Marks in git's record of the worktree, which go when it does.
_READY = "zqk-ready"
_SET_UP = "zqk-set-up"


class WorktreeGone(Refused):
    """The folder was deleted. `create` with a kept tree brings it back."""


@dataclass(frozen=True)
class Worktree:
    """Only a name for the folder, cheap to make. With no branch it is detached, and can't commit or keep."""

    repository: Repository
    path: Path
    branch: str | None = None

    def exists(self) -> bool:
        record = self._record()
        return record is not None and (record / _READY).exists() and (self.path / ".git").exists()

    def create(
        self,
        base: str,
        *,
        change_folder: str | None = None,
        copy: Sequence[str] = (),
        tree: str | None = None,
    ) -> str:
        """Make the worktree, unless it is there, and return a snapshot of it.

        A first call branches from `base` and copies in the change's folder, such as "openspec/changes/x".
        Where the folder was lost or removed, it comes back at the branch's tip, with the files of `tree`.
        """
        if self.exists():
            self._mend_link()
            self._clear_locks()
            return self.snapshot()
        with self._naming_disk_faults():
            commit = self.history.claim(base) if self.branch else self.repository.resolve(base)
            files = self._register(commit)
            files.check_out(commit)
            files.add_rules([*_change_rules(change_folder), *CACHES, *map(anchored, copy)])
            if tree:
                files.restore(tree)
            elif change_folder and commit == self.repository.resolve(base):
                copy_files.copy_change(self.repository.root, self.path, change_folder)
            copy_files.clone_submodules(files.git, self.repository.root)
            copy_files.copy_untracked(self.repository.git, self.path, copy)
            start = files.take()
            if self.branch and not self.copied_tree():
                self.history.keep("copied", start)
            (files.record / _READY).touch()
        return start

    def copied_tree(self) -> str | None:
        """The files as the run first had them: its base, with the change's folder."""
        return self.history.kept("copied")

    def needs_setup(self) -> bool:
        return not (self._files().record / _SET_UP).exists()

    def finish_setup(self, before: str) -> None:
        """Keep what `setup` did since the snapshot `before` out of the run's work.

        Its new files stay, and are never committed. Tracked files that it rewrote are put back.
        """
        files = self._files()
        files.add_rules(map(literal_rule, files.paths_new_since(before)))
        files.restore(before)
        (files.record / _SET_UP).touch()

    def snapshot(self) -> str:
        """The id of a tree of the files as they are, without ignored files, copies and caches."""
        return self._files().take()

    def keep(self, tree: str, ref_name: str) -> str:
        """Hold a tree under a hidden ref, such as "apply-1", until `delete_branch`. Returns the whole ref."""
        return self.history.keep("trees/" + re.sub(r"[^\w-]", "-", ref_name), tree)

    def restore(self, tree: str) -> None:
        """Make the files those of `tree`. What snapshots leave out stays as it is."""
        self._files().restore(tree)
        if self.branch:
            self.history.abandon_merge_at(tree)

    def restore_paths(self, tree: str, paths: Iterable[str]) -> str:
        """Make these files or folders as they are in `tree`, there or absent, and return the new snapshot."""
        files, wanted = self._files(), tuple(paths)
        now = files.take()
        changed = [path for path in trees.changed_paths(files.git, tree, now) if is_under(path, wanted)]
        if not changed:
            return now
        mended = trees.graft(files.git, now, trees.tree_entries(files.git, tree), changed)
        files.restore(mended)
        return mended

    def changed_files(self, a: str, b: str) -> list[trees.FileChange]:
        return trees.changed_files(self.repository.git, a, b)

    def commit(self, tree: str, message: str) -> str | None:
        """Commit `tree` on the run's branch and return the commit; None where it would change nothing."""
        commit = self.history.commit(tree, message, self.history.sound_tip(self._files().rules()))
        self._return_to_branch()
        return commit

    def drop_commits_that_edit(self, tree: str, paths: Iterable[str]) -> None:
        """Take an agent's commits off the branch if they made one of these files differ from `tree`."""
        git, ours, tip = self.repository.git, self.history.kept("tip"), self.history.sound_tip([])
        if ours and set(paths) & trees.changed_paths(git, ours, tip) & trees.changed_paths(git, tree, tip):
            self.history.move_to(ours)
            self._return_to_branch()

    def settle_branch(self) -> str:
        """Take off the branch any commit of an agent's that must not be there, and return its tip."""
        record = self._record()
        rules = Snapshots(self.path, record).rules() if record else []
        tip = self.history.sound_tip(rules, allow_rewrite=True)
        self.history.move_to(tip)
        return tip

    def remove(self) -> None:
        """Remove the folder, with whatever is uncommitted in it. The branch and kept trees stay."""
        record = self._record()
        with self._naming_disk_faults():
            if record and self.branch and self.history.kept("tip") and self.repository.tip(self.branch):
                self.settle_branch()
            if record or (self.path / ".git").is_file():
                self._clear(record)

    def delete_branch(self) -> None:
        """Remove the folder, the branch and the kept trees."""
        self.remove()
        with locked_folder(self.repository.git_dir):  # git reads every worktree's record
            self.history.delete()

    @property
    def history(self) -> RunBranch:
        if self.branch is None:
            raise ValueError("a detached worktree has no branch")
        # By path: two homes may each have a run 1 in the same repository.
        return RunBranch(self.repository, self.branch, f"refs/zqk/{key_of(self.path)}")

    def _record(self) -> Path | None:
        return self.repository.worktree_record(Path(os.path.realpath(self.path)))

    def _files(self) -> Snapshots:
        if not self.repository.git_dir.is_dir():
            raise Refused(
                f"The repository {self.repository.root} was moved or deleted. Put it back, then retry."
            )
        record = self._record()
        if record is None or not (self.path / ".git").exists():
            raise WorktreeGone(
                f"The worktree {self.path} was deleted. Retry makes it again from the last tree kept."
            )
        return Snapshots(self.path, record)

    def _register(self, commit: str) -> Snapshots:
        if record := self._record():
            self._clear(record)
        elif self.path.exists() and any(self.path.iterdir()):
            raise Refused(
                f"{self.path} is not a worktree of {self.repository.root}. Move it away, then retry."
            )
        self.path.parent.mkdir(parents=True, exist_ok=True)
        start = (
            ("--", str(self.path), self.branch) if self.branch else ("--detach", "--", str(self.path), commit)
        )
        with locked_folder(self.repository.git_dir):  # git trips over another worktree's half-written record
            self.repository.git("worktree", "add", "--quiet", "--no-checkout", *start)
        return self._files()

    def _clear(self, record: Path | None) -> None:
        """Not `git worktree prune`, which would also drop the user's worktrees on an unplugged disk."""
        if record:
            (record / _READY).unlink(missing_ok=True)
        copy_files.remove_path(self.path)
        if record:
            with locked_folder(self.repository.git_dir):
                copy_files.remove_path(record)

    def _return_to_branch(self) -> None:
        """For whoever runs git here next, wherever an agent left HEAD and the index."""
        git = self._files().git
        self._clear_locks()
        git("symbolic-ref", "HEAD", self.history.ref)
        git("reset", "--quiet", "--mixed", "HEAD", "--")

    def _clear_locks(self) -> None:
        """ZQK's steps run between agents, so a lock here is that of a git that was killed."""
        record = self._files().record
        for lock in ("index.lock", "HEAD.lock", "ORIG_HEAD.lock"):
            (record / lock).unlink(missing_ok=True)

    def _mend_link(self) -> None:
        """After the repository has moved, the worktree still points to its old place."""
        link, wanted = self.path / ".git", b"gitdir: " + os.fsencode(self._files().record) + b"\n"
        if link.is_file() and link.read_bytes() != wanted:
            link.write_bytes(wanted)

    @contextmanager
    def _naming_disk_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Refused(
                f"Can't change the worktree {self.path}: {error}. Check the permissions and the free space."
            ) from error


@contextmanager
def throwaway(repository: Repository, path: Path, ref: str, copy: Sequence[str] = ()) -> Iterator[Worktree]:
    """A clean, detached worktree of `ref`, removed afterwards."""
    worktree = Worktree(repository, path)
    worktree.remove()  # one that a crash left
    try:
        worktree.create(ref, copy=copy)
        yield worktree
    finally:
        worktree.remove()


def _change_rules(folder: str | None) -> list[str]:
    """A change's files are the run's work, in its folder and in the archive, even where git ignores them."""
    if not folder:
        return []
    change = PurePosixPath(folder)
    homes = [literal_rule(str(home)) for home in (change, change.parent / "archive")]
    parents = [literal_rule(str(parent)) for parent in change.parents[:-1]]
    return [*(f"!{rule}/" for rule in (*parents, *homes)), *(f"!{home}/**" for home in homes)]
