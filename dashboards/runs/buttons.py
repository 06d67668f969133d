"""The actions that fit a run, as buttons. `actions.available` says which ones fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.urls import reverse

from supervision.models import Decision, PermissionRequest, Run
from supervision.runs.actions import RUN_ACTIONS, Act, available, offered_agent

_APPROVALS = {
    Run.Need.HUMAN_TASKS: "All are done",
    Run.Need.NO_CHANGE: "Go on without a change",
    Run.Need.HELD: "Start without it",
}
# These need something typed or chosen, so the page has a form for each in place of a button.
_WITH_A_FORM = (Act.REJECT, Act.SEND_COMMENTS, Act.TICK_TASK)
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
    """Returns the buttons of the actions that take one click, the likeliest first."""
    buttons = []
    for act in available(run):
        if act in _WITH_A_FORM:
            continue
        url = reverse("runs:act", args=[run.pk, act])
        for label, fields in _choices(run, act, decision, request):
            if RUN_ACTIONS[act].takes_seen:
                fields["seen"] = run.token
            buttons.append(Button(act, label, url, fields, _warning(run, act)))
    return buttons


def _choices(
    run: Run, act: Act, decision: Decision | None, request: PermissionRequest | None
) -> Iterator[tuple[str, dict[str, object]]]:
    """Yields the label and the arguments of each of an action's buttons."""
    if act is Act.RETRY and (agent := offered_agent(decision)):
        yield f"Retry on {agent}", {"agent": agent}
    if act is Act.APPROVE:
        yield _APPROVALS.get(Run.Need(run.need), f"Approve, and start {run.stage}"), {}
    elif act is Act.ANSWER_PERMISSION:
        if request:
            yield "Allow", {"request_id": request.pk, "granted": "true"}
            yield "Deny", {"request_id": request.pk, "granted": "false"}
    elif act is Act.RESUME and run.state == Run.State.WAITING:
        yield "Try now", {}
    else:
        yield RUN_ACTIONS[act].label, {}


def _warning(run: Run, act: Act) -> str:
    if act is Act.DISCARD:
        return f"Discard this run? Its worktree and the branch {run.branch} are deleted, with all its work."
    if act is Act.MERGE and not run.verified:
        return "No gate has checked this work. Merge it anyway?"
    return ""
