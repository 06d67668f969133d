"""The "What would happen" table: each stage's decision for each cause."""

from contextlib import suppress
from dataclasses import dataclass

from supervision.agents.installed import obstacles
from supervision.engine.budgets import start_warnings
from supervision.engine.causes import Cause
from supervision.engine.decision import Action, Failure, Ruling, preview, preview_table
from supervision.engine.errors import Refused
from supervision.engine.harness import Harness
from supervision.engine.settings import ProjectSettings
from supervision.models import Project
from supervision.runs.config import registry_for
from supervision.workspace.config.project_settings import load_settings

_CAUSES = {
    Cause.NOT_INSTALLED: "Not installed",
    Cause.NOT_SIGNED_IN: "Not signed in",
    Cause.BLOCKED: "Denied access",
    Cause.NETWORK: "No network",
    Cause.QUOTA: "Out of quota",
    Cause.RATE_LIMITED: "Rate-limited",
    Cause.SERVER_ERROR: "Server error",
    Cause.CONTEXT_OVERFLOW: "Context overflow",
    Cause.STALLED: "Stalled",
    Cause.GATE_FAILED: "Gate failed",
    Cause.INTERRUPTED: "Worker died",
    Cause.UNKNOWN: "Unknown cause",
}
_VERBS = {Action.REPEAT: ("Retry", "busy"), Action.MOVE: ("Switch", "good"), Action.NONE: ("Stop", "plain")}


@dataclass(frozen=True)
class Cell:
    decision: Ruling
    attempt: int = 1

    @property
    def id(self) -> str:
        later = f"-{self.attempt}" if self.attempt > 1 else ""
        return f"why-{self.decision.stage}-{self.decision.cause}{later}"

    @property
    def verb(self) -> str:
        return _VERBS[self.decision.action][0]

    @property
    def tone(self) -> str:
        return _VERBS[self.decision.action][1]

    @property
    def detail(self) -> str:
        decision = self.decision
        if decision.action is Action.MOVE:
            return f"to {decision.agent}"
        if decision.action is Action.REPEAT:
            if decision.wait_seconds:
                return "after a wait"
            return "in a new conversation" if decision.fresh_conversation else ""
        if decision.offer:
            return (
                "suggests a retry" if decision.offer == decision.from_agent else f"suggests {decision.offer}"
            )
        rules = dict.fromkeys(str(each.rule) for each in (decision.would or decision).passed_over)
        return f"fallback skipped: {', '.join(rules)}" if rules else ""


@dataclass(frozen=True)
class Outcomes:
    agents: dict[str, str]  # by stage
    rows: dict[str, list[Cell]]  # by cause, in words
    warnings: list[str]


def outcomes(harness: Harness, project: Project) -> Outcomes:
    root = project.root
    registry = registry_for(project)
    profiles = registry.profiles
    settings = ProjectSettings()
    with suppress(Refused):  # the project's page and Start both say what is wrong with zqk.toml
        settings = load_settings(root)
    missing = obstacles(registry, root)
    limit = settings.escalate_after
    table = preview_table(harness, profiles, settings.wait_for_network, missing, limit)
    stages = list(table[Cause.UNKNOWN])
    rows = {words: [Cell(each) for each in table[cause].values()] for cause, words in _CAUSES.items()}
    if limit and limit > 1:
        failures = [Failure(stage, harness.agents[stage].agent, Cause.GATE_FAILED) for stage in stages]
        rows[f"Gate failed {limit} times"] = [
            Cell(
                preview(each, harness, profiles, attempt=limit, missing=missing, escalate_after=limit), limit
            )
            for each in failures
        ]
    return Outcomes(
        agents={stage: harness.agents[stage].agent for stage in stages},
        rows=rows,
        warnings=start_warnings(harness, profiles, stages, settings.budget.daily_usd),
    )
