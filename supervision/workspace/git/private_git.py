"""The git folder that an agent, `setup` or a gate finds in its worktree.

It borrows the repository's objects and starts with a copy of its refs. Stashes, tags, branches, settings and
hooks made there stay there. ZQK writes it as plain files, and never obeys its settings or hooks.
"""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from supervision.workspace.files.remove import remove_path
from supervision.workspace.git.command import Git, nul_separated
from supervision.workspace.git.encrypted import KEY_FOLDERS, encrypted_files, encrypting_filters
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.settings import all_settings
from supervision.workspace.git.stamps import refs_stamp

# Pushing is ZQK's job, and a remote may be one of the user's own folders.
NO_PUSH_URL = "pushing-is-turned-off://"

# These say who the user is, how files are stored, and where the project comes from.
_COPIED_SETTINGS = re.compile(
    r"(user|author|committer|filter|diff|merge|lfs)\..*"
    r"|core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile|attributesfile)"
    r"|extensions\.(objectformat|partialclone)"
    r"|remote\..*\.(url|fetch|promisor|partialclonefilter)"
)
_LOGIN = re.compile(r"(?:(?<=http://)|(?<=https://))[^/\s]*@")  # It is often a token.
_COPIED_REFS = ("refs/heads", "refs/tags", "refs/remotes")
_COPIED_FILES = ("shallow", "info/exclude", "info/attributes")
# A git that was killed leaves locks, and an agent may leave a merge or a rebase unfinished.
_LOCKS = ("index.lock", "HEAD.lock", "ORIG_HEAD.lock")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer")


@dataclass(frozen=True)
class PrivateGit:
    repository: Repository
    folder: Path
    branch: str | None  # Without a branch, HEAD is detached.

    @property
    def index(self) -> Path:
        return self.folder / "index"

    def is_intact(self) -> bool:
        """Says whether it is still a folder of its own, and not a link to some other repository."""
        return self.folder.is_dir() and not self.folder.is_symlink() and (self.folder / "config").is_file()

    def create(self, *settings: tuple[str, str]) -> None:
        """Makes it anew, with no HEAD yet."""
        remove_path(self.folder)
        for name in ("objects/info", "refs/heads", "refs/tags", "info", "hooks"):
            (self.folder / name).mkdir(parents=True)
        self.refresh()
        self._write("config", self._config(settings))

    def refresh(self) -> None:
        """Catches up with the repository, which may have moved, or gained commits and tags."""
        git_dir = self.repository.git_dir
        self._write("objects/info/alternates", f"{git_dir / 'objects'}\n")
        for name in _COPIED_FILES:
            if (git_dir / name).is_file():
                self._write(name, os.fsdecode((git_dir / name).read_bytes()))
        self._write("packed-refs", _listed_refs(self.repository, refs_stamp(git_dir, *_COPIED_REFS)))
        self.clear_locks()

    def recipe(self) -> str:
        """Names the settings that it was just made with, among them all that shape a checked-out file."""
        files = (self.folder / name for name in ("config", "info/attributes"))
        return hashlib.sha256(b"\0".join(file.read_bytes() for file in files if file.exists())).hexdigest()

    def clear_locks(self) -> None:
        """ZQK's steps run between agents, so a lock here is that of a git that was killed."""
        for name in _LOCKS:
            (self.folder / name).unlink(missing_ok=True)

    def is_at(self, commit: str) -> bool:
        try:
            return all((self.folder / name).read_text() == text for name, text in self._head_files(commit))
        except (OSError, UnicodeDecodeError):
            return False

    def move_to(self, commit: str, index: Path) -> None:
        """Puts HEAD at the commit, with a copy of an index that holds that commit's files."""
        self.clear_locks()
        for name in _UNFINISHED:
            remove_path(self.folder / name)
        remove_path(self.index)
        shutil.copy2(index, self.index)
        self._overlook_encrypted_files()
        for name, text in self._head_files(commit):
            self._write(name, text)

    def fetch(self, source: str, into: str) -> str | None:
        """Copies the commit that `source` names here to a ref of the repository, and returns it."""
        git = self.repository.git.with_settings("protocol.file.allow=always")
        quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        fetched = git.run("fetch", *quietly, "--", str(self.folder), f"+{source}:{into}", ok=None)
        return None if fetched.code else self.repository.find(into)

    def _overlook_encrypted_files(self) -> None:
        """This git folder has no key, so its git must never need to encrypt or decrypt a file."""
        git_dir = self.repository.git_dir
        git = Git(self.folder.parent).with_variables(
            GIT_DIR=git_dir, GIT_WORK_TREE=self.folder.parent, GIT_INDEX_FILE=self.index
        )
        if paths := encrypted_files(git, git_dir):
            git("update-index", "--skip-worktree", "-z", "--stdin", stdin=nul_separated(paths))

    def _head_files(self, commit: str) -> list[tuple[str, str]]:
        if self.branch is None:
            return [("HEAD", f"{commit}\n")]
        return [(f"refs/heads/{self.branch}", f"{commit}\n"), ("HEAD", f"ref: refs/heads/{self.branch}\n")]

    def _config(self, extra: tuple[tuple[str, str], ...]) -> str:
        settings = [
            ("core.repositoryformatversion", "1"),
            ("core.bare", "false"),
            ("core.splitindex", "false"),
        ]
        decrypting = tuple(f"diff.{name}." for name in encrypting_filters(self.repository.git_dir))
        for key, value in all_settings(self.repository.git):
            if _COPIED_SETTINGS.fullmatch(key) and not key.startswith(decrypting):
                settings.append((_LOGIN.sub("", key), _LOGIN.sub("", value)))
            if re.fullmatch(r"remote\..*\.url", key):
                settings.append((key.removesuffix("url") + "pushurl", NO_PUSH_URL))
        return "".join(_config_entry(key, value) for key, value in (*settings, *extra))

    def _write(self, name: str, text: str) -> None:
        """Replaces the file, so that a link left in its place is never written through."""
        path = self.folder / name
        for parent in reversed(Path(name).parents[:-1]):
            if (self.folder / parent).is_symlink() or not (self.folder / parent).is_dir():
                remove_path(self.folder / parent)
                (self.folder / parent).mkdir()
        remove_path(path)
        path.write_bytes(os.fsencode(text))


class _Borrower(Repository):
    @cached_property
    def git(self) -> Git:
        return Git(self.root, prefix=self.prefix).with_variables(GIT_DIR=self.git_dir, GIT_WORK_TREE=self.top)


def borrow(repository: Repository, git_dir: Path, head: str) -> Repository:
    """Returns the user's files with a new git folder, for ZQK alone, so that new trees are written there."""
    PrivateGit(repository, git_dir, None).create(("lfs.storage", str(repository.git_dir / "lfs")))
    (git_dir / "HEAD").write_text(f"{head}\n")
    for name in KEY_FOLDERS:
        (git_dir / name).symlink_to(repository.git_dir / name)
    borrower = _Borrower(repository.root, git_dir, repository.prefix)
    borrower.git("read-tree", head)
    return borrower


@lru_cache(maxsize=4)
def _listed_refs(repository: Repository, _stamp: object) -> str:
    return repository.git.run("for-each-ref", "--format=%(objectname) %(refname)", *_COPIED_REFS).output


def _config_entry(key: str, value: str) -> str:
    section, _, rest = key.partition(".")
    subsection, _, name = rest.rpartition(".")
    heading = f"{section} {_quoted(subsection)}" if subsection else section
    return f"[{heading}]\n\t{name} = {_quoted(value)}\n"


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
