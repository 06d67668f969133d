"""Reading zqk.toml, with what is detected where it is silent."""

import re
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath

from supervision.engine.settings import (
    DIRECTIONS,
    KNOWN_FAILURES,
    Analysis,
    Budget,
    Exemplar,
    Gate,
    Goal,
    ProjectSettings,
    Role,
    Watchdog,
)
from supervision.engine.text import one_line
from supervision.workspace.config.detect import detect
from supervision.workspace.files.paths import matching
from supervision.workspace.files.toml_files import Table, read_toml

SETTINGS_FILE = "zqk.toml"
MAX_NAME_LENGTH = 100


def load_settings(repo: Path) -> ProjectSettings:
    """The settings of the checkout whose root is `repo`."""
    path = repo / SETTINGS_FILE
    if not path.exists() and not path.is_symlink():
        return detect(repo)
    table = read_toml(path)
    declared = parse_settings(table)
    if "gates" in table:
        return declared
    return replace(declared, gates=detect(repo).gates, gates_detected=True)


def parse_settings(top: Table) -> ProjectSettings:
    """What the file itself says. It is also the `validate` to give to `editing.edit_toml`."""
    top.allow_only(*_keys(ProjectSettings, but="gates_detected"))
    roles = tuple(_role(name, table) for name, table in top.named_tables("roles").items())
    return ProjectSettings(
        setup=top.text("setup", "").strip() or None,
        teardown=top.text("teardown", "").strip() or None,
        copy=_patterns(top, "copy"),
        protected=_patterns(top, "protected"),
        wait_for_network=top.duration("wait_for_network", None, allow_zero=True) or None,
        main_branch=top.text("main_branch", "").strip() or None,
        max_concurrent_runs=top.count("max_concurrent_runs", None),
        gates=_gates(top),
        watchdog=_watchdog(top.table("watchdog")),
        budget=_budget(top.table("budget")),
        exemplars=tuple(map(_exemplar, _distinct(top.tables("exemplars"), "category"))),
        goals=tuple(_goal(table, roles) for table in _distinct(top.tables("goals"), "name")),
        roles=roles,
        analysis=_analysis(top.table("analysis")),
    )


def _keys(record: type, but: str = "") -> list[str]:
    return [field.name for field in fields(record) if field.name != but]


def _allow_only(table: Table, keys: list[str]) -> None:
    """A line added at the end of the file lands in the last table, whatever was meant."""
    for key in table.values:
        if key not in keys and key in _keys(ProjectSettings):
            raise table.refuse(
                key, "is not a key of this table. Move it above the first [table] of the file."
            )
    table.allow_only(*keys)


def _distinct(tables: list[Table], key: str) -> list[Table]:
    """Results are stored under an entry's name, so no two may share one."""
    seen = set()
    for table in tables:
        name = table.text(key, "").strip()
        if len(name) > MAX_NAME_LENGTH:
            raise table.refuse(key, f"is over {MAX_NAME_LENGTH} characters. Shorten it.")
        if name and name in seen:
            raise table.refuse(key, f'"{one_line(name)}" is used twice. Give each entry its own.')
        seen.add(name)
    return tables


def _patterns(table: Table, key: str) -> tuple[str, ...]:
    patterns = table.texts(key)
    for pattern in patterns:
        shown = f'"{one_line(pattern, 80)}"'
        if ".." in PurePosixPath(pattern).parts or pattern.startswith("~/"):
            raise table.refuse(key, f"has {shown}, which leaves the repository. Give a path inside it.")
        if not pattern.strip() or re.search(r"\\[\w.]|[\n\r\t]", pattern):
            raise table.refuse(key, f"has {shown}, which is not a path. Write folders as a/b.")
        try:
            matching([pattern], [])
        except (ValueError, re.error) as error:
            raise table.refuse(
                key, f"has {shown}, which is not a valid pattern. See .gitignore's."
            ) from error
    return patterns


def _gates(top: Table) -> tuple[Gate, ...]:
    return tuple(_gate(table, n) for n, table in enumerate(_distinct(top.tables("gates"), "name"), 1))


def _gate(table: Table, number: int) -> Gate:
    _allow_only(table, _keys(Gate))
    table.require("command")
    return Gate(
        name=table.text("name", "").strip() or f"gate {number}",
        command=table.text("command", ""),
        timeout=table.duration("timeout", Gate.timeout),
        known_failures=table.choice("known_failures", KNOWN_FAILURES, Gate.known_failures),
    )


def _watchdog(table: Table) -> Watchdog:
    _allow_only(table, _keys(Watchdog))
    return Watchdog(idle=table.duration("idle", None))


def _budget(table: Table) -> Budget:
    _allow_only(table, _keys(Budget))
    return Budget(table.number("daily_usd", None, positive=True), table.count("daily_tokens", None))


def _exemplar(table: Table) -> Exemplar:
    _allow_only(table, _keys(Exemplar))
    table.require("category")
    # Whoever reads an exemplar confines its paths: a bad one costs that excerpt, not the run.
    return Exemplar(table.text("category", "").strip(), table.texts("keywords"), table.texts("paths"))


def _goal(table: Table, roles: tuple[Role, ...]) -> Goal:
    _allow_only(table, _keys(Goal))
    table.require("name", "target")
    goal = Goal(
        name=table.text("name", "").strip(),
        target=table.number("target", 0),
        description=table.text("description", ""),
        command=table.text("command", "").strip() or None,
        direction=table.choice("direction", DIRECTIONS, Goal.direction),
        start=table.moment("start"),
        deadline=table.moment("deadline"),
        cooldown=table.duration("cooldown", Goal.cooldown, allow_zero=True),
        every=table.duration("every", Goal.every),
        timeout=table.duration("timeout", Goal.timeout),
        auto_start=table.flag("auto_start", Goal.auto_start),
        role=table.text("role", "") or None,
    )
    if goal.start and goal.deadline and goal.deadline < goal.start:
        raise table.refuse("deadline", "is before `start`. Correct one of them.")
    if goal.role and all(role.name != goal.role for role in roles):
        raise table.refuse("role", f"names no role. Add [roles.{one_line(goal.role, 80)}], or correct it.")
    return goal


def _role(name: str, table: Table) -> Role:
    _allow_only(table, _keys(Role, but="name"))
    person = table.values.get("person")
    role = Role(
        name=name,
        agent=table.text("agent", "") or None,
        # `person = true` is anyone who fills the role.
        person=(name if person else None) if isinstance(person, bool) else table.text("person", "") or None,
        description=table.text("description", ""),
        fallback=table.texts("fallback"),
        allow_cost_increase=table.flag("allow_cost_increase", Role.allow_cost_increase),
        allow_provider_change=table.flag("allow_provider_change", Role.allow_provider_change),
        attempts=table.count("attempts", Role.attempts),
    )
    if bool(role.agent) == bool(role.person):
        raise table.refuse("agent", "or `person` is needed, and only one of the two.")
    return role


def _analysis(table: Table) -> Analysis | None:
    _allow_only(table, _keys(Analysis))
    analysis = Analysis(*(table.text(key, "").strip() or None for key in _keys(Analysis)))
    if analysis == Analysis():
        return None
    if bool(analysis.agent) == bool(analysis.base_url):
        raise table.refuse("agent", "or `base_url` is needed, and only one of the two.")
    if analysis.base_url:
        table.require("model")
        if not re.match(r"https?://[^/\s]", analysis.base_url):
            raise table.refuse("base_url", "must be an address that starts with http:// or https://.")
    # The value is not shown: it may be the key itself.
    if analysis.api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", analysis.api_key_env):
        raise table.refuse("api_key_env", "must be the name of the variable that holds the key, not the key.")
    return analysis
