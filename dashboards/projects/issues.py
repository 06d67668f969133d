"""What the project's page says of its forge's issues. It reads rows, and never asks the forge."""

from typing import Any

from supervision.models import ForgeWatch, Issue, Project

_MOST_SHOWN = 20


def issue_context(project: Project) -> dict[str, Any]:
    watch = ForgeWatch.objects.filter(project=project).first()
    if watch is None:
        return {}
    held = project.issues.filter(state__in=[Issue.State.WAITING, Issue.State.REFUSED])
    return {"forge_problem": watch.problem, "held_issues": held.defer("text").order_by("-pk")[:_MOST_SHOWN]}
