"""A claimed task is drafted into a change. Whoever takes over a claim goes on from its last step."""

from collections.abc import Iterator
from contextlib import contextmanager

from supervision.engine.goals.analysis import GoalFacts, available_roles, proposal_text
from supervision.engine.goals.priority import Priority, format_gap
from supervision.engine.goals.verdict import GoalAction
from supervision.engine.text import printable
from supervision.goals import change_files, history, lessons, rows
from supervision.goals.analysis import AnalysisResult, analyse
from supervision.goals.context import GoalContext
from supervision.models import CorrectiveTask, Goal
from supervision.runs.audit_kinds import AuditKind

_TREND_POINTS = 12


class ClaimLost(Exception):
    """The task was withdrawn, or another validator has taken it over."""


def draft_task(context: GoalContext, claimed: CorrectiveTask) -> Goal:
    """Raises ClaimLost, Stopped, and Refused where the change can't be written."""
    if not claimed.name:
        facts = _gather_facts(context, claimed)
        result = analyse(context, facts, claimed.pk)
        with _while_claimed(claimed) as (_, task):
            _apply_analysis(task, facts, result)
    with _while_claimed(claimed) as (goal, task):
        roles = available_roles(goal.spec, context.settings)
        role = next((role for role in roles if printable(role.name) == task.role), roles[0])
        task.files_digest = change_files.write_task_change(context, task, role)
        task.role = printable(role.name)
        task.person = printable(role.person or "")
        task.state = CorrectiveTask.State.OPEN
        task.claim_token = ""
        _record_creation(goal, task)
    return goal


@contextmanager
def _while_claimed(claimed: CorrectiveTask) -> Iterator[tuple[Goal, CorrectiveTask]]:
    with rows.locked_goal(claimed.goal_id) as goal:
        ours = goal.tasks.filter(state=CorrectiveTask.State.DRAFTING, claim_token=claimed.claim_token)
        if (task := ours.first()) is None:
            raise ClaimLost
        yield goal, task
        task.save()


def _gather_facts(context: GoalContext, task: CorrectiveTask) -> GoalFacts:
    goal = task.goal
    assert goal.value is not None and goal.gap is not None
    return GoalFacts(
        goal=goal.spec,
        value=goal.value,
        gap=goal.gap,
        priority=Priority(task.rule_priority),
        now=context.now(),
        trend=[(at, value) for at, value in history.value_changes(goal, _TREND_POINTS) if value is not None],
        roles=available_roles(goal.spec, context.settings),
        lessons=lessons.lessons_for_goal(goal),
    )


def _apply_analysis(task: CorrectiveTask, facts: GoalFacts, result: AnalysisResult) -> None:
    correction = result.correction
    task.name = correction.name
    task.description = correction.description
    task.root_cause = correction.root_cause
    task.proposal = proposal_text(facts, correction)
    task.role = printable(correction.role)
    task.model = result.model
    task.why_no_model = result.why_no_model
    if task.rule_priority == facts.priority:  # or it has risen while the model thought
        task.priority = correction.priority


def _record_creation(goal: Goal, task: CorrectiveTask) -> None:
    priority = Priority(task.priority).label
    goal.action = GoalAction.CREATED
    goal.audited = ""
    goal.reason = (
        f'Raised "{task.name}" at {priority} priority, for a gap of {format_gap(goal.gap or 0)}. '
        f"{'The analysis model' if task.model else 'A built-in rule'} wrote it."
    )
    rows.audit_goal(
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
