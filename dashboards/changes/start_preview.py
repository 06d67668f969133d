"""A preview shows a person what would run, and what stands in the way, before they start a change."""

from dataclasses import dataclass, field

from dashboards.projects.queries import gate_setup_of
from supervision.engine.errors import Refused
from supervision.models import Project
from supervision.runs import actions
from supervision.runs.actions.start import RunPlan
from supervision.runs.config import registry_for
from supervision.runs.missing_agents import missing_agent_warnings


@dataclass(frozen=True)
class StartPreview:
    name: str
    plan: RunPlan | None = None
    warnings: list[str] = field(default_factory=list)
    problem: str = ""  # why it can't start

    @property
    def stages(self) -> list[tuple[str, str]]:
        """Pairs each stage with its agent. Archive and git have none."""
        if self.plan is None:
            return []
        agents = self.plan.harness.agents
        return [(stage, agents[stage].agent if stage in agents else "") for stage in self.plan.stages]


def preview_start(project: Project, name: str) -> StartPreview:
    try:
        registry = registry_for(project)
        plan = actions.plan_run(project.root, name, registry)
    except Refused as refusal:
        return StartPreview(name, problem=str(refusal))
    return StartPreview(name, plan, [*missing_agent_warnings(plan, registry), *plan.warnings])


def gate_warnings(project: Project) -> list[str]:
    return [f"The gate {gate.name} can't run yet. {why}" for gate, why in gate_setup_of(project).gates if why]
