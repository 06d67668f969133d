"""No person picks the agent of a corrective task, so ZQK looks at what is installed."""

from supervision.agents.installed import obstacles
from supervision.engine.errors import Refused
from supervision.engine.harness import DEFAULT_AGENT
from supervision.engine.stages import StageName
from supervision.models import Attempt, CorrectiveTask, Project
from supervision.runs import actions
from supervision.runs.config import registry_for
from supervision.runs.missing_agents import dead_end
from supervision.workspace.changes.harness_files import load_harness

_WITHOUT_TOOLS = "local-llm"  # It can edit no file.


def stand_in_for_default(project: Project) -> str | None:
    """Returns an agent to use where no harness names one, and the default is not installed.

    It is the one that last did this project's work, or else the only one installed. Of several that the
    project has never used, none is chosen, since its provider would be sent the code.
    """
    registry = registry_for(project)
    missing = obstacles(registry, project.root)
    named = load_harness(project.root, None, registry.profiles).raw.get("stepAgents")
    if named or DEFAULT_AGENT not in missing:
        return None
    installed = [agent.id for agent in registry if agent.id not in missing and agent.id != _WITHOUT_TOOLS]
    worked = Attempt.objects.filter(
        run__project=project, stage__name=StageName.APPLY, agent__in=installed, agent_finished=True
    )
    if last_used := worked.filter(uses_agent=True).values_list("agent", flat=True).last():
        return last_used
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
