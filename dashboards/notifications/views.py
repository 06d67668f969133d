from dataclasses import asdict
from http import HTTPStatus

from django.contrib import messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dashboards.access import Role, actor_of, requires
from dashboards.notifications.forms import TargetForm
from dashboards.numbers import whole_number
from dashboards.refusals import refusals_on
from supervision.models import Delivery, NotificationTarget
from supervision.notifications import targets
from supervision.notifications.notices import (
    TOPICS,
    is_outdated,
    latest_notices,
    notice_of,
    notifiable_entries,
)
from supervision.runs.audit_trail import last_seq

_RECENT = 20
_MAX_AT_ONCE = 5


@require_safe
def notifications(request: HttpRequest) -> HttpResponse:
    return _page(request, TargetForm())


@never_cache
@require_safe
def notices_since(request: HttpRequest) -> JsonResponse:
    """Answers static/js/notifications.js, which without a cursor learns where the trail ends."""
    end = last_seq()
    cursor = whole_number(request.GET.get("after"))
    entries = notifiable_entries().filter(seq__gt=end if cursor is None else cursor, seq__lte=end)
    newest = list(entries.exclude(actor=actor_of(request)).order_by("-seq")[:_MAX_AT_ONCE])
    notices = [asdict(notice_of(entry)) for entry in reversed(newest) if not is_outdated(entry)]
    return JsonResponse({"cursor": end, "notices": notices})


@requires(Role.ADMIN)
@require_POST
def add_target(request: HttpRequest) -> HttpResponse:
    form = TargetForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            fields = dict(form.cleaned_data)
            target = targets.add_target(url=fields.pop("secret_url"), **fields, actor=actor_of(request))
            messages.success(request, f"{target.name} is added. Send it a test to check it.")
            return redirect("notifications:page")
    return _page(request, form, HTTPStatus.UNPROCESSABLE_ENTITY)


@requires(Role.ADMIN)
@require_POST
def send_test(request: HttpRequest, target_id: int) -> HttpResponse:
    target = get_object_or_404(NotificationTarget, pk=target_id)
    targets.send_test(target=target, actor=actor_of(request))
    messages.success(request, f"{target.name} accepted the test message.")
    return redirect("notifications:page")


@requires(Role.ADMIN)
@require_POST
def remove_target(request: HttpRequest, target_id: int) -> HttpResponse:
    target = get_object_or_404(NotificationTarget, pk=target_id)
    targets.remove_target(target=target, actor=actor_of(request))
    messages.success(request, f"{target.name} is removed.")
    return redirect("notifications:page")


def _page(request: HttpRequest, form: TargetForm, status: int = HTTPStatus.OK) -> HttpResponse:
    context = {
        "notices": latest_notices(_RECENT),
        "targets": [(each, _describe_topics(each)) for each in _targets_with_their_state()],
        "form": form,
    }
    return render(request, "notifications/page.html", context, status=status)


def _describe_topics(target: NotificationTarget) -> str:
    labels = [topic.label.lower() for kind, topic in TOPICS.items() if kind in target.kinds]
    parts = []
    if labels:
        parts.append("every event" if len(labels) == len(TOPICS) else f"when {' or '.join(labels)}")
    if target.digest_hour is not None:
        parts.append(f"a digest at {target.digest_hour:02}:00")
    return ", and ".join(parts)


def _targets_with_their_state() -> QuerySet[NotificationTarget]:
    deliveries = Delivery.objects.filter(target=OuterRef("pk"))
    tried = deliveries.exclude(tried_at=None).exclude(state=Delivery.State.OUTDATED)
    latest = tried.order_by("-tried_at")[:1]
    waiting = deliveries.exclude(due_at=None).values("target").annotate(number=Count("pk"))
    return (
        NotificationTarget.objects.select_related("project")
        .defer("url")
        .annotate(
            waiting=Subquery(waiting.values("number")),
            **{f"last_{field}": Subquery(latest.values(field)) for field in ("state", "problem", "tried_at")},
        )
    )
