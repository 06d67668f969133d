"""A run's branch, and the hidden refs that hold its trees and remember what ZQK last committed."""

from contextlib import suppress
from dataclasses import dataclass

from supervision.engine.errors import Refused
from supervision.workspace.files.paths import matching
from supervision.workspace.git.command import GitFailed
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import (
    Entries,
    MergedTree,
    changed_paths,
    graft,
    make_commit,
    merge_trees,
    tree_entries,
    tree_of,
)


@dataclass(frozen=True)
class RunBranch:
    repository: Repository
    name: str
    hidden: str  # the run's own folder under refs/zqk/

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.name}"

    @property
    def merge_note(self) -> str:
        """While a merge is under way: a commit of its result, whose parents are the two sides."""
        return f"{self.hidden}/merging"

    def claim(self, base: str) -> str:
        """Create the branch unless this run has done so already, and return its tip."""
        tip = self.repository.tip(self.name)
        committed = self.repository.find(f"{self.hidden}/tip")
        if tip and not committed:
            raise Refused(f"The branch {self.name} exists and is not this run's. Start the change again.")
        if not tip:
            tip = committed or self.repository.resolve(base)
            first = () if committed else (f"update {self.hidden}/base {tip}",)
            self._write(f"create {self.ref} {tip}", f"update {self.hidden}/tip {tip}", *first)
        return tip

    def keep(self, name: str, object_id: str) -> str:
        ref = f"{self.hidden}/{name}"
        self._write(f"update {ref} {object_id}")
        return ref

    def kept(self, name: str) -> str | None:
        return self.repository.git.ask("rev-parse", "--verify", "--quiet", f"{self.hidden}/{name}")

    def sound_tip(self, never_committed: list[str], *, allow_rewrite: bool = False) -> str:
        """The commit to build on.

        Commits that an agent or a person added stay, unless they hold a file that must never be committed
        or rewrote ZQK's. Their work is not lost then: it is in the files, which the next commit takes.
        Where no commit follows, `allow_rewrite` keeps a rebase or an amended commit.
        """
        tip, committed = self.repository.tip(self.name), self.kept("tip")
        if not committed:
            return self.repository.resolve(self.ref)
        if not tip or tip == committed or self.repository.is_ancestor(tip, committed):
            return committed
        root = self.kept("base") if allow_rewrite else None
        if not self.repository.is_ancestor(root or committed, tip):
            return committed
        return committed if matching(never_committed, self._files_added(committed, tip)) else tip

    def _files_added(self, since: str, tip: str) -> list[str]:
        """By any commit between the two, even where a later one deleted the file."""
        git = self.repository.git
        commits = git("rev-list", "--first-parent", f"{since}..{tip}") + "\n"
        added = ("--no-commit-id", "--name-only", "--diff-filter=A")
        return git("diff-tree", "--stdin", "-r", "-m", "-z", *added, stdin=commits).split("\0")

    def move_to(self, commit: str) -> None:
        self._write(f"update {self.ref} {commit}", f"update {self.hidden}/tip {commit}")

    def commit(self, tree: str, message: str, parent: str) -> str | None:
        git = self.repository.git
        merged = self.merge_under_way(tree, parent)
        commit = None
        if merged:
            commit = make_commit(git, tree, [parent, f"{self.merge_note}^2"], message)
        elif tree_of(git, parent) != tree:
            commit = make_commit(git, tree, [parent], message)
        self.move_to(commit or parent)
        if self.kept("merging"):
            self._write(f"delete {self.merge_note}")
        return commit

    def copied_files(self) -> Entries:
        """The change's files that were uncommitted when the run started, as they were then."""
        git, base, copied = self.repository.git, self.kept("base"), self.kept("copied")
        if not base or not copied:
            return {}
        return dict(tree_entries(git, copied).items() - tree_entries(git, base).items())

    def merge_with(self, work: str, other: str) -> MergedTree:
        """The run's `work` merged with another commit.

        People commit a change's files after starting it. The run began from those very files, so its
        versions follow them, and are no conflict.
        """
        git = self.repository.git
        same = dict(self.copied_files().items() & tree_entries(git, other).items())
        if same and (fork := git.ask("merge-base", work, other)):
            without = graft(git, other, tree_entries(git, fork), same)
            other = make_commit(git, without, [other], "Without the change's own files")
        return merge_trees(git, work, other)

    def begin_merge(self, tree: str, parent: str, other: str) -> MergedTree:
        """Merge `other` into uncommitted work, and note it as a parent of the next commit."""
        git = self.repository.git
        ours = make_commit(git, tree, [parent], "Work in progress")
        merged = self.merge_with(ours, other)
        self.keep("merging", make_commit(git, merged.tree, [ours, other], "Merge in progress"))
        return merged

    def abandon_merge_at(self, tree: str) -> None:
        """Going back to where a merge began is not the same as resolving each conflict for our side."""
        git, note = self.repository.git, self.kept("merging")
        if note and tree_of(git, f"{note}^1") == tree_of(git, tree) != tree_of(git, note):
            self._write(f"delete {self.merge_note}")

    def merge_under_way(self, tree: str, parent: str) -> MergedTree | None:
        """The merge that `tree` descends from, if one was begun and is not committed.

        Going back to a tree from before it abandons it: to record its parent then would undo that
        parent's work when the branch is merged.
        """
        git, note = self.repository.git, self.kept("merging")
        if not note or self.repository.is_ancestor(f"{note}^2", parent):
            return None
        merged = self.merge_with(f"{note}^1", f"{note}^2")
        arrived = changed_paths(git, f"{note}^1", note) - set(merged.conflicts)
        undone = arrived and arrived <= changed_paths(git, note, tree)
        if undone and not arrived <= changed_paths(git, f"{note}^1", tree):
            return None
        return MergedTree(tree_of(git, note), merged.conflicts)

    def delete(self) -> None:
        """Git refuses while the branch is checked out somewhere."""
        if self.kept("tip") and self.repository.tip(self.name):
            self.repository.git("branch", "--delete", "--force", "--", self.name)
        self.delete_refs()

    def delete_refs(self) -> None:
        refs = self.repository.git("for-each-ref", "--format=%(refname)", f"{self.hidden}/").split()
        self._write(*(f"delete {ref}" for ref in refs))

    def _write(self, *commands: str) -> None:
        """All or none. Only this run writes these refs, so a lock that git waited out is a dead process's."""
        git, script = self.repository.git, "".join(f"{command}\n" for command in commands)
        try:
            git("update-ref", "-m", "zqk", "--stdin", stdin=script)
        except GitFailed as error:
            if ".lock" not in str(error):
                raise
            for command in commands:
                with suppress(OSError):
                    (self.repository.git_dir / f"{command.split()[1]}.lock").unlink()
            git("update-ref", "-m", "zqk", "--stdin", stdin=script)
