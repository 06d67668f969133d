"""The user's repository. Nothing here writes to it or takes a lock in it."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path, PurePosixPath

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.workspace.files.paths import inside
from supervision.workspace.git.command import Git
from supervision.workspace.git.object_reader import NoAnswer, look_up
from supervision.workspace.git.stamps import nearest_dot_git, set_up_stamp

_HEADS = "refs/heads/"
USUAL_MAIN_BRANCHES = ("main", "master", "trunk", "develop")

_NEAR_COMMITS = 5
_PROJECT_MARKS = ("zqk.toml", "openspec/changes")


@dataclass(frozen=True)
class Repository:
    """A repository as one project sees it. Paths are spelled from the project's folder."""

    root: Path  # This is the project's folder, which holds zqk.toml and openspec/.
    git_dir: Path  # the one that all its worktrees share
    prefix: str = ""  # It leads from the top of the checkout to `root`, as in "services/api/".

    @cached_property
    def top(self) -> Path:
        return Git(self.root, prefix=self.prefix).at_top.folder

    def folder_in(self, checkout: Path) -> Path:
        """Returns the project's folder in another checkout. Raises Refused where a link leads out of it."""
        if self.prefix:
            inside(checkout, self.prefix)
        return checkout / self.prefix

    @property
    def whole(self) -> "Repository":
        return Repository(self.top, self.git_dir)

    @cached_property
    def git(self) -> Git:
        # The ceiling stops git from settling on an enclosing repository if this one's .git has gone.
        return Git(self.root, prefix=self.prefix).with_variables(GIT_CEILING_DIRECTORIES=self.top.parent)

    def find(self, ref: str) -> str | None:
        """The commit that a branch, tag or id names."""
        if not ref or ref.startswith(("-", "^")):
            return None
        return self.object_id(f"{ref}^{{commit}}")

    def object_id(self, name: str) -> str | None:
        try:
            found = look_up(self.git, name)
        except NoAnswer:
            return None
        return found.id if found else None

    def resolve(self, ref: str = "HEAD") -> str:
        if commit := self.find(ref):
            return commit
        raise Refused(
            f'"{one_line(ref)}" is not a branch, tag or commit of {self.root}. See `git branch -a`.'
        )

    def tip(self, branch: str) -> str | None:
        """The commit of a local branch, even where a tag has the same name."""
        return None if re.search(r"[~^:]|@\{", branch) else self.find(_HEADS + branch)

    def current_branch(self) -> str | None:
        """None on a detached HEAD."""
        ref = self.git.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix(_HEADS)

    def branch_of(self, ref: str) -> str | None:
        """The local branch that a run started from `ref` is to be merged into, if there is one."""
        if ref == "HEAD":
            return self.current_branch()
        names = (ref.removeprefix(_HEADS), ref.removeprefix("origin/"))
        return next((name for name in names if self.tip(name)), None)

    def branches(self) -> list[str]:
        refs = self.git("for-each-ref", "--format=%(refname)", _HEADS).split("\n")
        return [ref.removeprefix(_HEADS) for ref in refs if ref]

    def main_branch(self, configured: str | None = None) -> str:
        """`main_branch` of zqk.toml, else the remote's default, a usual name or the branch checked out."""
        branches = self.branches()
        if configured:
            candidates = [configured]
        else:
            remote = self.git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
            default = remote.removeprefix("refs/remotes/origin/")
            candidates = [default, *USUAL_MAIN_BRANCHES, self.current_branch() or ""]
        if found := next((name for name in candidates if name in branches), None):
            return found
        missing = f'branch "{one_line(configured)}"' if configured else "main branch"
        raise Refused(f"{self.root} has no {missing}. Set `main_branch` in zqk.toml to one of its branches.")

    def uncommitted_paths(self) -> list[str]:
        """Staged, edited and untracked files; not ignored ones."""
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        git = self.git
        return sorted({git.from_project(entry[3:]) for entry in git.names(*status)})

    def unique_branches(self, changes: Iterable[str], taken: Collection[str] = ()) -> list[str]:
        """zqk/<change> for each, or the first of -2, -3... that is free. Earlier runs hold those `taken`."""
        used = {name.casefold() for name in (*self.branches(), *taken)}  # macOS ignores case in file names
        prefix = "zqk-" if "zqk" in used else "zqk/"
        # Git can't hold both a branch `a` and a branch `a/b`.
        used |= {name[: slash.start()] for name in used for slash in re.finditer("/", name)}
        chosen = []
        for stem in (prefix + _as_ref_part(change) for change in changes):
            names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
            chosen.append(next(name for name in names if name.casefold() not in used))
            used.add(chosen[-1].casefold())
        return chosen

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        if self._is_just_before(ancestor, commit):
            return True
        return self.git.ask("merge-base", "--is-ancestor", "--end-of-options", ancestor, commit) is not None

    def _is_just_before(self, ancestor: str, commit: str) -> bool:
        """A run's base is usually a few commits back, and seeing that needs no new process."""
        return any(self.find(f"{commit}~{steps}") == ancestor for steps in range(_NEAR_COMMITS))

    def worktree_records(self) -> dict[Path, Path]:
        """Each linked worktree's folder, with the folder in which git keeps its HEAD and index."""
        records = (self.git_dir / "worktrees").glob("*")
        return {folder: record for record in records if (folder := _folder_of(record))}


def open_repository(path: Path | str) -> Repository:
    """The repository that holds `path`, which may be any folder inside it.

    The project is the nearest folder with a zqk.toml or with changes, and else the whole repository.
    """
    repository = open_project(path)
    while repository.prefix and not is_project(repository.root):
        above = "".join(f"{name}/" for name in PurePosixPath(repository.prefix).parts[:-1])
        repository = Repository(repository.root.parent, repository.git_dir, above)
    return repository


def open_project(path: Path | str) -> Repository:
    """Opens a known project. It stays that folder, even on a branch that lacks its zqk.toml."""
    shown = one_line(str(path), 500)
    folder = os.path.expanduser(path)
    if not os.path.isdir(folder):
        state = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise Refused(f"{shown} {state}. Give the folder of a git repository; if it has moved, its new path.")
    real = Path(folder).resolve()
    dot_git = nearest_dot_git(real)
    repository = _locate(real, (dot_git, set_up_stamp(dot_git)))
    if not repository.find("HEAD"):
        raise Refused(
            f"{repository.top} has no commit yet, and a run starts from one. "
            'Run `git add -A && git commit -m "Start"` there.'
        )
    return repository


@lru_cache(maxsize=256)
def _locate(folder: Path, _stamp: object) -> Repository:
    shown = one_line(str(folder), 500)
    done = Git(folder).run(
        "rev-parse", "--is-bare-repository", "--git-common-dir", "--show-toplevel", ok=None
    )
    if done.output.startswith("true\n"):
        raise Refused(f"{shown} is a bare repository, with no files. Clone it, and give the clone's folder.")
    if "not a git repository" in done.errors:
        raise Refused(
            f"{shown} is not a git repository. Run `git init` there and commit, or give another path."
        )
    if done.code:
        raise Refused(f"Git can't use {shown}: {one_line(done.errors, 500)}. Give the folder of a checkout.")
    _, git_dir, top_name = done.output.removesuffix("\n").split("\n", 2)
    top = Path(top_name).resolve()
    root = folder if top in folder.parents else top
    prefix = "".join(f"{name}/" for name in root.relative_to(top).parts)
    return Repository(root, (folder / git_dir).resolve(), prefix)


def is_project(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _PROJECT_MARKS)


def _as_ref_part(name: str) -> str:
    safe = re.sub(r"[^\w.-]+|\.{2,}", "-", name).encode()[:150].decode(errors="ignore").strip("-.")
    return re.sub(r"\.lock$", "-lock", safe) or "change"


def _folder_of(record: Path) -> Path | None:
    try:
        link = os.fsdecode((record / "gitdir").read_bytes()).removesuffix("\n")
    except OSError:
        return None  # it is being made or removed
    return Path(os.path.normpath(record / link)).parent if link else None
