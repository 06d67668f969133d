from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from dashboards.decisions.explanation import DecisionExplanation
from dashboards.runs.buttons import Button
from dashboards.runs.status import statuses_of
from supervision.models import Decision
from supervision.runs.actions import Act

_OFFERED_ACTIONS = (Act.RETRY, Act.RESUME)


@require_safe
def decision_page(request: HttpRequest, decision_id: int) -> HttpResponse:
    decisions = Decision.objects.select_related("run__project", "run__change", "stage", "attempt")
    decision = get_object_or_404(decisions.defer("attempt__prompt", "attempt__diff"), pk=decision_id)
    siblings = decision.run.decisions.values_list("pk", flat=True)
    context = {
        "decision": decision,
        "run": decision.run,
        "explained": DecisionExplanation(decision.explanation),
        "buttons": _buttons(decision),
        "earlier": siblings.filter(pk__lt=decision.pk).last(),
        "later": siblings.filter(pk__gt=decision.pk).first(),
    }
    return render(request, "decisions/decision.html", context)


def _buttons(decision: Decision) -> list[Button]:
    """Offers no button once the run has gone on, since it would act on a different failure."""
    [status] = statuses_of([decision.run])
    if status.decision != decision:
        return []
    return [button for button in status.buttons if button.act in _OFFERED_ACTIONS]
