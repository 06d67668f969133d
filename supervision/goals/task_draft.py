"""Turning a claim into a change. Whoever takes over an abandoned claim goes on from its last step."""

from collections.abc import Iterator
from contextlib import contextmanager

from supervision.engine.goals.analysis import Case, proposal_text, roles_on_offer
from supervision.engine.goals.priority import Priority, gap_words
from supervision.engine.goals.verdict import Action
from supervision.engine.text import printable
from supervision.goals import change_files, history, memory, rows
from supervision.goals.analysis import Finding, analyse
from supervision.goals.context import Context
from supervision.models import CorrectiveTask, Goal
from supervision.runs.audit_kinds import AuditKind

_TREND_POINTS = 12


class ClaimLost(Exception):
    """The task was withdrawn, or another validator has taken it over."""


def draft(context: Context, claimed: CorrectiveTask) -> Goal:
    """Raises ClaimLost, Stopped, and Refused where the change can't be written."""
    if not claimed.name:
        case = _case(context, claimed)
        finding = analyse(context, case, claimed.pk)
        with _fenced(claimed) as (_, task):
            _word(task, case, finding)
    with _fenced(claimed) as (goal, task):
        roles = roles_on_offer(goal.spec, context.settings)
        role = next((role for role in roles if printable(role.name) == task.role), roles[0])
        task.files_digest = change_files.write(context, task, role)
        task.role = printable(role.name)
        task.person = printable(role.person or "")
        task.state = CorrectiveTask.State.OPEN
        task.claim_token = ""
        _announce(goal, task)
    return goal


@contextmanager
def _fenced(claimed: CorrectiveTask) -> Iterator[tuple[Goal, CorrectiveTask]]:
    with rows.locked(claimed.goal_id) as goal:
        ours = goal.tasks.filter(state=CorrectiveTask.State.DRAFTING, claim_token=claimed.claim_token)
        if (task := ours.first()) is None:
            raise ClaimLost
        yield goal, task
        task.save()


def _case(context: Context, task: CorrectiveTask) -> Case:
    goal = task.goal
    assert goal.value is not None and goal.gap is not None
    return Case(
        goal=goal.spec,
        value=goal.value,
        gap=goal.gap,
        priority=Priority(task.rule_priority),
        now=context.now(),
        trend=[(at, value) for at, value in history.changes_of(goal, _TREND_POINTS) if value is not None],
        roles=roles_on_offer(goal.spec, context.settings),
        lessons=memory.recall(goal),
    )


def _word(task: CorrectiveTask, case: Case, finding: Finding) -> None:
    correction = finding.correction
    task.name = correction.name
    task.description = correction.description
    task.root_cause = correction.root_cause
    task.proposal = proposal_text(case, correction)
    task.role = printable(correction.role)
    task.model = finding.model
    task.why_no_model = finding.why_no_model
    if task.rule_priority == case.priority:  # or it has risen while the model thought
        task.priority = correction.priority


def _announce(goal: Goal, task: CorrectiveTask) -> None:
    priority = Priority(task.priority).label
    goal.action = Action.CREATED
    goal.audited = ""
    goal.reason = (
        f'Raised "{task.name}" at {priority} priority, for a gap of {gap_words(goal.gap or 0)}. '
        f"The {task.written_by} wrote it."
    )
    rows.audit(
        goal,
        AuditKind.GOAL_TASK_CREATED,
        goal.reason,
        task=task,
        gap=goal.gap,
        priority=priority,
        role=task.role,
        model=task.model,
        why_no_model=task.why_no_model,
    )
