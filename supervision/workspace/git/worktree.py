"""The folder in which a run works. Each step is safe to repeat after a crash in the middle of it.

It is not one of git's linked worktrees, which would share the user's stash, refs, settings and hooks. Whoever
runs git in it gets a private git folder, and only ZQK brings its files into the user's repository.
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from supervision.engine.errors import Refused
from supervision.workspace.files.paths import listed, state_folder, under_any
from supervision.workspace.files.remove import remove_path, remove_with_state
from supervision.workspace.files.save import save_text
from supervision.workspace.git import copy_files, trees
from supervision.workspace.git.hand_commits import carry_work_over
from supervision.workspace.git.objects import tree_of
from supervision.workspace.git.plans import without_ignored_plans
from supervision.workspace.git.private_git import PrivateGit
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.snapshots import CACHES, Snapshots, literal_rule
from supervision.workspace.git.spare import keep_spare, note_checkout, take_spare

# These files are in the worktree's state folder.
OWNER = "owner"
READY = "zqk-ready"
SET_UP = "zqk-set-up"


class WorktreeGone(Refused):
    """The folder was deleted. `create` with a kept tree brings it back."""


@dataclass(frozen=True)
class Worktree:
    """This is only a name for the folder, and cheap to make. With no branch it is detached."""

    repository: Repository
    path: Path
    branch: RunBranch | None = None
    spare: Path | None = None  # The project's worktrees hand their untouched files on through this folder.

    @property
    def folder(self) -> Path:
        """This is the project's folder in it, where commands run and from which paths are spelled."""
        return self.repository.folder_in(self.path)

    @property
    def state(self) -> Path:
        return state_folder(self.path)

    @property
    def private_git(self) -> PrivateGit:
        return PrivateGit(self.repository, self.path / ".git", self.branch.name if self.branch else None)

    @property
    def head(self) -> str:
        """This is the commit that the files are based on."""
        return self._files().head

    # Making and removing it

    def exists(self) -> bool:
        return self._is_ours() and (self.state / READY).exists() and (self.path / ".git").exists()

    def create(
        self,
        base: str,
        *,
        change_folder: str | None = None,
        tip: str | None = None,
        tree: str | None = None,
    ) -> str:
        """Makes the worktree, unless it is there, and returns a snapshot of it.

        A first call branches from `base` and copies in the change's folder, such as "openspec/changes/x".
        A folder that was lost or removed comes back with the files of `tree`, as work on top of `tip`.
        """
        with self._naming_disk_faults():
            if self.branch:
                self.branch.claim(base)
            if self.exists():
                self._refresh_private_git()
                return self.snapshot()
            commit = self.repository.resolve(tip or base)
            files = self._start_empty()
            self.private_git.create()
            self._check_out(files, commit)
            change_folder = change_folder and self.repository.prefix + change_folder
            files.add_rules([*_change_rules(change_folder), *CACHES])
            self.private_git.move_to(commit, files.index)
            self._note_index_time()
            if tree:
                files.restore(tree)
            elif change_folder:
                copy_files.copy_change(self.repository.top, self.path, change_folder)
            copy_files.clone_submodules(files.git, self.repository.top)
            self.folder.mkdir(parents=True, exist_ok=True)
            start = files.take()
            if self.branch and not self.branch.kept("copied"):
                self.branch.keep("copied", start)
            (self.state / READY).touch()
        return start

    def remove(self) -> None:
        """Removes the folder, with whatever is uncommitted in it. The branch and kept trees stay."""
        if not self._is_ours():
            return
        with self._naming_disk_faults():
            (self.state / READY).unlink(missing_ok=True)
            if self.spare:
                keep_spare(Snapshots(self.path, self.state, self.repository.git_dir), self.spare)
            remove_with_state(self.path)

    # `copy` and `setup`

    def setup_recipe(self) -> str | None:
        """Returns what `finish_setup` was last given, or None where it never was."""
        mark = self._files().state / SET_UP
        return mark.read_text() if mark.exists() else None

    def copy(self, patterns: Sequence[str]) -> None:
        """Copies in the checkout's untracked files that the patterns name. They are never committed."""
        if not patterns:
            return
        files = self._files()
        with self._naming_disk_faults():
            files.add_rules(copy_files.copy_rules(self.repository.git, patterns))
            tracked = trees.index_entries(files.git)
            copy_files.copy_untracked(self.repository.git, self.path, patterns, tracked)

    def finish_setup(self, before: str, recipe: str = "") -> None:
        """Keeps what `setup` did since the snapshot `before` out of the run's work.

        Its new files stay, and are never committed. Tracked files that it rewrote are put back.
        """
        files = self._files()
        files.leave_out(files.paths_new_since(before))
        files.restore(before)
        self.note_setup(recipe)

    def note_setup(self, recipe: str) -> None:
        save_text(self.state / SET_UP, recipe, None)

    # The files

    def snapshot(self) -> str:
        """Returns a tree of the files as they are, without ignored files, copies and caches."""
        return self._files().take()

    def restore(self, tree: str) -> None:
        """Makes the files those of `tree`. What snapshots leave out stays as it is."""
        self._files().restore(tree)

    def restore_paths(self, tree: str, paths: Iterable[str]) -> str:
        """Makes these files or folders as they are in `tree`, there or absent, and returns the snapshot."""
        files = self._files()
        git = self.repository.git
        now = files.take()
        changed = list(filter(under_any(paths), trees.changed_paths(git, tree, now)))
        if not changed:
            return now
        restored = trees.graft(git, now, trees.entries_of(git, tree, changed), changed)
        files.restore(restored)
        return restored

    def changed_files(self, a: str, b: str) -> list[trees.FileChange]:
        return trees.changed_files(self.repository.git, a, b)

    def ignored_files(self) -> list[str]:
        return list(map(self.repository.git.from_project, self._files().ignored_files()))

    # The private git folder

    def include_forced_files(self) -> None:
        """Makes ignored files that were staged with `git add -f` a part of the work."""
        files = self._files()
        if self.private_git.index.is_file() and self._index_time() != self._noted_index_time():
            files.include_forced(self.private_git.index)

    def stage(self, tree: str) -> None:
        """Makes the files those of `tree`, and stages them in the private git folder."""
        files = self._files()
        files.restore(tree)
        with files.index_of(tree) as index:
            self.private_git.move_to(self.head, index)

    def forget_private_commits(self) -> None:
        """Puts HEAD back where an agent or a command moved it. What they edited stays in the files."""
        if not self.private_git.is_intact() or not self.private_git.is_at(self.head):
            self._set_head(self.head)

    def adopt_private_commits(self) -> None:
        """Puts on the run's branch the commits that a person made in this folder. Raises BranchInUse."""
        branch = self._run_branch()
        head = self.head
        if self.private_git.is_at(head):
            return
        into = f"{branch.hidden}/by-hand"
        theirs = self.private_git.fetch("HEAD", into)
        if not theirs or not self.repository.is_ancestor(head, theirs):
            theirs = self.private_git.fetch(branch.ref, into) or head
        tip = branch.claim(head)
        if tip == head:
            branch.move(tip, theirs, by_hand=True)
        elif not self.repository.is_ancestor(theirs, tip) and theirs != head:
            branch.move(tip, self._join(head, tip, theirs), by_hand=True)
        self._set_head(theirs)

    # The run's branch

    def follow_branch(self) -> tuple[str, ...]:
        """Brings in commits that were put on the branch elsewhere, and keeps uncommitted work on top.

        Returns the files whose uncommitted edits conflicted with those commits, and so were left out.
        """
        branch = self._run_branch()
        head = self.head
        tip = self.repository.tip(branch.name) or branch.claim(head)
        if tip == head:
            return ()
        work = self.snapshot()
        carried = carry_work_over(self.repository, work, old_tip=head, new_tip=tip)
        if carried.conflicts:
            branch.keep_tree(work, f"before-{tip[:10]}")
        self.restore(carried.tree)
        self.private_git.refresh()
        self._set_head(tip)
        return carried.conflicts

    def commit(self, tree: str, message: str, *, base: str) -> str:
        """Commits `tree` on the branch, and returns the commit that the files are then based on.

        A `base` that was merged into the files becomes a second parent. A plan that the user ignores stays
        in the files only. Nothing is committed where nothing has changed, or where a person has just moved
        the branch. Raises BranchInUse.
        """
        branch = self._run_branch()
        git = self.repository.git
        head = self.head
        with_plan, tree = tree, without_ignored_plans(git, tree, head, base)
        if tree != with_plan:
            branch.keep_tree(with_plan, "with-plan")
        parents = [head] if self.repository.is_ancestor(base, head) else [head, base]
        if parents == [head] and tree_of(git, head) == tree:
            return head
        if self.repository.tip(branch.name) != head:
            return head
        commit = trees.make_commit(git, tree, parents, message)
        branch.move(head, commit)
        self._set_head(commit)
        return commit

    def _join(self, head: str, tip: str, theirs: str) -> str:
        """A person has committed both in this folder and on the branch in their own checkout."""
        git = self.repository.git
        name = self._run_branch().name
        if self.repository.is_ancestor(tip, theirs):
            return theirs
        merged = trees.merge_three_way(git, base=head, ours=tip, theirs=theirs)
        if merged.conflicts:
            raise Refused(
                f"The commits in {self.path} conflict with those on {name} in {listed(merged.conflicts)}. "
                f"Run `git pull --no-rebase {self.repository.top} {name}` there, commit, then retry."
            )
        return trees.make_commit(git, merged.tree, [tip, theirs], f"Merge the worktree's commits into {name}")

    def _set_head(self, commit: str) -> None:
        """The private git folder moves first, so that after a crash it is never behind the noted head."""
        files = self._files()
        if not self.private_git.is_intact():
            self.private_git.create()
        with files.index_of(commit) as index:
            self.private_git.move_to(commit, index)
        files.set_head(commit)
        self._note_index_time()

    def _note_index_time(self) -> None:
        (self.state / "index-time").write_text(self._index_time())

    def _index_time(self) -> str:
        return str(self.private_git.index.stat().st_mtime_ns)

    def _noted_index_time(self) -> str:
        note = self.state / "index-time"
        return note.read_text() if note.exists() else ""

    def _refresh_private_git(self) -> None:
        if self.private_git.is_intact():
            self.private_git.refresh()
        else:
            self._set_head(self.head)

    def _run_branch(self) -> RunBranch:
        if self.branch is None:
            raise ValueError("a detached worktree has no branch")
        return self.branch

    def _owner(self) -> str:
        return self.branch.uid if self.branch else "detached"

    def _is_ours(self) -> bool:
        try:
            return (self.state / OWNER).read_text() == self._owner()
        except FileNotFoundError:
            return False

    def _files(self) -> Snapshots:
        if not self.repository.git_dir.is_dir():
            raise Refused(
                f"The repository {self.repository.root} was moved or deleted. Put it back, then retry."
            )
        if not self._is_ours() or not (self.path / ".git").exists():
            raise WorktreeGone(
                f"The worktree {self.path} was deleted. Retry makes it again from the last tree kept."
            )
        return Snapshots(self.path, self.state, self.repository.git_dir)

    def _check_out(self, files: Snapshots, commit: str) -> None:
        recipe = self.private_git.recipe()
        if self.spare:
            take_spare(self.repository, files, self.spare, commit, recipe)
        note_checkout(files, files.check_out(commit), recipe)

    def _start_empty(self) -> Snapshots:
        self.remove()
        # After an older backup was restored, the folder may hold the work of a run that is now unknown.
        if self.path.exists() and any(self.path.iterdir()):
            self.path.rename(self.path.with_name(f"{self.path.name}-unknown-{secrets.token_hex(4)}"))
        remove_path(self.state)
        save_text(self.state / OWNER, self._owner(), None)
        self.path.mkdir(exist_ok=True)
        return Snapshots(self.path, self.state, self.repository.git_dir)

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
    """Yields a clean, detached worktree of `ref`, and removes it afterwards."""
    worktree = Worktree(repository, path)
    worktree.remove()  # A crash may have left one.
    try:
        worktree.create(ref)
        worktree.copy(copy)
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
