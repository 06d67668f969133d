"""Giving a worktree its own place for a program's conversations, so that an agent can read no others.

The program's folder stays the user's own, for the sign-in. Only the full tier can cover parts of it.
"""

import os
import shlex
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from supervision.agents.access import own_states
from supervision.agents.agent import Agent
from supervision.agents.providers import Database, State
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.sandbox.tiers import Tier
from supervision.workspace.files.paths import state_folder, top_of

# Anything else in there may be a program or instructions, which the user's own sessions would take up.
_TRANSCRIPT_SUFFIXES = (".jsonl", ".json", ".yaml")


class Conversations:
    def __init__(self, agent: Agent, env: Mapping[str, str], worktree: Path, tier: Tier) -> None:
        self.variables: dict[str, str] = {}  # The program is started with these.
        self.log_environment = dict(env)  # With this, its logs are found from outside the sandbox.
        self._store = _store_of(worktree)
        self._stand_ins: dict[Path, Path] = {}
        self._transcripts: dict[Path, Path] = {}
        self._hidden: list[Path] = []
        self._databases: list[Path] = []
        if tier is Tier.FULL:
            for folder, state in own_states(agent, env).items():
                self._cover(Path(os.path.realpath(folder)), state, env)
        self.log_environment |= self.variables

    def confine(self, sandbox: Sandbox) -> Sandbox:
        return replace(
            sandbox,
            hidden=(*sandbox.hidden, *self._hidden),
            write=(*sandbox.write, *self._databases),
            stand_ins=tuple(self._stand_ins.items()),
        )

    def hand_back(self) -> None:
        """Puts the transcripts where the user's own program looks, for taking over. The agent has gone."""
        for users, own in self._transcripts.items():
            for parent, _, names in os.walk(own):
                for file in (Path(parent, name) for name in names if name.endswith(_TRANSCRIPT_SUFFIXES)):
                    with suppress(OSError):
                        _share(file, users / file.relative_to(own))

    def _cover(self, folder: Path, state: State, env: Mapping[str, str]) -> None:
        moved = self._store / state.variable
        for name in filter(None, (state.transcripts, *state.history_folders)):
            own = moved / state.inside / name
            # A link out of the folder leads nowhere in the sandbox, and an agent may have made it.
            if _is_plain_folder(folder / name):
                own.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._stand_ins[folder / name] = own
                if name == state.transcripts:
                    self._transcripts[folder / name] = own
                    self.log_environment[state.variable] = str(moved)
        patterns = state.history_files
        if (database := state.database) and not _holds_a_sign_in(database, folder, env):
            self._databases.append(self._store / database.variable)
            self.variables[database.variable] = str(self._store / database.variable / database.file)
            patterns += (database.pattern,)
        self._hidden += [path for each in patterns for path in folder.glob(each) if not path.is_symlink()]


def take_over_command(agent: Agent, session_id: str | None, worktree: Path) -> str | None:
    """A program that keeps its conversations in a database alone is told where this worktree's is."""
    command = agent.resume_command(session_id)
    for state in own_states(agent, {}).values():
        if command and state.database and not state.transcripts:
            path = _store_of(worktree) / state.database.variable / state.database.file
            if path.exists():
                return f"{state.database.variable}={shlex.quote(str(path))} {command}"
    return command


def _store_of(worktree: Path) -> Path:
    return state_folder(top_of(worktree)) / "conversations"


def _is_plain_folder(path: Path) -> bool:
    """Makes it if it is missing, since only what exists can be covered."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.mkdir(mode=0o700)
    return path.is_dir() and not path.is_symlink()


def _holds_a_sign_in(database: Database, folder: Path, env: Mapping[str, str]) -> bool:
    path = folder / (env.get(database.variable) or database.file)
    for table in database.sign_in_tables:
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as rows:
            if rows.execute(f"SELECT 1 FROM {table}").fetchone():
                return True
    return False


def _share(file: Path, target: Path) -> None:
    """With a hard link, the agent also gets what a person adds. Nothing of the user's is ever replaced."""
    if file.is_symlink() or not file.is_file() or os.path.realpath(target) != str(target):
        return
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # It is there already, or on another disk.
        target.hardlink_to(file)
    if not target.exists() or (not target.samefile(file) and _continues(file, target)):
        shutil.copyfile(file, target)


def _continues(file: Path, earlier: Path) -> bool:
    start = earlier.read_bytes()
    with file.open("rb") as text:
        return text.read(len(start)) == start
