"""Every table of zqk.toml, as a form offers it. Goals have a form of their own."""

from collections.abc import Sequence

from dashboards.configuration.fields import YES_OR_NO, Choice, Group, Kind, Section, Setting, Table
from supervision.engine.settings import DEFAULT_CONCURRENT_RUNS

GATES = "gates"

_PATTERNS = "One a line, as in .gitignore."


def toml_sections(agents: Sequence[Choice]) -> list[Section]:
    return [
        _GATES,
        _defaults(agents),
        _WORKTREE,
        _SANDBOX,
        _MERGING,
        _LIMITS,
        _EXEMPLARS,
        _roles(agents),
        _analysis(agents),
    ]


_KNOWN_FAILURES = (Choice("block", "Block the run"), Choice("allow", "Are excused"))

_GATES = Section(
    "Gates",
    "A change is done when every gate passes. The shell runs each one in the run's worktree.",
    [
        Table(
            GATES,
            "Commands that must pass",
            "gate",
            [
                Setting("name", "Name"),
                Setting("timeout", "Timeout", default="10m"),
                Setting(
                    "known_failures", "Earlier failures", Kind.CHOICE, "", "Block the run", _KNOWN_FAILURES
                ),
                Setting("report", "JUnit report", default="none"),
                Setting("command", "Command", Kind.COMMAND),
            ],
            also_known_by="command",
        ),
        Setting(
            "proof.require",
            "Ask for a test",
            Kind.CHOICE,
            "Send work back once if it changes source and no test shows the change.",
            "no",
            YES_OR_NO,
        ),
        Setting(
            "protected",
            "Protected files",
            Kind.LINES,
            f"An attempt that edits or deletes one fails its gate. {_PATTERNS}",
            "none",
        ),
    ],
)

_WORKTREE = Section(
    "Worktrees",
    "Each run works in a fresh copy of the repository.",
    [
        Setting("setup", "Setup command", Kind.COMMAND, "Runs once in each new worktree.", "none"),
        Setting("teardown", "Teardown command", Kind.COMMAND, "Runs before a worktree is removed.", "none"),
        Setting(
            "copy", "Files to copy in", Kind.LINES, f"Such as .env; never committed. {_PATTERNS}", "none"
        ),
        Setting(
            "main_branch", "Main branch", help="Where goals are measured.", default="the remote's default"
        ),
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
    "Agents and commands see their worktree, your tools and the registries. List what else they need.",
    [
        Setting("sandbox.mode", "Mode", Kind.CHOICE, "", "As ZQK_SANDBOX says", _MODES),
        Setting("sandbox.read", "Readable", Kind.LINES, "One path a line, such as ~/data.", "none"),
        Setting("sandbox.write", "Writable", Kind.LINES, "One path a line, such as ~/.cache/bazel.", "none"),
        Setting("sandbox.hosts", "Hosts", Kind.LINES, "One a line, such as api.example.com.", "none"),
        Setting("sandbox.ports", "Ports", Kind.NUMBERS, "Of the worker's loopback, such as 5432.", "none"),
        Setting(
            "pass_env",
            "Variables to pass",
            Kind.LINES,
            "One name a line. Those that look like secrets are otherwise withheld, in every mode.",
            "none",
        ),
    ],
)

_STRATEGIES = (Choice("squash", "One commit for each change"), Choice("merge", "A merge commit"))

_MERGING = Section(
    "Merging",
    "How the merge queue puts a run's work on its target branch.",
    [
        Setting(
            "merge.auto",
            "Merge with no click",
            Kind.CHOICE,
            "The run must also have no concern, and its second reader's approval.",
            "Never",
            (Choice("never", "Never"), Choice("proven", "When a run is proven")),
        ),
        Setting("merge.strategy", "Land as", Kind.CHOICE, "", "One commit for each change", _STRATEGIES),
        Setting(
            "merge.keep_plans",
            "Land the plans too",
            Kind.CHOICE,
            "The change's files under openspec/.",
            "if the target tracks openspec/",
            YES_OR_NO,
        ),
        Setting(
            "merge.subject", "Commit subject", help="{title} and {change} are filled in.", default="{title}"
        ),
    ],
)

_LIMITS = Section(
    "Limits",
    "A length of time has a unit, such as 90s, 20m or 2h.",
    [
        Group(
            "Daily ceiling",
            [
                Setting("budget.daily_usd", "Dollars", Kind.NUMBER, default="no limit"),
                Setting("budget.daily_tokens", "Tokens", Kind.NUMBER, default="no limit"),
            ],
            "For all of the project's runs together.",
        ),
        Setting("max_concurrent_runs", "Runs at once", Kind.NUMBER, default=str(DEFAULT_CONCURRENT_RUNS)),
        Setting(
            "escalate_after",
            "Failed gates before a fallback",
            Kind.NUMBER,
            "Under Act, and within the harness's cost and provider policy.",
            "never",
        ),
        Setting(
            "watchdog.idle",
            "Stop an idle attempt after",
            help="With no output, open tool call, CPU, I/O or heartbeat.",
            default="only warn",
        ),
        Setting(
            "wait_for_network",
            "Wait for a lost network",
            help="Under Act, when there is no fallback to move to.",
            default="no wait",
        ),
    ],
)

_EXEMPLARS = Section(
    "Exemplars",
    "Code that shows an agent how a kind of task is done here. Common kinds are found by themselves.",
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


def _defaults(agents: Sequence[Choice]) -> Section:
    presets = (Choice("default", "Ask me"), Choice("overnight", "Overnight: the supervisor acts"))
    return Section(
        "New changes",
        "What a new change or a goal's task gets, unless it names its own.",
        [
            Setting(
                "defaults.agent", "Agent", Kind.CHOICE, default="As the global harness says", choices=agents
            ),
            Setting(
                "defaults.preset",
                "If its program fails",
                Kind.CHOICE,
                "",
                "Ask me, or Overnight for a list",
                presets,
            ),
        ],
    )


def _roles(agents: Sequence[Choice]) -> Section:
    columns = [
        Setting("name", "Name"),
        Setting("agent", "Agent", Kind.CHOICE, choices=agents),
        Setting("person", "Or a person", Kind.PERSON, default="a name, or true"),
        Setting("attempts", "Attempts per stage", Kind.NUMBER, default="3"),
        Setting("description", "What it is for"),
        Setting("fallback", "Fallbacks", Kind.AGENTS, choices=agents),
        Setting("allow_provider_change", "Allow a change of provider", Kind.CHECK),
        Setting("allow_cost_increase", "Allow a cost increase", Kind.CHECK),
    ]
    roles = Table("roles", "Agents and people", "role", columns, is_named=True)
    return Section("Roles", "Who takes the corrective task when a goal falls behind.", [roles])


def _analysis(agents: Sequence[Choice]) -> Section:
    return Section(
        "Analysis",
        "The model that studies a goal's gap: an agent or an endpoint. With neither, a rule writes the task.",
        [
            Setting("analysis.agent", "Agent", Kind.CHOICE, default="none", choices=agents),
            Setting("analysis.base_url", "Or an endpoint", help="OpenAI-compatible.", default="none"),
            Setting("analysis.model", "Model", default="none"),
            Setting(
                "analysis.api_key_env",
                "Variable that holds its key",
                help="The variable's name, never the key.",
                default="none",
            ),
        ],
    )
