"""The actions that fit a run, as buttons. `actions.available` says which ones fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.urls import reverse

from dashboards.runs.merging import MergeStatus
from supervision.engine.text import first_few
from supervision.models import Decision, MergeEntry, PermissionRequest, Run
from supervision.runs.actions import RUN_ACTIONS, Act, available, offered_agent

_APPROVALS = {
    Run.Need.HUMAN_TASKS: "All are done",
    Run.Need.NO_CHANGE: "Go on without a change",
    Run.Need.HELD: "Start without it",
    Run.Need.LARGE_FILES: "Approve, and commit them",
    Run.Need.CI_FILES: "Approve, and push them",
    Run.Need.SUSPECT: "Accept it as it is",
    Run.Need.SET_UP: "Start anyway",
    Run.Need.RED_BASE: "Go on in spite of them",
}
# These need something typed or chosen, so the page has a form for each in place of a button.
_WITH_A_FORM = (Act.ANSWER, Act.SAY, Act.REJECT, Act.SEND_COMMENTS, Act.TICK_TASK)
_STOPPING = (Act.CANCEL, Act.DISCARD)
_LEAVE_OUT_NOTE = "These files are too large to commit: {}. Remove them, and do the work without them."


@dataclass(frozen=True)
class Button:
    run_id: int
    act: Act
    label: str
    fields: Mapping[str, object] = field(default_factory=dict)
    confirm: str = ""
    unblocks_merge: bool = False

    @property
    def url(self) -> str:
        return reverse("runs:act", args=[self.run_id, self.act])

    @property
    def stops(self) -> bool:
        return self.act in _STOPPING


def buttons_for(
    run: Run, decision: Decision | None, request: PermissionRequest | None, merge: MergeStatus | None
) -> list[Button]:
    """Returns the buttons of the actions that take one click, the likeliest first."""
    buttons = []
    for act in available(run):
        if _has_a_form(run, act, merge):
            continue
        for label, fields in _choices(run, act, decision, request, merge):
            if RUN_ACTIONS[act].takes_seen:
                fields["seen"] = run.token
            unblocks_merge = act is Act.UPDATE_FROM_BASE and merge is not None and merge.needs_update
            buttons.append(Button(run.pk, act, label, fields, _warning(run, act, merge), unblocks_merge))
    return sorted(buttons, key=lambda button: not button.unblocks_merge)


def needs_sides(run: Run, merge: MergeStatus | None) -> bool:
    """Says whether a person has to pick a side in a conflict, be it the run's or the merge queue's."""
    return run.need == Run.Need.CONFLICT or (merge is not None and merge.needs_sides)


def _has_a_form(run: Run, act: Act, merge: MergeStatus | None) -> bool:
    return needs_sides(run, merge) if act is Act.UPDATE_FROM_BASE else act in _WITH_A_FORM


def _choices(
    run: Run,
    act: Act,
    decision: Decision | None,
    request: PermissionRequest | None,
    merge: MergeStatus | None,
) -> Iterator[tuple[str, dict[str, object]]]:
    """Yields the label and the arguments of each of an action's buttons."""
    if act is Act.RETRY and (agent := offered_agent(decision)):
        yield f"Retry with {agent}", {"agent": agent}
    if act is Act.APPROVE:
        yield _APPROVALS.get(Run.Need(run.need), f"Approve, and start {run.stage}"), {}
    elif act is Act.ANSWER_PERMISSION:
        if request:
            yield "Allow", {"request_id": request.pk, "granted": "true"}
            yield "Deny", {"request_id": request.pk, "granted": "false"}
    elif act is Act.RESUME and run.state == Run.State.WAITING:
        yield "Try now", {}
    elif act is Act.RETRY and run.need == Run.Need.QUESTION:
        yield "Go on without an answer", {}
    elif act is Act.RETRY and run.need == Run.Need.LARGE_FILES:
        paths = [path for path, is_accepted in run.large_files.items() if not is_accepted]
        yield "Retry without the large files", {"note": _LEAVE_OUT_NOTE.format(first_few(paths, 50))}
    elif act is Act.MERGE:
        yield from _merge_choices(merge)
    elif act is Act.UPDATE_FROM_BASE:
        yield f"Update from {run.base_branch}", {}
    elif act is not Act.LEAVE_QUEUE or run.merge_state != MergeEntry.State.LANDING:
        yield RUN_ACTIONS[act].label, {}


def _merge_choices(merge: MergeStatus | None) -> Iterator[tuple[str, dict[str, object]]]:
    """A first request to merge has a form. These repeat a request, and it keeps its title."""
    if merge and merge.may_merge_anyway:
        yield "Merge anyway", {"anyway": "true"}
    elif merge and merge.entry.state == MergeEntry.State.WAITING:
        yield "Try now", {}


def _warning(run: Run, act: Act, merge: MergeStatus | None) -> str:
    if act is Act.DISCARD:
        return f"Discard this run? Its worktree and the branch {run.branch} are deleted, with all its work."
    if act is Act.MERGE and merge and merge.may_merge_anyway:
        return (
            f"Land this on {merge.target} though the gates fail? The commit and the audit trail will say so."
        )
    return ""
