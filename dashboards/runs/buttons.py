"""The actions that fit a run, as buttons. Which ones fit is `actions.available`'s to say."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.urls import reverse

from supervision.models import Decision, PermissionRequest, Run
from supervision.runs.actions import Act, available

_APPROVALS = {
    Run.Need.HUMAN_TASKS: "All are done",
    Run.Need.NO_CHANGE: "Go on without a change",
    Run.Need.HELD: "Start without it",
}
_LABELS = {
    Act.CANCEL: "Cancel",
    Act.RESUME: "Resume",
    Act.MERGE: "Merge",
    Act.RUN_GATES_ONLY: "Run the gates only",
    Act.UPDATE_FROM_BASE: "Update from the base",
    Act.TAKE_OVER: "Take over",
    Act.DISCARD: "Discard",
}
_STOPPING = (Act.CANCEL, Act.DISCARD)


@dataclass(frozen=True)
class Button:
    act: Act
    label: str
    url: str
    fields: Mapping[str, object] = field(default_factory=dict)
    confirm: str = ""

    @property
    def stops(self) -> bool:
        return self.act in _STOPPING


def buttons_for(run: Run, decision: Decision | None, request: PermissionRequest | None) -> list[Button]:
    """Those that take one click, the likeliest first."""
    return [
        Button(act, label, reverse("runs:act", args=[run.pk, act]), fields, _warning(run, act))
        for act in available(run)
        for label, fields in _choices(run, act, decision, request)
    ]


def _choices(
    run: Run, act: Act, decision: Decision | None, request: PermissionRequest | None
) -> Iterator[tuple[str, dict[str, object]]]:
    if act is Act.RETRY:
        offer = decision and decision.explanation.get("offer")
        if decision and offer and offer != decision.from_agent:
            yield f"Retry on {offer}", {"agent": offer, "seen": run.token}
        yield "Retry", {"seen": run.token}
    elif act is Act.APPROVE:
        yield _APPROVALS.get(Run.Need(run.need), f"Approve, and start {run.stage}"), {"seen": run.token}
    elif act is Act.ANSWER_PERMISSION and request:
        yield "Allow", {"request_id": request.pk, "granted": "true"}
        yield "Deny", {"request_id": request.pk, "granted": "false"}
    elif act is Act.RESUME and run.state == Run.State.WAITING:
        yield "Try now", {}
    elif act in _LABELS:
        yield _LABELS[act], {}


def _warning(run: Run, act: Act) -> str:
    if act is Act.DISCARD:
        return f"Discard this run? Its worktree and the branch {run.branch} are deleted, with all its work."
    if act is Act.MERGE and not run.verified:
        return "No gate has checked this work. Merge it anyway?"
    return ""
