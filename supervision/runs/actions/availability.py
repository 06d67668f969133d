"""Which actions fit a run as it is now."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from django.db import IntegrityError

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs.locking import locked


class Act(StrEnum):
    """Each is named for its function."""

    APPROVE = "approve"
    REJECT = "reject"
    ANSWER_PERMISSION = "answer_permission"
    TICK_TASK = "tick_task"
    RETRY = "retry"
    RESUME = "resume"
    MERGE = "merge"
    RUN_GATES_ONLY = "run_gates_only"
    SEND_COMMENTS = "send_comments"
    UPDATE_FROM_BASE = "update_from_base"
    TAKE_OVER = "take_over"
    CANCEL = "cancel"
    DISCARD = "discard"


_FOR_A_NEED = {
    Run.Need.CHECKPOINT: [Act.APPROVE, Act.REJECT],
    Run.Need.PERMISSION: [Act.ANSWER_PERMISSION],
    Run.Need.HUMAN_TASKS: [Act.TICK_TASK, Act.APPROVE],
    Run.Need.NO_CHANGE: [Act.RETRY, Act.APPROVE],
    Run.Need.TAKEN_OVER: [Act.RUN_GATES_ONLY, Act.RESUME],
    Run.Need.HELD: [Act.APPROVE],
}
_FOR_A_STATE = {
    Run.State.COMPLETED: [Act.MERGE],
    Run.State.FAILED: [Act.RETRY],
    Run.State.CANCELLED: [Act.RESUME, Act.RETRY],
    Run.State.WAITING: [Act.RESUME],
}
_ON_WORK_AT_REST = [Act.RUN_GATES_ONLY, Act.SEND_COMMENTS, Act.UPDATE_FROM_BASE]


def available(run: Run) -> list[Act]:
    """The likeliest next action first. It makes no query."""
    if run.disposition or run.order == Run.Order.CANCEL:
        return []
    acts = list(_FOR_A_NEED[Run.Need(run.need)] if run.need else _FOR_A_STATE.get(Run.State(run.state), []))
    if run.state == Run.State.WAITING and run.due_at is None:
        acts.remove(Act.RESUME)  # it waits for another run, not for a time
    is_at_rest = run.state == Run.State.PAUSED or not run.is_live
    if run.is_live:
        acts.append(Act.CANCEL)
    if run.tree and is_at_rest:
        acts += [act for act in _ON_WORK_AT_REST if act != Act.UPDATE_FROM_BASE or run.base_branch]
    if run.tree and run.need != Run.Need.TAKEN_OVER and not run.order:
        acts.append(Act.TAKE_OVER)
    if is_at_rest:
        acts.append(Act.DISCARD)
    return list(dict.fromkeys(acts))


def require(run: Run, act: Act) -> None:
    acts = available(run)
    if act not in acts:
        choices = f"You can: {', '.join(map(_words, acts))}." if acts else "Start the change again instead."
        status = "being cancelled" if run.order == Run.Order.CANCEL else run.status
        raise Refused(f"Can't {_words(act)} run {run.pk} of {run.change.name} ({status}). {choices}")


@contextmanager
def acting(run_id: int, act: Act, seen: int | None = None) -> Iterator[Run]:
    """Holds the run for an action that fits it, so that the second of two clicks is refused.

    `seen` is the run's token as the person saw it. With it, a late click can't act on a later stop.
    """
    try:
        with locked(run_id) as run:
            require(run, act)
            if seen not in (None, run.token):
                raise Refused(f"Run {run.pk} has moved on since you saw it. Look at it again, then choose.")
            yield run
    except IntegrityError as error:
        raise Refused(
            f"Can't {_words(act)}: the change has another live run. Cancel that one, or let it end."
        ) from error


def _words(act: Act) -> str:
    return act.replace("_", " ")
