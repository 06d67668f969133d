"""Before a run starts, these say which of its agents are missing on this machine."""

from supervision.agents.installed import obstacles
from supervision.agents.registry import Registry
from supervision.engine.causes import Cause
from supervision.engine.decision import Failure, preview
from supervision.runs.actions.start import RunPlan


def missing_agent_warnings(plan: RunPlan, registry: Registry) -> list[str]:
    missing = obstacles(registry, plan.repository.root)
    agents = dict.fromkeys(plan.harness.agents[stage].agent for stage in plan.agent_stages)
    return [
        f"{agent} can't start here. {missing[agent].problem} {missing[agent].fix}"
        for agent in agents
        if agent in missing
    ]


def dead_end(plan: RunPlan, registry: Registry) -> str:
    """Says why the run would stop for want of an agent. It is blank if each stage has one, or a fallback."""
    missing = obstacles(registry, plan.repository.root)
    for stage in plan.agent_stages:
        agent = plan.harness.agents[stage].agent
        if agent not in missing:
            continue
        failure = Failure(stage, agent, Cause.NOT_INSTALLED)
        if preview(failure, plan.harness, registry.profiles, missing=missing).agent is None:
            return (
                f"{agent} can't start here, and no fallback can take {stage}. {missing[agent].problem} "
                f"{missing[agent].fix} Or name another agent in the change's harness."
            )
    return ""
