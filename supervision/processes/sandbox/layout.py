"""What each path is to a sandboxed program: hidden, readable or writable. The deepest rule wins.

Paths are plain text here, since a layout is made before every command and Path is several times slower.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum

_MOST_LINKS = 40

# Folders of sockets, such as /run and most of /var, are left out: a read-only socket still answers.
_LINUX_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys", "/snap"),
    *("/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew", "/etc/resolv.conf"),
    *("/var/lib/ca-certificates", "/var/lib/dpkg", "/var/lib/gems", "/var/cache/fontconfig"),
)
_MACOS_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/etc", "/opt", "/nix/store", "/Library", "/Applications"),
    # Not all of /System, since /System/Volumes/Data leads to every home.
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/var/db", "/var/select"),
    "/etc/resolv.conf",
)
SYSTEM = _MACOS_SYSTEM if sys.platform == "darwin" else _LINUX_SYSTEM
SYSTEM_KEYS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private")
# Under the home, these stay hidden even inside a folder that is listed, unless they are listed themselves.
HOME_KEYS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json", ".password-store", ".vault-token"),
    *(".git-credentials", ".netrc", ".pgpass", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml"),
    *(".config/gh", ".config/gcloud", ".config/git/credentials", ".config/op", ".local/share/keyrings"),
    "Library/Keychains",
)


class Access(IntEnum):
    HIDDEN = 0
    READ = 1
    WRITE = 2


def is_within(path: str, folders: Iterable[str]) -> bool:
    return f"{path}/".startswith(tuple([folder.rstrip("/") + "/" for folder in folders]))


def trace(path: str) -> tuple[str, dict[str, str]]:
    """Returns the real path, and the target of each link on the way to it."""
    real = ""
    links: dict[str, str] = {}
    waiting = path.split("/")[::-1]
    followed = 0
    while waiting:
        name = waiting.pop()
        if name == "..":
            real = real.rpartition("/")[0]
        elif name not in ("", "."):
            step = f"{real}/{name}"
            if followed == _MOST_LINKS or not os.path.islink(step):
                real = step
                continue
            followed += 1
            target = links[step] = os.readlink(step)
            waiting += target.split("/")[::-1]
            real = "" if target.startswith("/") else real
    return real or "/", links


class Layout:
    def __init__(self) -> None:
        self._rules: dict[str, Access] = {}
        self._links: dict[str, str] = {}

    def set(self, path: "str | os.PathLike[str]", access: Access) -> None:
        """Replaces any rule for that very path. One that doesn't exist gets none."""
        if os.path.exists(path):
            real, links = trace(os.fspath(path))
            self._rules[real] = access
            self._links |= links

    def reveal(self, path: str) -> None:
        """Makes it readable, unless that very path has a rule already."""
        if os.path.exists(path):
            real, links = trace(path)
            self._links |= links
            if self.access(real) is Access.HIDDEN:
                self._rules.setdefault(real, Access.READ)

    def access(self, real: str) -> Access:
        while real not in self._rules and real != "/":
            real = real.rpartition("/")[0] or "/"
        return self._rules.get(real, Access.HIDDEN)

    def rules(self) -> list[tuple[str, Access, Access]]:
        """Lists each path with its access and its parent's, outermost first."""
        return [
            (path, access, Access.HIDDEN if path == "/" else self.access(os.path.dirname(path)))
            for path, access in sorted(self._rules.items())
        ]

    def hidden_links(self) -> dict[str, str]:
        """Returns the links that lead to granted paths, and lie in folders that are hidden."""
        return {link: target for link, target in self._links.items() if self.access(link) is Access.HIDDEN}

    def as_grants(self) -> list[tuple[str, bool]]:
        """Lists paths, and whether each is writable, for a sandbox that can only grant whole trees."""
        hidden = [path for path, access in self._rules.items() if access is Access.HIDDEN]
        return [
            (part, access is Access.WRITE)
            for path, access, around in self.rules()
            if access > around
            for part in _around(path, hidden)
        ]


def _around(path: str, hidden: list[str]) -> Iterator[str]:
    """Yields the largest parts of a tree that hold nothing hidden."""
    holes = [each for each in hidden if is_within(each, [path])]
    if not holes:
        yield path
    elif path not in holes and os.access(path, os.R_OK):
        for entry in list(os.scandir(path)):
            if not entry.is_symlink():
                yield from _around(entry.path, holes)
