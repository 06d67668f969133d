"""One agent of the registry: its program, with the user's settings laid over it."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from supervision.agents.endpoint import Endpoint
from supervision.agents.programs import TOOL_LOOP, Program, Words
from supervision.engine.diagnosis import Signal
from supervision.engine.profiles import AgentEntry, AgentProfile
from supervision.engine.stages import Autonomy

# An agent names its own session, and the name goes into command lines: it must not read as a flag.
_SESSION_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,199}")
# A backslash is the only way to stop Gemini CLI from expanding one, and it passes the backslash on.
_AT_WORD = re.compile(r"(?<!\\)@(?=\S)")
_ESCAPE_NOTE = "\nIn the text above, a backslash was put before each at sign. It is not part of the text.\n"


@dataclass(frozen=True)
class Obstacle:
    """Why an agent can't be started at all."""

    problem: str
    fix: str


@dataclass(frozen=True)
class Agent:
    profile: AgentProfile
    program: Program
    args: Words = ()
    env: Mapping[str, str] = field(default_factory=dict)
    unset_env: Words = ()
    pass_env: Words = ()
    hosts: Words = ()
    read: Words = ()
    write: Words = ()
    signals: tuple[Signal, ...] = ()
    max_concurrent: int | None = None
    endpoint: Endpoint | None = None

    @property
    def id(self) -> str:
        return self.profile.id

    @property
    def is_tool_loop(self) -> bool:
        return self.program.command == TOOL_LOOP.command

    def environment(self, inherited: Mapping[str, str], autonomy: Autonomy) -> dict[str, str]:
        limits = {} if autonomy is Autonomy.AUTONOMOUS else self.program.supervised_env
        merged = {**limits, **inherited}
        environment = {name: value for name, value in merged.items() if name not in self.unset_env}
        environment.update(self.env)
        if self.program.json_settings:
            variable, tables = self.program.json_settings
            environment[variable] = _with_defaults(environment.get(variable, ""), tables)
        return environment

    def without_own_sandbox(self) -> "Agent":
        """Returns the agent as it must be started where its own sandbox can't start inside ZQK's."""
        program = self.program
        flags = tuple(program.unsandboxed_flags.get(flag, flag) for flag in program.flags)
        return replace(
            self, program=replace(program, flags=flags), env={**program.unsandboxed_env, **self.env}
        )

    def standard_input(self, prompt: str) -> bytes:
        """Return the prompt as a program that doesn't speak ACP has to be given it."""
        if self.program.expands_at_signs and _AT_WORD.search(prompt):
            prompt = _AT_WORD.sub(r"\\@", prompt) + _ESCAPE_NOTE
        return prompt.encode(errors="replace")

    def locate(self, environment: Mapping[str, str], folder: Path) -> Path | Obstacle:
        """The program that would start in that folder, or why none would."""
        if self.is_tool_loop and self.endpoint is None:
            return Obstacle(
                f"{self.id} has no model server set.",
                f'Set base_url, such as "http://127.0.0.1:8080/v1", under [agents.{self.id}] in agents.toml.',
            )
        name = os.path.expanduser(self.program.command[0])
        if os.sep in name and (folder / name).is_file():
            return folder / name  # one that may not be executed fails on starting, and is diagnosed
        if os.sep not in name and (found := shutil.which(name, path=environment.get("PATH", os.defpath))):
            return Path(found).absolute()
        how = f"Install it with `{self.program.install}`" if self.program.install else "Install it"
        return Obstacle(
            f"`{name}` does not exist." if os.sep in name else f"`{name}` is not on the PATH.",
            f"{how}, or give its full path as `command` under [agents.{self.id}] in agents.toml.",
        )

    def arguments(self, entry: AgentEntry, autonomy: Autonomy, resume_session: str | None) -> list[str]:
        """The command line after the program's name. The prompt is never in it."""
        program = self.program
        words = [*program.command[1:], *program.flags, *self._endpoint_flags()]
        words += program.when_autonomous if autonomy is Autonomy.AUTONOMOUS else program.when_supervised
        for option, template in program.options.items():
            if (value := getattr(entry, option)) is not None:
                words += _filled(template, str(value))
        words += self.args
        if resume_session and _SESSION_ID.fullmatch(resume_session):
            words += _filled(program.resume, resume_session)
        return [*words, *program.last]

    def session_options(self, entry: AgentEntry) -> dict[str, object] | None:
        """The `_meta` of an ACP session, for the one program that takes its options there."""
        if not self.program.options_in_session:
            return None
        names = {
            "model": "model",
            "effort": "effort",
            "custom_agent": "agent",
            "max_cost_usd": "maxBudgetUsd",
        }
        options = {name: value for key, name in names.items() if (value := getattr(entry, key)) is not None}
        events = [
            {"type": "system", "subtype": "api_retry"},  # Otherwise it retries for minutes in silence.
            # ACP has the usage only at the end, and without the subagents'.
            {"type": "stream_event"},
            {"type": "assistant"},
            {"type": "result"},
        ]
        return {"claudeCode": {"options": options, "emitRawSDKMessages": events}}

    def resume_command(self, session_id: str | None) -> str | None:
        """What a person types in the worktree to take over that conversation."""
        if not (self.program.take_over and session_id and _SESSION_ID.fullmatch(session_id)):
            return None
        return shlex.join(_filled(self.program.take_over, session_id))

    def _endpoint_flags(self) -> list[str]:
        settings = vars(self.endpoint) if self.endpoint else {}
        return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items() if value]


def _with_defaults(settings: str, tables: Mapping[str, Mapping[str, object]]) -> str:
    """Return the user's JSON settings with these added. Settings that aren't plain JSON are left alone."""
    try:
        merged = json.loads(settings or "{}")
        for name, defaults in tables.items():
            merged[name] = {**defaults, **merged.get(name, {})}
    except (ValueError, TypeError, AttributeError):
        return settings
    return json.dumps(merged)


def _filled(template: Words, value: str) -> list[str]:
    return [word.replace("{}", value) for word in template]
