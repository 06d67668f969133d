"""What a program is started for, and what it is allowed."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Self

from supervision.processes.sandbox.tiers import Tier, choose_tier


class Purpose(StrEnum):
    AGENT = "agent"
    SETUP = "setup"
    GATE = "gate"  # This is also the purpose of `teardown`, of a task's check and of archiving.
    GOAL = "goal"
    HOOK = "hook"
    PROBE = "probe"  # It only asks whether a program of the user's is there and works, so it runs unconfined.


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """What a program gets besides its working folder, the system, and the programs on its PATH."""

    mode: str | None = None  # Without one, ZQK_SANDBOX decides.
    checkout: Path | None = None  # The user's checkout is hidden, but its files name the registries.
    hidden: tuple[Path, ...] = ()
    work_folders: tuple[Path, ...] = ()  # ZQK made these for the work, and they are writable.
    cache: Path | None = None  # Package managers keep this project's downloads here.
    programs: tuple[Path, ...] = ()  # Each is readable, with what it needs.
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    read_only: tuple[Path, ...] = ()  # These are the settings inside a folder of `write`.
    stand_ins: tuple[tuple[Path, Path], ...] = ()  # The full tier shows each second folder as the first.
    hosts: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    pass_env: tuple[str, ...] = ()  # Each is a name, in which `*` stands for any text.
    agent: str | None = None  # Advice names this agent's entry, in place of zqk.toml.

    @property
    def tier(self) -> Tier:
        """Raises Refused where the mode can't be had on this machine."""
        return choose_tier(self.mode)

    def working_in(self, *folders: Path) -> Self:
        return replace(self, work_folders=(*self.work_folders, *folders))

    def running(self, *programs: Path) -> Self:
        return replace(self, programs=(*self.programs, *programs))


UNCONFINED = Sandbox(mode="off", pass_env=("*",))
