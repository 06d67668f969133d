"""Files that a filter such as git-crypt's keeps encrypted in the repository, and plain in a checkout."""

import re
from pathlib import Path

from supervision.workspace.git.command import Git

# Git-crypt and transcrypt keep their keys in these folders of the git folder.
KEY_FOLDERS = ("git-crypt", "crypt")

_FILTER = re.compile(r'^\[filter "([\w-]*crypt[\w-]*)"\]', re.MULTILINE)


def encrypting_filters(git_dir: Path) -> list[str]:
    """These tools write the repository's own configuration, so reading it saves starting git."""
    return _FILTER.findall((git_dir / "config").read_text(errors="replace"))


def encrypted_files(git: Git, git_dir: Path) -> list[str]:
    """Lists them from the index of `git`. A repository that is locked has none."""
    filters = encrypting_filters(git_dir)
    return (
        git.names("ls-files", "-z", "--", *(f":(top,attr:filter={name})" for name in filters))
        if filters
        else []
    )
