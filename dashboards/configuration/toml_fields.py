"""Every table of zqk.toml, as a form offers it. Goals have a form of their own."""

from collections.abc import Sequence
from dataclasses import replace

from dashboards.configuration.fields import YES_OR_NO, Choice, Group, Kind, Section, Setting, Table
from supervision.engine.key_help import help_for
from supervision.engine.settings import ProjectSettings

GATES = "gates"


def toml_sections(agents: Sequence[Choice]) -> list[Section]:
    return [
        _GATES,
        _defaults(agents),
        _WORKTREE,
        _SANDBOX,
        _MERGING,
        _forge(agents),
        _LIMITS,
        _EXEMPLARS,
        _roles(agents),
        _analysis(agents),
    ]


def _about(key: str) -> str:
    return help_for(ProjectSettings, key).about


def _setting(key: str, label: str, kind: Kind = Kind.TEXT, choices: Sequence[Choice] = ()) -> Setting:
    """The help and the default come from where the key is declared."""
    declared = help_for(ProjectSettings, key)
    about = declared.about
    if kind is Kind.LINES:
        about += " Write one a line."
    default = declared.default.strip('"')
    labels = {choice.text: choice.label for choice in choices}
    return Setting(key, label, kind, about, declared.unset or labels.get(default, default) or "none", choices)


def _column(key: str, label: str, kind: Kind = Kind.TEXT, choices: Sequence[Choice] = ()) -> Setting:
    return replace(_setting(key, label, kind, choices), key=key.partition(".")[2])


_KNOWN_FAILURES = (Choice("block", "Block the run"), Choice("allow", "Are excused"))

_GATES = Section(
    "Gates",
    "A change is done when every gate passes. Each runs in the worktree, then on a clean checkout.",
    [
        Table(
            GATES,
            "Commands that must pass",
            "gate",
            [
                Setting("name", "Name"),
                _column("gates.timeout", "Timeout"),
                _column("gates.known_failures", "Earlier failures", Kind.CHOICE, _KNOWN_FAILURES),
                _column("gates.report", "JUnit report"),
                Setting("command", "Command", Kind.COMMAND),
            ],
            also_known_by="command",
        ),
        _setting("proof.require", "Ask for a test", Kind.CHOICE, YES_OR_NO),
        _setting("protected", "Protected files", Kind.LINES),
    ],
)

_WORKTREE = Section(
    "Worktrees",
    "Each run works in a fresh copy of the repository. A pattern reads as a line of .gitignore.",
    [
        _setting("setup", "Setup command", Kind.COMMAND),
        _setting("teardown", "Teardown command", Kind.COMMAND),
        _setting("copy", "Files to copy in", Kind.LINES),
        _setting("main_branch", "Main branch"),
    ],
)

_MODES = (
    Choice("auto", "The best that works"),
    Choice("full", "Full: files and network"),
    Choice("files", "Files only"),
    Choice("off", "Off"),
)

_SANDBOX = Section(
    "Sandbox",
    _about("sandbox"),
    [
        _setting("sandbox.mode", "Mode", Kind.CHOICE, _MODES),
        _setting("sandbox.read", "Readable", Kind.LINES),
        _setting("sandbox.write", "Writable", Kind.LINES),
        _setting("sandbox.hosts", "Hosts", Kind.LINES),
        _setting("sandbox.ports", "Ports", Kind.NUMBERS),
        _setting("pass_env", "Variables to pass", Kind.LINES),
    ],
)

_AUTO = (Choice("never", "Never"), Choice("proven", "When a run is proven"))
_STRATEGIES = (Choice("squash", "One commit for each change"), Choice("merge", "A merge commit"))

_MERGING = Section(
    "Merging",
    _about("merge"),
    [
        _setting("merge.auto", "Merge automatically", Kind.CHOICE, _AUTO),
        _setting("merge.strategy", "Land as", Kind.CHOICE, _STRATEGIES),
        _setting("merge.keep_plans", "Land the plans too", Kind.CHOICE, YES_OR_NO),
        _setting("merge.subject", "Commit subject"),
    ],
)

_LIMITS = Section(
    "Limits",
    "A length of time has a unit, such as 90s, 20m or 2h.",
    [
        Group(
            "Daily ceiling",
            [
                _setting("budget.daily_usd", "Dollars", Kind.NUMBER),
                _setting("budget.daily_tokens", "Tokens", Kind.NUMBER),
            ],
            _about("budget"),
        ),
        _setting("max_concurrent_runs", "Runs at once", Kind.NUMBER),
        _setting("escalate_after", "Failed gates before a fallback", Kind.NUMBER),
        _setting("watchdog.idle", "Stop an idle attempt after"),
        _setting("wait_for_network", "Wait for a lost network"),
    ],
)

_EXEMPLARS = Section(
    "Exemplars",
    _about("exemplars"),
    [
        Table(
            "exemplars",
            "Declared categories",
            "category",
            [
                Setting("category", "Category"),
                Setting("keywords", "Keywords", Kind.WORDS, default="with commas between"),
                Setting("paths", "Files, one a line", Kind.LINES),
            ],
        )
    ],
)


_PRESETS = (Choice("default", "Default: ask me"), Choice("overnight", "Overnight: the supervisor acts"))


def _defaults(agents: Sequence[Choice]) -> Section:
    return Section(
        "New changes",
        _about("defaults"),
        [
            _setting("defaults.agent", "Agent", Kind.CHOICE, agents),
            _setting("defaults.preset", "If its program fails", Kind.CHOICE, _PRESETS),
        ],
    )


def _forge(agents: Sequence[Choice]) -> Section:
    kinds = (Choice("github", "GitHub"), Choice("gitea", "Gitea or Forgejo"))
    merging = (Choice("never", "Never"), Choice("approved", "When approved and green"))
    return Section(
        "Forge",
        f"{_about('forge')} Once they are saved, the project's page can test the connection.",
        [
            _setting("forge.kind", "Kind", Kind.CHOICE, kinds),
            _setting("forge.url", "Address"),
            _setting("forge.repository", "Repository"),
            _setting("forge.token_env", "Variable that holds the token"),
            _setting("forge.label", "Label"),
            _setting("forge.agent", "Agent", Kind.CHOICE, agents),
            _setting("forge.preset", "If its program fails", Kind.CHOICE, _PRESETS),
            _setting("forge.every", "Read every"),
            _setting("forge.merge", "Merge pull requests", Kind.CHOICE, merging),
            _setting("forge.rounds", "Rounds of fixes", Kind.NUMBER),
            _setting("forge.bots", "Trusted bots", Kind.LINES),
        ],
    )


def _roles(agents: Sequence[Choice]) -> Section:
    columns = [
        Setting("name", "Name"),
        Setting("agent", "Agent", Kind.CHOICE, choices=agents),
        Setting("person", "Or a person", Kind.PERSON, default="a name, or true"),
        _column("roles.attempts", "Attempts per stage", Kind.NUMBER),
        Setting("description", "What it is for"),
        Setting("fallback", "Fallbacks", Kind.AGENTS, choices=agents),
        Setting("allow_provider_change", "Allow a change of provider", Kind.CHECK),
        Setting("allow_cost_increase", "Allow a cost increase", Kind.CHECK),
    ]
    roles = Table("roles", "Agents and people", "role", columns, is_named=True)
    return Section("Roles", _about("roles"), [roles])


def _analysis(agents: Sequence[Choice]) -> Section:
    return Section(
        "Analysis",
        _about("analysis"),
        [
            _setting("analysis.agent", "Agent", Kind.CHOICE, agents),
            _setting("analysis.base_url", "Or an endpoint"),
            _setting("analysis.model", "Model"),
            _setting("analysis.api_key_env", "Variable that holds its key"),
        ],
    )
