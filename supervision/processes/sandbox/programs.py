"""Finding what a program needs to read, where it is installed outside the system's folders."""

import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple

from supervision.processes.sandbox.layout import SYSTEM, is_within, trace

# Shims find their programs here. Each is under the home, unless its variable moves it.
_VERSION_MANAGERS = {
    "PYENV_ROOT": ".pyenv",
    "NVM_DIR": ".nvm",
    "RUSTUP_HOME": ".rustup",
    "VOLTA_HOME": ".volta",
    "ASDF_DATA_DIR": ".asdf",
    "RBENV_ROOT": ".rbenv",
    "NODENV_ROOT": ".nodenv",
    "GOENV_ROOT": ".goenv",
    "SDKMAN_DIR": ".sdkman",
    "FNM_DIR": ".local/share/fnm",
    "MISE_DATA_DIR": ".local/share/mise",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
    "PYTHONUSERBASE": ".local/lib",
    "PLAYWRIGHT_BROWSERS_PATH": ".cache/ms-playwright",
    "CYPRESS_CACHE_FOLDER": ".cache/Cypress",
    "PUPPETEER_CACHE_DIR": ".cache/puppeteer",
}
_VERSION_FILES = (".tool-versions", ".python-version", ".nvmrc", ".node-version", ".ruby-version")
_PATH_VARIABLE = re.compile(
    r"(PYTHON|MYPY|NODE_|CLASS|LD_LIBRARY_|DYLD_LIBRARY_|LIBRARY_|PKG_CONFIG_|GEM_|C|C_INCLUDE_)PATH|PERL5LIB"
    r"|(JAVA|GEM|ANDROID|MAVEN|GRADLE|CUDA)_HOME|GOROOT|DOTNET_ROOT|CONDA_PREFIX|PYTHONPYCACHEPREFIX"
    r"|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)|GIT_SSL_CAINFO|PIP_(CERT|CONSTRAINT)"
)
_SYSTEM_PROGRAMS = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")
_BIN_FOLDERS = ("bin", "sbin", "shims")
# Any folder may have a bin/. One with these too is an installation, and holds nothing else of the user's.
_INSTALLATION_MARKS = ("pyvenv.cfg", "conda-meta", "pkg/tool", "lib/jvm.cfg", "lib/rustlib", "include/node")
_INSTALLED_PARTS = (
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "pyvenv.cfg",
    "node_modules",
    "package.json",
)
_BROAD_UNDER_HOME = (".local", ".local/share", ".local/state", ".config", ".cache", "Library")
_PERSONAL_UNDER_HOME = ("Desktop", "Documents", "Downloads")
_BROAD = ("/", "/tmp", "/var", "/var/tmp", "/run", "/private/tmp")
_ABSOLUTE_PATH = re.compile(r"""(?<![\w}).$/])/[\w.@+/-]{3,}|(?<=['"])/[^'"$\n]{3,}(?=['"])""")
_HOME = re.compile(r"\$HOME\b|\$\{HOME\}|~(?=/)")
_SCRIPT_BYTES = 8192
_SEARCH_AGAIN_SECONDS = 60


class Needs(NamedTuple):
    readable: tuple[str, ...] = ()
    # Python drops an editable install whose folder is absent, before ZQK can point it at the worktree.
    present: tuple[str, ...] = ()


@dataclass(frozen=True)
class Bounds:
    """What a search for a program's needs must keep out of."""

    home: str
    checkout: str | None
    hidden: tuple[str, ...]  # Parts of these may be revealed, but never the whole.
    untrusted: tuple[str, ...]  # These hold keys, or links that an agent may have made.

    def is_broad(self, folder: str) -> bool:
        """Says whether a folder holds much besides the program that was found in it."""
        if folder in (*_BROAD, *self.hidden, self.checkout, tempfile.gettempdir()):
            return True
        return folder.removeprefix(f"{self.home}/") in (*_BROAD_UNDER_HOME, *_PERSONAL_UNDER_HOME)

    def is_always_readable(self, path: str) -> bool:
        return is_within(path, SYSTEM) and not is_within(path, self.hidden)

    def holds_hidden(self, folder: str) -> bool:
        return any(is_within(each, [folder]) for each in self.hidden)


def paths_in_environment(env: Mapping[str, str], home: str) -> Iterator[str]:
    """Yields the toolchains, libraries and certificates that the environment points at."""
    for variable, usual in _VERSION_MANAGERS.items():
        yield env.get(variable) or f"{home}/{usual}"
    yield from (f"{home}/{name}" for name in _VERSION_FILES)
    for name, value in env.items():
        if _PATH_VARIABLE.fullmatch(name):
            yield from value.split(os.pathsep)


def named_in(command: str) -> Iterator[Path]:
    """Yields the programs and scripts that a command of the user's names by their full paths."""
    home = os.path.expanduser("~")
    for path in _ABSOLUTE_PATH.findall(_HOME.sub(lambda _: home, command)):
        if _is_program(path):
            yield Path(path)


def needs_of(path: str, bounds: Bounds) -> Needs:
    """Returns what must be readable for a program, or for each in a folder of programs."""
    try:
        return _needs_of(path, bounds, (os.stat(path).st_mtime_ns, time.monotonic() // _SEARCH_AGAIN_SECONDS))
    except OSError:
        return Needs()


@lru_cache(maxsize=16)
def zqk_itself(bounds: Bounds) -> Needs:
    """The sandbox's first program, `zqk heartbeat` and the local agent all run on ZQK's own Python."""
    search = _Search(bounds)
    search.program(sys.executable)
    root = Path(__file__).parents[3]
    for path in (sys.prefix, sys.base_prefix, root, root / "supervision", root / "zqk_site"):
        search.take(str(path))
    for folder in sys.path:
        if folder.endswith("-packages"):
            search.take(folder)
    return search.needs()


@lru_cache(maxsize=512)
def _needs_of(path: str, bounds: Bounds, _stamp: object) -> Needs:
    search = _Search(bounds)
    if os.path.isdir(path):
        search.folder_of_programs(path)
    else:
        search.program(path)
    return search.needs()


class _Search:
    def __init__(self, bounds: Bounds) -> None:
        self._found: dict[str, None] = {}
        self._bounds = bounds
        self._seen: set[str] = set()
        self._present: list[str] = []

    def needs(self) -> Needs:
        return Needs(tuple(self._found), tuple(self._present))

    def take(self, path: str) -> str | None:
        """Notes a path that may be revealed, and returns where it really is."""
        real, links = trace(path)
        if not path.startswith("/") or not os.path.exists(real) or self._bounds.is_broad(real):
            return None
        if any(is_within(each, self._bounds.untrusted) for each in (real, *links)):
            return None
        if all(map(self._bounds.is_always_readable, (real, *links))):
            return real
        if links or not is_within(real, self._found):
            self._found[path] = None
        return real

    def folder_of_programs(self, folder: str) -> None:
        real = self.take(folder)
        if real is None or real in _SYSTEM_PROGRAMS:
            return
        self._installation_around(real)
        with suppress(OSError):
            for entry in list(os.scandir(real)):
                if entry.is_symlink():
                    # There may be thousands of links to the system's own programs, which need nothing.
                    if os.path.dirname(os.readlink(entry)) not in _SYSTEM_PROGRAMS:
                        self.program(entry.path)
                elif entry.is_file():
                    self._programs_named_in(entry.path)

    def program(self, path: str) -> None:
        if path in self._seen or not os.path.isfile(path):
            return
        self._seen.add(path)
        if not (real := self.take(path)):
            return
        # A virtual environment's Python is a link, and its packages are beside the link.
        for link in trace(path)[1]:
            if os.path.basename(os.path.dirname(link)) in _BIN_FOLDERS:
                self._installation_around(os.path.dirname(link))
        if self._bounds.is_always_readable(real):
            return
        self._package_around(real)
        self._programs_named_in(real)

    def _package_around(self, program: str) -> None:
        folder = os.path.dirname(program)
        if "/node_modules/" in program:
            self.take(program.partition("/node_modules/")[0] + "/node_modules")
        elif self._bounds.is_broad(folder):
            return
        elif self._bounds.holds_hidden(folder):
            for entry in list(os.scandir(folder)):  # A script may import the files beside it.
                if entry.is_file(follow_symlinks=False) and not entry.name.startswith("."):
                    self.take(entry.path)
        else:
            self.take(folder)
            self._installation_around(folder)

    def _installation_around(self, folder: str) -> None:
        prefix, name = os.path.split(folder)
        if folder in self._seen:
            return
        self._seen.add(folder)
        if folder.endswith("/node_modules/.bin"):
            self.take(prefix)
        if name not in _BIN_FOLDERS or prefix in ("/", "/usr"):
            return
        self.take(folder)
        if any(os.path.exists(f"{prefix}/{mark}") for mark in _INSTALLATION_MARKS):
            self.take(prefix)
        for part in _INSTALLED_PARTS:
            self.take(f"{prefix}/{part}")
        if os.path.exists(f"{prefix}/pyvenv.cfg"):
            self._virtual_environment(prefix)

    def _virtual_environment(self, prefix: str) -> None:
        """It needs the Python that it was made from, and what was installed as editable."""
        for base in re.findall(r"(?m)^home *= *(.+)", _start_of(f"{prefix}/pyvenv.cfg")):
            self._installation_around(base.strip())
        packages = f"{escape(prefix)}/lib/*/site-packages"
        for file in (*glob(f"{packages}/*.pth"), *glob(f"{packages}/__editable__*_finder.py")):
            for folder in re.findall(r"""(?m)(?:^|(?<=['"]))/[^'"\n]+""", _start_of(file)):
                real = os.path.realpath(folder.strip())
                if self._bounds.checkout and is_within(real, [self._bounds.checkout]):
                    self._present.append(real)
                else:
                    self.take(folder.strip())

    def _programs_named_in(self, script: str) -> None:
        """A script needs its interpreter, and a wrapper needs the program that it starts."""
        text = _start_of(script)
        if not text.startswith("#!"):
            return
        first_line = text.partition("\n")[0]
        for path in _ABSOLUTE_PATH.findall(first_line):
            self.program(path)
        if re.search(r"\b(ba|da|z)?sh\b", first_line):
            for line in re.findall(r"(?m)^.*\bexec\b.*", text):
                for path in _ABSOLUTE_PATH.findall(_HOME.sub(lambda _: self._bounds.home, line)):
                    if _is_program(path):
                        self.program(path)


def _is_program(path: str) -> bool:
    is_script = path.endswith((".py", ".js", ".mjs", ".sh", ".jar", "/bin/activate"))
    return os.path.isfile(path) and (is_script or os.access(path, os.X_OK))


def _start_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(_SCRIPT_BYTES))
    except OSError:
        return ""
