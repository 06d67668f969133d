"""Which actions fit a run as it is now."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from django.db import IntegrityError

from supervision.engine.errors import Refused
from supervision.models import Decision, Run
from supervision.models.merges import OPEN_STATES
from supervision.runs.locking import locked
from supervision.runs.merge_queue.entries import withdraw


class Act(StrEnum):
    """The names of the actions on a run. Each is also a page's address and the API's operation id."""

    APPROVE = "approve"
    REJECT = "reject"
    ANSWER_PERMISSION = "answer_permission"
    ANSWER = "answer"
    SAY = "say"
    TICK_TASK = "tick_task"
    RETRY = "retry"
    RESUME = "resume"
    MERGE = "merge"
    LEAVE_QUEUE = "leave_queue"
    RUN_GATES_ONLY = "run_gates_only"
    SEND_COMMENTS = "send_comments"
    UPDATE_FROM_BASE = "update_from_base"
    TAKE_OVER = "take_over"
    CANCEL = "cancel"
    DISCARD = "discard"


_FOR_A_NEED = {
    Run.Need.CHECKPOINT: [Act.APPROVE, Act.REJECT],
    Run.Need.PERMISSION: [Act.ANSWER_PERMISSION],
    Run.Need.QUESTION: [Act.ANSWER, Act.RETRY],
    Run.Need.HUMAN_TASKS: [Act.TICK_TASK, Act.APPROVE],
    Run.Need.NO_CHANGE: [Act.RETRY, Act.APPROVE],
    Run.Need.TAKEN_OVER: [Act.RUN_GATES_ONLY, Act.RESUME],
    Run.Need.HELD: [Act.APPROVE],
    Run.Need.CONFLICT: [Act.UPDATE_FROM_BASE],
    Run.Need.LARGE_FILES: [Act.RETRY, Act.APPROVE],
    Run.Need.SUSPECT: [Act.RETRY, Act.APPROVE],
    Run.Need.SET_UP: [Act.RETRY, Act.APPROVE],
    Run.Need.RED_BASE: [Act.APPROVE, Act.RETRY],
    Run.Need.CI_FILES: [Act.APPROVE, Act.SEND_COMMENTS],
}
_FOR_A_STATE = {
    Run.State.COMPLETED: [Act.MERGE],
    Run.State.FAILED: [Act.RETRY],
    Run.State.CANCELLED: [Act.RESUME, Act.RETRY],
    Run.State.WAITING: [Act.RESUME],
}


# Each of these follows "Can't" or "You can", and has the run in the place of the braces.
_VERBS = {
    Act.APPROVE: "approve {}",
    Act.REJECT: "reject {}",
    Act.ANSWER_PERMISSION: "answer a permission request of {}",
    Act.ANSWER: "answer {}",
    Act.SAY: "send a message to {}",
    Act.TICK_TASK: "tick a task of {}",
    Act.RETRY: "retry {}",
    Act.RESUME: "resume {}",
    Act.MERGE: "merge {}",
    Act.LEAVE_QUEUE: "take {} out of the merge queue",
    Act.RUN_GATES_ONLY: "run the gates on {}",
    Act.SEND_COMMENTS: "ask for changes to {}",
    Act.UPDATE_FROM_BASE: "update {}",
    Act.TAKE_OVER: "take {} over",
    Act.CANCEL: "cancel {}",
    Act.DISCARD: "discard {}",
}


class NotAvailable(Refused):
    """The action doesn't fit the run. The terminal lists commands after `problem`, in place of names."""

    def __init__(self, run: Run, act: Act) -> None:
        status = "being cancelled" if run.order == Run.Order.CANCEL else run.status
        self.run = run
        named = f"run {run.pk} of {run.change.name}"
        self.problem = f"Can't {_VERBS[act].format(named)} ({status})."
        if act is Act.MERGE and run.issue_id and not run.disposition:
            self.problem += f" An issue's run is merged on the forge: {run.pull_request or run.issue_url}"
        super().__init__(f"{self.problem} {_advice(run)}")


def available(run: Run) -> list[Act]:
    """Lists the actions that fit the run, the likeliest first. It makes no query."""
    if run.disposition or run.order == Run.Order.CANCEL:
        return []
    if run.need:
        acts = list(_FOR_A_NEED[Run.Need(run.need)])
    else:
        acts = list(_FOR_A_STATE.get(Run.State(run.state), []))
    if run.state == Run.State.WAITING and run.due_at is None:
        acts.remove(Act.RESUME)  # It waits for another run, not for a time.
    if run.issue_id and Act.MERGE in acts:
        acts.remove(Act.MERGE)  # It lands through its pull request.
    if run.merge_state in OPEN_STATES:
        acts.append(Act.LEAVE_QUEUE)
    is_stopped = run.state == Run.State.PAUSED or not run.is_live
    if run.is_live:
        acts.append(Act.CANCEL)
    if run.tree and is_stopped:
        acts += [Act.RUN_GATES_ONLY, Act.SEND_COMMENTS]
        if run.base_branch:
            acts.append(Act.UPDATE_FROM_BASE)
    if run.tree and run.need != Run.Need.TAKEN_OVER and not run.order:
        acts.append(Act.TAKE_OVER)
    if is_stopped:
        acts.append(Act.DISCARD)
    if run.is_live:
        acts.append(Act.SAY)
    return list(dict.fromkeys(acts))


def offered_agent(decision: Decision | None) -> str | None:
    """Returns the agent that the supervisor would retry on, unless it is the one that just failed."""
    if decision is None:
        return None
    offer: str | None = decision.explanation.get("offer")
    if offer == decision.from_agent:
        return None
    return offer


def require(run: Run, act: Act) -> None:
    if act not in available(run):
        raise NotAvailable(run, act)


@contextmanager
def locked_for_action(run_id: int, act: Act, seen: int | None = None) -> Iterator[Run]:
    """Locks the run for an action that fits it, so that the second of two clicks is refused.

    `seen` is the run's token as the person saw it. With it, a late click can't act on a later stop.
    The action takes the run out of the merge queue, since it changes or ends the work that was queued.
    """
    try:
        with locked(run_id) as run:
            require(run, act)
            if seen not in (None, run.token):
                raise Refused(
                    f"Run {run.pk} has moved on since you saw it, so nothing was done. Look at it again."
                )
            withdraw(run, f"A person chose to {_VERBS[act].format('it')} instead.")
            yield run
    except IntegrityError as error:
        verb = _VERBS[act].format(f"run {run_id}")
        raise Refused(
            f"Can't {verb}: the change has another live run. Cancel that one, or let it end."
        ) from error


def _advice(run: Run) -> str:
    if acts := available(run):
        return f"You can: {', '.join(_VERBS[act].format('it') for act in acts)}."
    if run.disposition == Run.Disposition.MERGED:
        return "Its work has landed. For more work, write a new change."
    if run.disposition:
        return "Start the change again instead."
    return "Try again once it has stopped."
