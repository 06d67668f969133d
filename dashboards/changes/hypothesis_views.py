"""These pages manage the approaches that a change's next prompt says not to try again."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from dashboards.access import Role, actor_of, requires
from dashboards.changes.forms import HypothesisForm
from dashboards.changes.lookups import find_change
from dashboards.edit_forms import CONFLICT
from dashboards.form_pages import form_page, posted
from dashboards.projects.pages import project_page
from dashboards.refusals import back, refusals_on
from supervision.engine.errors import Refused
from supervision.models import Hypothesis, Project
from supervision.runs import actions

_PAGE_SIZE = 50
_SHOWN_FIELDS = (
    "invalidated_approach",
    "failure_reason",
    "author",
    "struck",
    "created_at",
    "attempt__run_id",
    "attempt__number",
)


@project_page(posting=Role.OPERATOR)
def hypothesis_list(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    change = find_change(project, name)
    form = HypothesisForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            row, _ = project.changes.get_or_create(name=name, defaults={"title": change.title})
            actions.add_hypothesis(change=row, actor=actor_of(request), **form.cleaned_data)
            return redirect("changes:hypotheses", project.pk, name)
    known = Hypothesis.objects.filter(change=change.row.pk if change.row else 0)
    shown = known.select_related("attempt").only(*_SHOWN_FIELDS).order_by("struck", "-pk")
    page = Paginator(shown, _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"project": project, "change": change, "form": form, "page": page}
    return form_page(request, "changes/hypotheses.html", context)


@require_POST
@requires(Role.OPERATOR)
def edit_hypothesis(request: HttpRequest, project_id: int, hypothesis_id: int) -> HttpResponse:
    hypothesis = get_object_or_404(Hypothesis, pk=hypothesis_id, change__project_id=project_id)
    form = HypothesisForm(request.POST, initial=vars(hypothesis))
    if any(form.has_error(name, CONFLICT) for name in form.fields):
        raise Refused("Someone else has changed this meanwhile. Copy your text, and reload to read theirs.")
    texts = {name: form.cleaned_data.get(name, "") for name in form.fields}
    actions.edit_hypothesis(hypothesis=hypothesis, actor=actor_of(request), **texts)
    return back(request)


@require_POST
@requires(Role.OPERATOR)
def strike_hypothesis(
    request: HttpRequest, project_id: int, hypothesis_id: int, struck: bool
) -> HttpResponse:
    hypothesis = get_object_or_404(Hypothesis, pk=hypothesis_id, change__project_id=project_id)
    actions.strike_hypothesis(hypothesis=hypothesis, actor=actor_of(request), struck=struck)
    if struck:
        messages.success(
            request, f"Prompts now leave it out. To restore it, open the hypotheses of {hypothesis.change}."
        )
    return back(request)
