"""Deciding what one command sees of the machine's files."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from supervision.processes.sandbox import caches, programs, tool_settings
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.sandbox.layout import (
    HOME_KEYS,
    SYSTEM,
    SYSTEM_KEYS,
    Access,
    Layout,
    is_within,
    trace,
)
from supervision.processes.sandbox.tiers import Tier
from supervision.processes.sandbox.tool_settings import SettingsFile

# The full tier makes its own of these.
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
_DARWIN_USER_TEMP_DIR = 65537


def home_of(env: Mapping[str, str]) -> str:
    return os.path.abspath(env.get("HOME") or os.path.expanduser("~"))


class Files:
    """Builds the layout, and changes `env` to suit it."""

    def __init__(
        self, sandbox: Sandbox, purpose: Purpose, env: dict[str, str], *, folder: Path, scratch: Path
    ) -> None:
        self.layout = Layout()
        self.copies: dict[str, str] = {}  # The full tier shows each copy at the path of its original.
        self._sandbox = sandbox
        self._purpose = purpose
        self._env = env
        self._scratch = scratch
        self._home = home_of(env)
        self._work_folders = [scratch, *sandbox.work_folders]
        # A project's subfolder gets no rule of its own, since an agent can replace it with a link.
        if not any(folder.is_relative_to(each) for each in sandbox.work_folders):
            self._work_folders.append(folder)
        self._own = [os.path.realpath(path) for path in self._work_folders]
        self._keys = [f"{self._home}/{name}" for name in HOME_KEYS]
        homes = (self._home, os.path.expanduser("~"))
        hidden = [os.path.realpath(path) for path in (*homes, *map(str, sandbox.hidden))]
        real_home = os.path.realpath(self._home)
        untrusted = [*map(os.path.realpath, sandbox.write), *(f"{real_home}/{name}" for name in HOME_KEYS)]
        checkout = os.path.realpath(sandbox.checkout) if sandbox.checkout else None
        self._bounds = programs.Bounds(real_home, checkout, tuple(dict.fromkeys(hidden)), tuple(untrusted))

    def arrange(self, settings: list[SettingsFile], program: str) -> None:
        for path in SYSTEM:
            self.layout.set(path, Access.READ)
        for path in self._bounds.hidden:
            if path != "/":  # A user with no home has that one.
                self.layout.set(path, Access.HIDDEN)
        self._grant_what_is_listed()
        self._reveal_programs(program)
        self._reveal_settings(settings)
        self._hide_keys()
        if self._sandbox.tier is Tier.FILES:
            self._grant_devices()

    def _grant_what_is_listed(self) -> None:
        sandbox = self._sandbox
        for path in sandbox.read:
            self.layout.set(path, Access.READ)
        for path in sandbox.write:
            if not os.path.lexists(path):
                with suppress(OSError):
                    path.mkdir(mode=0o700, parents=True)
            self.layout.set(path, Access.WRITE)
        for path in sandbox.read_only:
            # People link these into their dotfiles. A link to another name may be an agent's.
            if os.path.basename(os.path.realpath(path)).lstrip(".") == path.name.lstrip("."):
                self.layout.set(path, Access.READ)
        for path in self._work_folders:
            self.layout.set(path, Access.WRITE)
        if sandbox.cache:
            self.layout.set(caches.writable_part(sandbox.cache), Access.WRITE)

    def _reveal_programs(self, program: str) -> None:
        on_path = self._env.get("PATH", os.defpath).split(os.pathsep)
        needs = [programs.zqk_itself(self._bounds)]
        for path in dict.fromkeys([program, *on_path, *map(str, self._sandbox.programs)]):
            if self._is_the_users(path):
                needs.append(programs.needs_of(path, self._bounds))
        for path in dict.fromkeys(path for each in needs for path in each.readable):
            self.layout.reveal(path)
        for path in (path for each in needs for path in each.present):
            if self.layout.access(path) is Access.HIDDEN:
                self.layout.set(path, Access.HIDDEN)  # The full tier then shows an empty folder.
        self._reveal(programs.paths_in_environment(self._env, self._home))

    def _reveal_settings(self, settings: list[SettingsFile]) -> None:
        env = self._env
        git, further = tool_settings.git_settings(env, self._home)
        further += tool_settings.local_registries(env, settings)
        credentials = []
        if self._purpose is Purpose.SETUP:
            credentials = tool_settings.credential_files(env, self._home, settings)
        further += caches.use_project_caches(env, self._sandbox, home=self._home, files=settings)
        if self._purpose is Purpose.SETUP:
            settings = [*(replace(file, public_text=file.text) for file in settings), *credentials]
        self._reveal(further)
        for file in [*settings, git] if git else settings:
            self._show(file)

    def _show(self, file: SettingsFile) -> None:
        if file.public_text == file.text:
            self.layout.reveal(file.path)
            return
        copy = self._scratch / f"{len(self.copies)}-{os.path.basename(file.path)}"
        copy.write_bytes(os.fsencode(file.public_text))
        folder, name = os.path.split(file.path)
        place = f"{os.path.realpath(folder)}/{name}"
        is_shown = self.layout.access(place) is not Access.HIDDEN
        self.copies[os.path.realpath(place) if is_shown else place] = str(copy)
        if self._sandbox.tier is Tier.FILES and file.variable:
            self._env.pop(file.variable.lower(), None)
            self._env[file.variable] = str(copy)

    def _hide_keys(self) -> None:
        sandbox = self._sandbox
        listed = {os.path.realpath(path) for path in (*sandbox.read, *sandbox.write)}
        if self._purpose is Purpose.SETUP:
            listed |= {os.path.realpath(path) for path in self._keys if path.endswith("credentials.toml")}
        for path in (*SYSTEM_KEYS, *self._keys):
            if not os.access(path, os.R_OK) or (real := os.path.realpath(path)) in listed:
                continue
            is_replaced = real in self.copies and sandbox.tier is Tier.FULL
            if self.layout.access(real) is not Access.HIDDEN and not is_replaced:
                self.layout.set(real, Access.HIDDEN)

    def _grant_devices(self) -> None:
        if sys.platform == "darwin":
            self.layout.set("/dev", Access.WRITE)
            # `mktemp` uses this folder there, whatever TMPDIR says.
            self.layout.set(os.confstr(_DARWIN_USER_TEMP_DIR) or self._scratch, Access.WRITE)
            return
        self.layout.set("/proc", Access.READ)  # Landlock closes other processes' environments and files.
        for name in _DEVICES:
            self.layout.set(f"/dev/{name}", Access.WRITE)

    def _reveal(self, paths: Iterable[str]) -> None:
        for path in dict.fromkeys(paths):
            if os.path.exists(path) and self._is_the_users(path):
                real, _ = trace(path)
                if not self._bounds.is_broad(real) and not is_within(real, self._bounds.untrusted):
                    self.layout.reveal(path)

    def _is_the_users(self, path: str) -> bool:
        """What an agent could have written, such as a link to a key, must never widen a sandbox."""
        if not path.startswith("/"):
            return False
        real, links = trace(path)
        return not any(is_within(each, self._own) for each in (real, *links))
