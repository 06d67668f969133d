"""Starting several changes at once."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from dashboards.access import Role, actor_of, requires
from dashboards.changes.forms import QueueForm
from dashboards.changes.start_preview import StartPreview, preview_start
from dashboards.form_pages import form_page, posted
from dashboards.projects.pages import project_page
from dashboards.refusals import refusals_on
from supervision.engine.errors import Refused
from supervision.engine.text import counted
from supervision.engine.work_list import MAX_LIST_ITEMS
from supervision.models import Project
from supervision.models.runs import LIVE_STATES
from supervision.runs import actions
from supervision.runs.actions.lists import ceilings_of
from supervision.runs.config import registry_for

MOST_CHANGES = MAX_LIST_ITEMS


@dataclass(frozen=True)
class QueueRow:
    """A change in the queue, with the queries that move it up and leave it out."""

    preview: StartPreview
    earlier: str
    without: str


@requires(Role.OPERATOR)
@project_page(posting=Role.OPERATOR)
def queue(request: HttpRequest, project: Project) -> HttpResponse:
    """Shows and starts a queue. The address holds the changes, and whether each follows the one before."""
    names = list(dict.fromkeys(request.GET.getlist("change")))
    if len(names) > MOST_CHANGES:
        raise Refused(f"That is {len(names)} changes. Queue up to {MOST_CHANGES} at a time.")
    form = QueueForm(posted(request), initial={"in_order": request.GET.get("in_order") == "true"})
    if form.is_valid():
        with refusals_on(form):
            plans = actions.plan_runs(project.root, names, registry_for(project))
            prefix = f"page:{form.cleaned_data['key']}:{project.pk}"
            runs = actions.start_runs(
                project=project,
                plans=plans,
                in_order=form.cleaned_data["in_order"],
                actor=actor_of(request),
                idempotency_keys={plan.change.name: f"{prefix}:{plan.change.name}" for plan in plans},
            )
            messages.success(request, f"Queued {counted(len(runs), 'run')}.")
            return redirect(f"{reverse('board')}?project={project.pk}")
    live = dict(project.runs.filter(state__in=LIVE_STATES).values_list("change__name", "pk"))
    previews = [
        StartPreview(name, problem=f"Run {live[name]} of it is still live.")
        if name in live
        else preview_start(project, name)
        for name in names
    ]
    places = [_row(each, names, index, form["in_order"].value()) for index, each in enumerate(previews)]
    is_blocked = any(place.preview.problem for place in places)
    context = {"project": project, "form": form, "places": places, "is_blocked": is_blocked}
    context["ceilings"] = ceilings_of(project, [each.plan for each in previews if each.plan])
    return form_page(request, "changes/queue.html", context)


def _row(seen: StartPreview, names: list[str], index: int, in_order: bool) -> QueueRow:
    others = names[:index] + names[index + 1 :]
    up = max(index - 1, 0)
    earlier = [*others[:up], names[index], *others[up:]]
    return QueueRow(seen, _query(earlier, in_order), _query(others, in_order))


def _query(names: list[str], in_order: bool) -> str:
    return urlencode({"change": names, "in_order": ["true"] if in_order else []}, doseq=True)
