"""A run's branch in the user's repository, and the hidden refs that keep its commits and trees alive.

Only ZQK and people write the branch. ZQK moves the hidden `tip` with it, so a branch that differs from that
ref holds a person's commits.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from supervision.engine.errors import Refused
from supervision.workspace.git.checkout import checkout_of
from supervision.workspace.git.command import GitFailed
from supervision.workspace.git.objects import Entries
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import differences

HIDDEN_REFS = "refs/zqk"
# An issue's run keeps the forge's tip of its target under this name, and never looks at the local branch.
FORGES_TARGET = "target"


class BranchInUse(Refused):
    """The user has the branch checked out, and their checkout can't follow it now."""


@dataclass(frozen=True)
class RunBranch:
    repository: Repository
    name: str
    uid: str  # No other run, of this home or another, has the same.

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.name}"

    @property
    def hidden(self) -> str:
        return f"{HIDDEN_REFS}/{self.uid}"

    def claim(self, base: str) -> str:
        """Creates the branch unless this run has it already, and returns its tip."""
        tip = self.repository.tip(self.name)
        known = self.repository.find(f"{self.hidden}/tip")
        if tip and not known:
            raise Refused(f"The branch {self.name} exists and is not this run's. Start the change again.")
        if tip:
            return tip
        tip = known or self.repository.resolve(base)
        commands = [f"create {self.ref} {tip}", f"update {self.hidden}/tip {tip}"]
        if not known:
            commands.append(f"update {self.hidden}/base {tip}")
        self._write(*commands)
        return tip

    def move(self, old: str, new: str, *, by_hand: bool = False) -> None:
        """Moves the branch if it is still at `old`. A checkout of it moves too. Raises BranchInUse."""
        if checkout := checkout_of(self.repository, self.name):
            try:
                checkout.advance(old, new, self.copied_files())
            except Refused as refusal:
                raise BranchInUse(f"{self.name} is checked out, and can't move. {refusal}") from refusal
        commands = [f"update {self.ref} {new} {old}"]
        if not by_hand:
            commands.append(f"update {self.hidden}/tip {new}")
        self._write(*commands)

    def keep(self, name: str, object_id: str) -> None:
        self._write(f"update {self.hidden}/{name} {object_id}")

    def keep_tree(self, tree: str, name: str) -> None:
        """Holds a tree under a name such as "apply-1", until the branch is deleted."""
        self.keep("trees/" + re.sub(r"[^\w-]", "-", name), tree)

    def kept(self, name: str) -> str | None:
        return self.repository.object_id(f"{self.hidden}/{name}")

    def add_base(self, commit: str) -> None:
        self.keep(f"bases/{commit}", commit)

    def bases(self) -> list[str]:
        """Lists the commit that the run began on, and each that it was updated from."""
        refs = (f"{self.hidden}/base", f"{self.hidden}/bases/")
        return self.repository.git("for-each-ref", "--format=%(objectname)", *refs).split()

    def copied_files(self) -> Entries:
        """Returns the change's files that were uncommitted when the run started, as they were then.

        Their paths start at the top, as a checkout's do.
        """
        git = self.repository.git.at_top
        base = self.kept("base")
        copied = self.kept("copied")
        if not base or not copied:
            return {}
        return {path: entry for path, (_, entry) in differences(git, base, copied).items() if entry}

    def delete(self) -> None:
        """Deletes the branch and the hidden refs. Git refuses while the branch is checked out somewhere."""
        if self.kept("tip") and self.repository.tip(self.name):
            self.repository.git("branch", "--delete", "--force", "--", self.name)
        refs = self.repository.git("for-each-ref", "--format=%(refname)", f"{self.hidden}/").split()
        self._write(*(f"delete {ref}" for ref in refs))

    def _write(self, *commands: str) -> None:
        """Writes all or none. A lock that outlasts git's wait for it was left by a killed process."""
        git = self.repository.git
        script = "".join(f"{command}\n" for command in commands)
        try:
            git("update-ref", "-m", "zqk", "--stdin", stdin=script)
        except GitFailed as error:
            if ".lock" not in str(error):
                raise
            for command in commands:
                with suppress(OSError):
                    (self.repository.git_dir / f"{command.split()[1]}.lock").unlink()
            git("update-ref", "-m", "zqk", "--stdin", stdin=script)
