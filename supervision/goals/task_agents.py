"""No person picks the agent of a corrective task, so ZQK looks at what is installed."""

from supervision.agents.installed import able_to_work
from supervision.engine.errors import Refused
from supervision.engine.harness import DEFAULT_AGENT
from supervision.models import CorrectiveTask, Project
from supervision.runs import actions
from supervision.runs.config import registry_for
from supervision.runs.missing_agents import dead_end
from supervision.workspace.changes.harness_files import load_harness


def stand_in_for_default(project: Project) -> str | None:
    """Returns the only agent installed, where nothing names one and the usual one is missing.

    Of several, none is chosen, since its provider would be sent the code.
    """
    registry = registry_for(project)
    installed = able_to_work(registry, project.root)
    if DEFAULT_AGENT in installed or load_harness(project.root, None, registry.profiles).raw.get(
        "stepAgents"
    ):
        return None
    # A program has an id for each way of driving it, and the first is the plain one.
    programs = {agent.removesuffix("-acp") for agent in installed}
    return installed[0] if len(programs) == 1 else None


def why_it_would_fail(task: CorrectiveTask) -> str:
    """Says what would stop the task's run on this machine before any work is done. It is blank if nothing."""
    project = task.goal.project
    try:
        registry = registry_for(project)
        return dead_end(actions.plan_run(project.root, task.change, registry), registry)
    except Refused as refusal:
        return str(refusal)
