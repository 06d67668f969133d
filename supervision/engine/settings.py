"""Declares every key of zqk.toml, with its type, its default and its rules.

To add a key, add a field with a type from `keys.py` or a Literal. To add a table, add a dataclass that
extends Table, and a field for it in ProjectSettings. Give each a default, since stored runs lack it.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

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
    name: Annotated[Name, Field(default_factory=str)]  # A gate with no name gets "gate N".
    command: RequiredText
    timeout: Duration = 600.0
    known_failures: Literal["block", "allow"] = "block"
    report: Annotated[OptionalText, rule(_inside_the_repository)] = None  # It names the gate's JUnit XML.


@dataclass(frozen=True)
class Exemplar(Table):
    category: RequiredName
    keywords: Texts = ()
    paths: Texts = ()  # Their reader confines them, so a bad path costs one excerpt and not the run.


@dataclass(frozen=True)
class Goal(Table):
    name: RequiredName
    target: Number
    description: Text = ""
    command: OptionalText = None  # Without one, values arrive through the API.
    direction: Literal["at-least", "at-most"] = "at-least"
    start: Moment | None = None
    deadline: Moment | None = None
    cooldown: DurationOrZero = 1800.0
    every: Duration = 300.0
    timeout: Duration = 600.0
    auto_start: Flag = False
    role: OptionalText = None

    def check(self) -> None:
        if self.start and self.deadline and self.deadline < self.start:
            raise BadKey("deadline", problem="is before `start`. Correct one of them.")


@dataclass(frozen=True)
class Role(Table):
    """A role takes corrective tasks. Exactly one of `agent` and `person` is set."""

    derived = ("name",)

    name: Annotated[str, Field(default_factory=str)]  # It comes from the header, [roles.NAME].
    agent: OptionalText = None
    person: OptionalText = None
    description: Text = ""
    fallback: Texts = ()
    allow_cost_increase: Flag = False
    allow_provider_change: Flag = False
    attempts: Count = 3

    def check(self) -> None:
        if bool(self.agent) == bool(self.person):
            raise BadKey("agent", problem="or `person` is needed, and only one of the two.")


@dataclass(frozen=True)
class Analysis(Table):
    """The model that studies a goal's gap is a registered agent or an OpenAI-compatible endpoint."""

    agent: OptionalText = None
    base_url: OptionalText = None
    model: OptionalText = None
    api_key_env: KeyVariable = None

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
class Watchdog(Table):
    idle: Duration | None = None


@dataclass(frozen=True)
class Budget(Table):
    daily_usd: PositiveNumber | None = None
    daily_tokens: Count | None = None


@dataclass(frozen=True)
class Proof(Table):
    require: Flag = False


@dataclass(frozen=True)
class Defaults(Table):
    """A new change gets these where its author names no agent or preset."""

    agent: OptionalText = None
    preset: Literal["default", "overnight"] | None = None


def _subject_template(template: str) -> str:
    unknown = set(re.findall(r"\{[^{}]*\}", template)) - {"{title}", "{change}"}
    if unknown:
        raise ValueError(f"has {one_line(min(unknown), 80)}. Only {{title}} and {{change}} are filled in.")
    if len(template.strip().splitlines()) != 1:
        raise ValueError('must be one line, such as "feat: {title}".')
    return template.strip()


@dataclass(frozen=True)
class Merge(Table):
    strategy: Literal["squash", "merge"] = "squash"
    keep_plans: Flag | None = None  # Without it, plans land only where the target tracks openspec/.
    subject: Annotated[Text, rule(_subject_template)] = "{title}"
    auto: Literal["never", "proven"] = "never"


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

    setup: OptionalText = None
    teardown: OptionalText = None
    copy: Patterns = ()
    protected: Patterns = ()
    pass_env: VariableNames = ()
    wait_for_network: Annotated[DurationOrZero | None, rule(_none_if_zero)] = None
    main_branch: OptionalText = None
    max_concurrent_runs: Annotated[Count, BeforeValidator(concurrent_runs)] = DEFAULT_CONCURRENT_RUNS
    escalate_after: Count | None = None
    gates: Annotated[tuple[Gate, ...], distinct("name"), rule(_number_unnamed)] = ()
    gates_detected: bool = False  # It is true where the gates are not from the file.
    defaults: Defaults = field(default_factory=Defaults)
    sandbox: SandboxSettings = field(default_factory=SandboxSettings)
    watchdog: Watchdog = field(default_factory=Watchdog)
    budget: Budget = field(default_factory=Budget)
    proof: Proof = field(default_factory=Proof)
    merge: Merge = field(default_factory=Merge)
    exemplars: Annotated[tuple[Exemplar, ...], distinct("category")] = ()
    goals: Annotated[tuple[Goal, ...], distinct("name")] = ()
    roles: Annotated[tuple[Role, ...], written_as(_roles_by_name), named_tables("roles")] = ()
    analysis: Annotated[Analysis | None, rule(_none_if_empty)] = None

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
