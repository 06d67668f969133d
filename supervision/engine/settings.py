"""Declares every key of zqk.toml, with its type, its default and its rules.

To add a key, add a field with a type from `keys.py` or a Literal, and describe it with `key`. To add a table,
add a dataclass that extends Table, and a field for it in ProjectSettings. Give each a default, since stored
runs lack it. Then run `make docs`.
"""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from supervision.engine.forge_settings import ForgeSettings
from supervision.engine.keys import (
    FROM_FILE,
    MISSING,
    BadKey,
    Count,
    Duration,
    DurationOrZero,
    Flag,
    KeyVariable,
    Moment,
    Name,
    Number,
    OptionalText,
    Patterns,
    PositiveNumber,
    RequiredName,
    RequiredText,
    Table,
    Text,
    Texts,
    distinct,
    key,
    named_tables,
    rule,
    written_as,
)
from supervision.engine.records import adapter_for, from_plain, to_plain
from supervision.engine.sandbox_settings import SandboxSettings, VariableNames
from supervision.engine.text import one_line

DEFAULT_CONCURRENT_RUNS = 4


def _inside_the_repository(path: str | None) -> str | None:
    if path and (path.startswith(("/", "~")) or ".." in path.split("/") or not path.isprintable()):
        raise ValueError('must be a path from the root of the repository, such as "reports/junit.xml".')
    return path


@dataclass(frozen=True)
class Gate(Table):
    name: Annotated[Name, Field(default_factory=str)] = key(
        "A name that no other gate has.", unset="`gate 1`, `gate 2` and so on"
    )
    command: RequiredText = key("The shell runs this in the worktree. The gate passes if it exits 0.")
    timeout: Duration = key("The gate fails if it takes longer than this.", default=600.0)
    known_failures: Literal["block", "allow"] = key(
        "Whether failures that the base has too fail the gate, or are excused.", default="block"
    )
    report: Annotated[OptionalText, rule(_inside_the_repository)] = key(
        "The JUnit XML that the command writes, for a runner that ZQK doesn't know. It may be a folder, "
        'or a pattern such as "target/surefire-reports/*.xml".',
        default=None,
    )


@dataclass(frozen=True)
class ExemplarSettings(Table):
    category: RequiredName = key('A kind of work, such as "billing", that no other entry has.')
    keywords: Texts = key("Whole words or phrases that mark a task as of this kind.", default=())
    paths: Texts = key("Files, folders or patterns. The first usable file is quoted.", default=())


@dataclass(frozen=True)
class Goal(Table):
    name: RequiredName = key("The goal's history is kept under this name.")
    target: Number = key("The number to reach.")
    description: Text = key("What the number means. The analysis and the agent read it.", default="")
    command: OptionalText = key(
        "Its last line of output is the number. Without one, send values through the API.", default=None
    )
    direction: Literal["at-least", "at-most"] = key("Which side of the target is good.", default="at-least")
    start: Moment | None = key(
        "Where the timeline that sets a task's priority begins.", default=None, unset="its first check"
    )
    deadline: Moment | None = key(
        "A task's priority rises as this nears. A date means 00:00 UTC.", default=None
    )
    cooldown: DurationOrZero = key(
        "No new task is raised for this long after one is raised or ends.", default=1800.0
    )
    every: Duration = key("How often the goal is measured.", default=300.0)
    timeout: Duration = key("How long the command may take.", default=600.0)
    auto_start: Flag = key("Start its corrective tasks without a click.", default=False)
    role: OptionalText = key("The role that takes its tasks.", default=None, unset="whichever fits")

    def check(self) -> None:
        if self.start and self.deadline and self.deadline < self.start:
            raise BadKey("deadline", problem="is before `start`. Correct one of them.")


@dataclass(frozen=True)
class Role(Table):
    derived = ("name",)

    name: Annotated[str, Field(default_factory=str)]  # It comes from the header, [roles.NAME].
    agent: OptionalText = key("The agent that fills the role. Give this or `person`.", default=None)
    person: OptionalText = key("A person's name, or `true` for whoever fills the role.", default=None)
    description: Text = key("What the role is for. The analysis reads it.", default="")
    fallback: Texts = key("The agents to switch to, in order.", default=())
    allow_cost_increase: Flag = key("Allow a fallback that isn't local.", default=False)
    allow_provider_change: Flag = key("Allow a fallback from another provider.", default=False)
    attempts: Count = key("Attempts for each stage.", default=3)

    def check(self) -> None:
        if bool(self.agent) == bool(self.person):
            raise BadKey("agent", problem="or `person` is needed, and only one of the two.")


@dataclass(frozen=True)
class Analysis(Table):
    agent: OptionalText = key("An agent's id. Give this or `base_url`.", default=None)
    base_url: OptionalText = key("The address of an OpenAI-compatible endpoint.", default=None)
    model: OptionalText = key("The model to ask the endpoint for.", default=None)
    api_key_env: KeyVariable = key(
        "The name of the variable that holds the endpoint's key, never the key itself.", default=None
    )

    def check(self) -> None:
        if self == Analysis():
            return
        if bool(self.agent) == bool(self.base_url):
            raise BadKey("agent", problem="or `base_url` is needed, and only one of the two.")
        if self.base_url and not self.model:
            raise BadKey("model", problem=MISSING)
        if self.base_url and not re.match(r"https?://[^/\s]", self.base_url):
            raise BadKey("base_url", problem="must be an address that starts with http:// or https://.")


@dataclass(frozen=True)
class WatchdogSettings(Table):
    idle: Duration | None = key(
        "Stop an attempt after this long with no output, open tool call, CPU, I/O or heartbeat.",
        default=None,
        unset="only warn",
    )


@dataclass(frozen=True)
class Budget(Table):
    daily_usd: PositiveNumber | None = key("The ceiling in dollars.", default=None, unset="no limit")
    daily_tokens: Count | None = key("The ceiling in tokens.", default=None, unset="no limit")


@dataclass(frozen=True)
class ProofSettings(Table):
    require: Flag = key(
        "Send work back once if it changes source and no test shows the change.", default=False
    )


@dataclass(frozen=True)
class Defaults(Table):
    agent: OptionalText = key("The agent of every stage.", default=None, unset="as the global harness says")
    preset: Literal["default", "overnight"] | None = key(
        'When an agent\'s program fails, "overnight" waits or uses a fallback, and "default" asks you.',
        default=None,
        unset="default, or overnight for a list",
    )


def _subject_template(template: str) -> str:
    unknown = set(re.findall(r"\{[^{}]*\}", template)) - {"{title}", "{change}"}
    if unknown:
        raise ValueError(f"has {one_line(min(unknown), 80)}. Only {{title}} and {{change}} are filled in.")
    if len(template.strip().splitlines()) != 1:
        raise ValueError('must be one line, such as "feat: {title}".')
    return template.strip()


@dataclass(frozen=True)
class Merge(Table):
    strategy: Literal["squash", "merge"] = key(
        "Land one commit for each change, or a merge commit.", default="squash"
    )
    keep_plans: Flag | None = key(
        "Land the change's files under `openspec/` too.", default=None, unset="if the target tracks openspec/"
    )
    subject: Annotated[Text, rule(_subject_template)] = key(
        'The commit\'s subject. `{title}` and `{change}` are filled in, as in "feat({change}): {title}".',
        default="{title}",
    )
    auto: Literal["never", "proven"] = key(
        "Queue a run with no click if it is proven, has no concern, and the verifier approved it.",
        default="never",
    )


def _number_unnamed(gates: tuple[Gate, ...]) -> tuple[Gate, ...]:
    return tuple(replace(gate, name=gate.name or f"gate {number}") for number, gate in enumerate(gates, 1))


def _roles_by_name(written: dict[str, dict[str, Any]]) -> list[Role]:
    tables = {}
    for name, table in written.items():
        tables[name] = dict(table)
        if table.get("person") is True:  # This means whoever fills the role.
            tables[name]["person"] = name
        elif table.get("person") is False:
            del tables[name]["person"]
    roles = adapter_for(dict[str, Role]).validate_python(tables, context=FROM_FILE)
    return [replace(role, name=name) for name, role in roles.items()]


def concurrent_runs(stored: int | None) -> int:
    """A run that was stored with no limit gets the default."""
    return DEFAULT_CONCURRENT_RUNS if stored is None else stored


def _none_if_zero(seconds: float) -> float | None:
    return seconds or None


def _none_if_empty(analysis: Analysis) -> Analysis | None:
    if analysis == Analysis():
        return None
    return analysis


@dataclass(frozen=True)
class ProjectSettings(Table):
    derived = ("gates_detected",)

    setup: OptionalText = key(
        "A command that runs once in each new worktree. What it writes is not committed.", default=None
    )
    teardown: OptionalText = key("A command that runs before a worktree is removed.", default=None)
    copy: Patterns = key(
        "Patterns of untracked files to copy from your checkout, such as `.env`. They are never committed.",
        default=(),
    )
    protected: Patterns = key(
        "Patterns of files. An attempt that edits or deletes one fails, and the file is put back.", default=()
    )
    pass_env: VariableNames = key(
        "Variables to pass to agents and commands although they look like secrets. `*` stands for any text.",
        default=(),
    )
    wait_for_network: Annotated[DurationOrZero | None, rule(_none_if_zero)] = key(
        "How long a run under `act` waits for a lost network, when it has no fallback to switch to.",
        default=None,
        unset="no wait",
    )
    main_branch: OptionalText = key(
        "Where goals are measured, and where a run lands if it started from no branch. With no remote it is "
        "`main`, `master`, `trunk`, `develop` or the branch that is checked out.",
        default=None,
        unset="the remote's default",
    )
    max_concurrent_runs: Annotated[Count, BeforeValidator(concurrent_runs)] = key(
        "How many of the project's runs work at once. One that waits for a person or for quota doesn't "
        "count.",
        default=DEFAULT_CONCURRENT_RUNS,
    )
    escalate_after: Count | None = key(
        "Under `act`, switch to an allowed fallback after this many failed gates.",
        default=None,
        unset="never",
    )
    gates: Annotated[tuple[Gate, ...], distinct("name"), rule(_number_unnamed)] = key(
        "A change is done when every gate passes. With no `gates` key they are detected; write `gates = []` "
        "for none.",
        default=(),
    )
    gates_detected: bool = False  # It is true where the gates are not from the file.
    defaults: Defaults = key(
        "A new change or a goal's task gets these, unless it names its own.", default_factory=Defaults
    )
    sandbox: SandboxSettings = key(
        "Agents and commands see their worktree, your tools and the registries. List what else they need.",
        default_factory=SandboxSettings,
    )
    watchdog: WatchdogSettings = key(
        "The watchdog tells a busy agent from an idle one.", default_factory=WatchdogSettings
    )
    budget: Budget = key(
        "This is what all of the project's runs and its goals' analysis may spend in a day.",
        default_factory=Budget,
    )
    proof: ProofSettings = key("Proof asks whether a test shows the change.", default_factory=ProofSettings)
    merge: Merge = key(
        "These say how the merge queue puts a run's work on its target branch.", default_factory=Merge
    )
    forge: ForgeSettings = key(
        "These connect the project to its issues and pull requests on GitHub or Gitea.",
        default_factory=ForgeSettings,
    )
    exemplars: Annotated[tuple[ExemplarSettings, ...], distinct("category")] = key(
        "An exemplar shows an agent how a kind of task is done here. Common kinds need no entry.", default=()
    )
    goals: Annotated[tuple[Goal, ...], distinct("name")] = key(
        "A goal is a number with a target. When it falls short, ZQK raises a corrective task.", default=()
    )
    roles: Annotated[tuple[Role, ...], written_as(_roles_by_name), named_tables("roles")] = key(
        "A role takes the corrective task when a goal falls short.", default=()
    )
    analysis: Annotated[Analysis | None, rule(_none_if_empty)] = key(
        "This model studies a goal's gap: an agent or an endpoint. With neither, a rule writes the task.",
        default=None,
    )

    def check(self) -> None:
        for index, goal in enumerate(self.goals):
            if goal.role and self.role(goal.role) is None:
                problem = f"names no role. Add [roles.{one_line(goal.role, 80)}], or correct it."
                raise BadKey("goals", index, "role", problem=problem)

    def role(self, name: str | None) -> Role | None:
        return next((role for role in self.roles if role.name == name), None)

    def to_json(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Opens what any release stored: an absent key takes its default and an unknown one is dropped."""
        return from_plain(cls, stored)
