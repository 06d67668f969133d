"""A repository's git settings, with the user's own. Git is asked again once a file of them has changed."""

import os
from pathlib import Path
from threading import Lock

from cachetools import TTLCache, cached

from supervision.workspace.git.command import Git
from supervision.workspace.git.stamps import file_stamp, set_up_stamp

_REMEMBERED_SECONDS = 20  # A change to the system's file, or to one that is included, has no stamp.


def _stamp(git: Git) -> object:
    home = Path(os.path.expanduser("~"))
    users_files = [
        os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig",
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git/config"),
    ]
    variables = tuple((name, os.environ[name]) for name in os.environ if name.startswith("GIT_CONFIG_"))
    return git.git_dir, set_up_stamp(git.git_dir), variables, *map(file_stamp, users_files)


@cached(TTLCache(64, _REMEMBERED_SECONDS), key=_stamp, lock=Lock())
def all_settings(git: Git) -> list[tuple[str, str]]:
    """Lists each key with its value, in the order that git reads them. A key alone means "true"."""
    entries = (entry.partition("\n") for entry in git.names("config", "--list", "-z"))
    return [(key, value if has_value else "true") for key, has_value, value in entries]
