"""What a person does to a run from a page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from dashboards.access import Role, actor_of, requires
from dashboards.htmx import is_htmx, toast
from dashboards.refusals import back
from dashboards.runs.forms import FORMS, CommentForm
from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs import actions
from supervision.runs.actions import Act

_CONFIRMATIONS = {
    Act.APPROVE: "Approved.",
    Act.REJECT: "Rejected. Its work is kept on its branch.",
    Act.ANSWER_PERMISSION: "The agent has your answer.",
    Act.TICK_TASK: "Ticked.",
    Act.RETRY: "Another attempt is queued.",
    Act.RESUME: "Resumed.",
    Act.MERGE: "Merged.",
    Act.RUN_GATES_ONLY: "The gates are queued.",
    Act.SEND_COMMENTS: "Sent to the agent as its next attempt.",
    Act.UPDATE_FROM_BASE: "The update is queued.",
    Act.TAKE_OVER: "Getting the worktree ready for you.",
    Act.CANCEL: "Cancelling. Its work is kept.",
    Act.DISCARD: "Discarded.",
}


@require_POST
@requires(Role.OPERATOR)
def act(request: HttpRequest, run_id: int, name: str) -> HttpResponse:
    if name not in _CONFIRMATIONS:
        raise Http404
    run, chosen = _run(run_id), Act(name)
    arguments = _cleaned(FORMS.get(chosen, forms.Form)(request.POST))
    getattr(actions, f"{chosen}_run" if chosen in ("retry", "merge") else chosen)(
        run_id=run.pk, actor=actor_of(request), **arguments
    )
    return _done(request, run, _CONFIRMATIONS[chosen])


@require_POST
@requires(Role.OPERATOR)
def add_comment(request: HttpRequest, run_id: int) -> HttpResponse:
    run = _run(run_id)
    actions.add_comment(run_id=run.pk, actor=actor_of(request), **_cleaned(CommentForm(request.POST)))
    return _done(request, run, "Comment saved. It goes to the agent when you send the review.")


@require_POST
@requires(Role.OPERATOR)
def delete_comment(request: HttpRequest, run_id: int, comment_id: int) -> HttpResponse:
    run = _run(run_id)
    actions.delete_comment(run_id=run.pk, comment_id=comment_id, actor=actor_of(request))
    return _done(request, run, "Comment deleted.")


def _run(run_id: int) -> Run:
    return get_object_or_404(Run.objects.select_related("change"), pk=run_id)


def _cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        problems = " ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items())
        raise Refused(f"{problems} Nothing was changed. Mend that, or reload the page, and send it again.")
    return form.cleaned_data


def _done(request: HttpRequest, run: Run, confirmation: str) -> HttpResponse:
    """With htmx the page is brought up to date in place, so other drafts on it are kept."""
    message = f"{run.change.name}: {confirmation}"
    if not is_htmx(request):
        messages.success(request, message)
        return back(request, reverse("runs:log", args=[run.pk]))
    return trigger_client_event(toast(request, message, "success"), "acted")
