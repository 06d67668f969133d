"""Every key of a harness file, as a form offers it."""

from collections.abc import Sequence
from dataclasses import replace

from dashboards.configuration.fields import YES_OR_NO, Choice, Group, Kind, Section, Setting, Table
from supervision.engine.harness import DEFAULT_AGENT, Mode
from supervision.engine.profiles import EFFORTS
from supervision.engine.stages import AGENT_STAGES, Autonomy, StageName

AUTONOMY = "autonomyLevel"
MODE = "supervisor.mode"
ATTEMPTS = "maxStageAttempts"

_STAGES = {
    StageName.PROPOSE: "Writes the proposal and tasks, if they are missing.",
    StageName.REVIEW: "Checks the proposal.",
    StageName.APPLY: "Does the tasks.",
    StageName.VERIFY: "Checks the work.",
}
_LEVELS = (
    Choice(Autonomy.ASSISTED, "Assisted", "A person starts each stage."),
    Choice(Autonomy.SEMI_AUTONOMOUS, "Semi-autonomous", "It stops at a checkpoint between stages."),
    Choice(Autonomy.AUTONOMOUS, "Autonomous", "It runs to the end, and grants the agent's requests."),
)
_MODES = (
    Choice(Mode.OFF, "Off", "The run stops, with no advice."),
    Choice(Mode.ADVISE, "Advise", "The run stops, and suggests the next step."),
    Choice(Mode.ACT, "Act", "It retries, or switches to a fallback agent, without asking."),
)
_ANY_STAGE = [Choice(stage, stage) for stage in StageName]


def harness_sections(agents: Sequence[Choice], *, of_change: bool) -> list[Section]:
    """The global file's form leaves out all that only a change may allow."""
    return [
        _autonomy(of_change),
        _supervisor(agents, of_change),
        _stages(agents, of_change),
        _LIMITS,
        _finishing(of_change),
        _SUGGESTIONS,
        *([_other_work(agents)] if of_change else []),
        _UNUSED,
    ]


def _entry(agents: Sequence[Choice]) -> list[Setting]:
    efforts = [Choice(effort, effort) for effort in EFFORTS]
    return [
        Setting("agent", "Agent", Kind.CHOICE, choices=agents),
        Setting("model", "Model", default="its own"),
        Setting("effort", "Effort", Kind.CHOICE, default="its own", choices=efforts),
        Setting("customAgent", "Custom agent", default="none"),
        Setting("budget.maxCostUsd", "Cap in dollars", Kind.NUMBER, default="none"),
        Setting("budget.maxAiCredits", "Cap in AI credits", Kind.NUMBER, default="none"),
    ]


def _stages(agents: Sequence[Choice], of_change: bool) -> Section:
    agent, *options = _entry(agents)
    entry = [replace(agent, default=DEFAULT_AGENT), *options]
    groups = [
        Group(stage.title(), [replace(each, key=f"stepAgents.{stage}.{each.key}") for each in entry], does)
        for stage, does in _STAGES.items()
    ]
    skipping = (Choice([], "Run it"), Choice([StageName.REVIEW.value], "Skip it"))
    review = Setting("skipStages", "The review stage", Kind.CHOICE, default="Run it", choices=skipping)
    blurb = "Who does each stage." + (" The same agent keeps the global file's options." if of_change else "")
    return Section("Agents", blurb, [*groups, review])


def _autonomy(of_change: bool) -> Section:
    levels, answers = (_LEVELS, YES_OR_NO) if of_change else (_LEVELS[:2], YES_OR_NO[:1])
    level = Setting(AUTONOMY, "Autonomy level", Kind.CARDS, default="Assisted", choices=levels)
    checkpoints = Setting(
        "checkpoints.requireConfirmationBetweenSteps",
        "Stop at checkpoints",
        Kind.CHOICE,
        "Only a semi-autonomous run reads this.",
        "Yes",
        answers,
    )
    return Section("Autonomy", "How far a run goes without a person.", [level, checkpoints])


def _supervisor(agents: Sequence[Choice], of_change: bool) -> Section:
    items = [
        Setting(MODE, "When an agent fails", Kind.CARDS, "", "Advise", _MODES if of_change else _MODES[:2]),
        Setting(ATTEMPTS, "Attempts per stage", Kind.NUMBER, "The first one included.", "1"),
    ]
    if of_change:
        items += [
            Setting(f"supervisor.fallback.{stage}", f"Fallbacks for {stage}", Kind.AGENTS, "", "none", agents)
            for stage in AGENT_STAGES
        ]
        items += [
            Setting(
                "supervisor.allowProviderChange",
                "Allow a change of provider",
                Kind.CHECK,
                "Your code may go to another company. A local model counts as another provider.",
            ),
            Setting(
                "supervisor.allowCostIncrease",
                "Allow a cost increase",
                Kind.CHECK,
                "No prices are compared: every fallback that is not local needs this.",
            ),
        ]
    return Section("Supervisor", "Work that fails a gate goes back to its agent in every mode.", items)


def _finishing(of_change: bool) -> Section:
    gates = (Choice("human-required", "A person reviews"), Choice("agent-sufficient", "The git stage pushes"))
    offered = gates if of_change else gates[:1]
    items = [Setting("reviewGate.mode", "After archive", Kind.CHOICE, "", "A person reviews", offered)]
    if of_change:
        how = "With commas between. * is a wildcard."
        items += [
            Setting("gitStageAllowlist.remotes", "Remotes it may push to", Kind.WORDS, how, "none"),
            Setting("gitStageAllowlist.branches", "Branches it may push", Kind.WORDS, how, "none"),
        ]
    return Section("Finishing", "What becomes of a branch that passes.", items)


def _other_work(agents: Sequence[Choice]) -> Section:
    delegates = Table(
        "taskAgents",
        "Tasks with an agent of their own",
        "task",
        [Setting("task", "Task number", default="such as 2.1"), *_entry(agents)],
        is_named=True,
    )
    columns = [
        Setting("param", "Change to wait for"),
        Setting("before", "Before stage", Kind.CHOICE, choices=_ANY_STAGE),
        Setting("after", "Or after stage", Kind.CHOICE, choices=_ANY_STAGE),
        Setting("maxWaitSeconds", "Longest wait", Kind.SECONDS),
    ]
    waits = Table("steps", "Waits for other changes", "wait", columns)
    return Section("Delegation and waits", "For a change that shares its work.", [delegates, waits])


def _ceiling(key: str, label: str, kind: Kind = Kind.NUMBER, default: str = "no limit") -> Setting:
    return Setting(key, label, kind, default=default)


_LIMITS = Section(
    "Limits",
    "No attempt starts once one of these is reached.",
    [
        Group(
            "Dollars",
            [_ceiling("budget.maxCostUsd", "For the change"), _ceiling("budget.maxStageCostUsd", "A stage")],
            "An agent that reports no usage needs usd_per_attempt in agents.toml.",
        ),
        Group(
            "Tokens",
            [_ceiling("budget.maxTokens", "For the change"), _ceiling("budget.maxStageTokens", "A stage")],
            "Input and output together.",
        ),
        Group(
            "Time",
            [
                _ceiling("timeout.maxRunSeconds", "A run", Kind.SECONDS),
                _ceiling("timeout.maxStageSeconds", "An attempt", Kind.SECONDS, "4h"),
            ],
            "Such as 90s, 30m or 2h.",
        ),
        Setting("budget.maxContextShare", "Share of the context", Kind.NUMBER, "Up to 1.", "no limit"),
        Table(
            "budget.maxCost",
            "Ceilings in other units",
            "ceiling",
            [Setting("unit", "Unit", default="such as credits"), Setting("amount", "Amount", Kind.NUMBER)],
            is_named=True,
        ),
    ],
)

_SUGGESTIONS = Section(
    "Suggestions",
    "When the board flags a run. Neither setting stops it.",
    [
        Setting("supervisor.silentAfterSeconds", "Quiet for", Kind.SECONDS, default="10m"),
        Setting("supervisor.waitingAfterSeconds", "Waiting on a person for", Kind.SECONDS, default="1m"),
    ],
)

_UNUSED = Section(
    "Kept for OpenSpec-UI",
    "ZQK checks and keeps these, and acts on none of them.",
    [
        Setting(key, label, Kind.CHOICE, default="not set", choices=YES_OR_NO)
        for key, label in {
            "hints.enabled": "Show hints",
            "allowAgentMessages": "Allow agent messages",
            "branches.rebaseWhenBehind": "Rebase when behind",
            "branches.followMain": "Follow main",
            "archive.whenLanded": "Archive when landed",
        }.items()
    ],
    is_unused=True,
)
