"""What a person does to a run from a page."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.access import Role, actor_of, requires
from dashboards.form_pages import confirm_action
from dashboards.runs.forms import CommentForm, SeenForm, read_arguments, read_form
from supervision.models import MergeEntry, Run
from supervision.runs import actions
from supervision.runs.actions import RUN_ACTIONS, Act
from supervision.runs.merge_queue.entries import place_of


@require_POST
@requires(Role.OPERATOR)
def act(request: HttpRequest, run_id: int, name: str) -> HttpResponse:
    if name not in RUN_ACTIONS:
        raise Http404
    action = RUN_ACTIONS[Act(name)]
    run = _run(run_id)
    acted = action.perform(
        run_id=run.pk,
        actor=actor_of(request),
        arguments=read_arguments(action.arguments, request.POST),
        seen=read_form(SeenForm(request.POST))["seen"],
    )
    if name == Act.MERGE:
        return _done(request, run, *_what_came_of_merging(acted))
    return _done(request, run, action.confirmation)


@require_POST
@requires(Role.OPERATOR)
def add_comment(request: HttpRequest, run_id: int) -> HttpResponse:
    run = _run(run_id)
    actions.add_comment(run_id=run.pk, actor=actor_of(request), **read_form(CommentForm(request.POST)))
    return _done(request, run, "Comment saved. It goes to the agent when you send the review.")


@require_POST
@requires(Role.OPERATOR)
def delete_comment(request: HttpRequest, run_id: int, comment_id: int) -> HttpResponse:
    run = _run(run_id)
    actions.delete_comment(run_id=run.pk, comment_id=comment_id, actor=actor_of(request))
    return _done(request, run, "Comment deleted.")


def _run(run_id: int) -> Run:
    return get_object_or_404(Run.objects.select_related("change"), pk=run_id)


def _what_came_of_merging(run: Run) -> tuple[str, int]:
    """Returns the confirmation and its level. The run may have landed, or only be queued."""
    entry = run.merge_entries.select_related("queue").latest("pk")
    target = entry.queue.target
    if entry.state == MergeEntry.State.LANDED and entry.commit:
        return f"Landed on {target}, as {entry.commit[:10]}.", messages.SUCCESS
    if entry.state == MergeEntry.State.LANDED:
        return entry.reason, messages.SUCCESS
    if entry.problem:
        return entry.reason, messages.WARNING
    return (
        f"Queued to merge into {target}, at place {place_of(entry)}. It has not landed yet.",
        messages.SUCCESS,
    )


def _done(request: HttpRequest, run: Run, confirmation: str, level: int = messages.SUCCESS) -> HttpResponse:
    message = f"{run.change.name}: {confirmation}"
    return confirm_action(request, message, level, otherwise=reverse("runs:log", args=[run.pk]))
