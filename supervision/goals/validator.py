"""The validator acts on a goal's latest value."""

from dataclasses import dataclass
from datetime import datetime

from supervision.engine.errors import Refused
from supervision.engine.goals.priority import Priority, priority_of
from supervision.engine.goals.verdict import (
    MAX_INEFFECTIVE_TASKS,
    GoalAction,
    GoalState,
    evaluate_goal,
    format_clock_time,
)
from supervision.goals import change_files, claims, history, lifecycle, rows
from supervision.goals.context import GoalContext
from supervision.goals.task_draft import ClaimLost, draft_task
from supervision.models import CorrectiveTask, Goal
from supervision.models.goals import OPEN_TASK_STATES
from supervision.models.runs import LIVE_STATES
from supervision.runs.announcements import announce_runs
from supervision.runs.audit_kinds import AuditKind

_NO_VALUE = "No value yet. It has no command, so send one through the API or on its page."


@dataclass(frozen=True)
class CheckOutcome:
    """This is what one validator did. The goal's row may already hold another's verdict."""

    goal: Goal
    action: GoalAction
    reason: str


def validate(context: GoalContext, goal: Goal) -> CheckOutcome:
    if goal.gap == 0 and (task := goal.open_task):
        lifecycle.discard_unstarted_runs(task)
    with claims.claim_token() as token:
        with rows.locked_goal(goal.pk) as goal:
            claimed = _decide(goal, context.now(), token)
        if claimed:
            goal = _draft_claimed_task(context, claimed)
    outcome = CheckOutcome(goal, GoalAction(goal.action), goal.reason)
    if outcome.action in (GoalAction.CREATED, GoalAction.OPEN_TASK):
        lifecycle.start_if_automatic(context, goal)
    _raise_priority(goal, context.now())
    return outcome


def error_outcome(context: GoalContext, goal: Goal, error: str) -> CheckOutcome:
    """A goal that can't be measured gets no task, but its deadline still nears."""
    _raise_priority(goal, context.now())
    return CheckOutcome(goal, GoalAction.ERROR, error)


def _decide(goal: Goal, now: datetime, token: str) -> CorrectiveTask | None:
    """Returns the task that this validator is now to draft, if any."""
    if goal.value is None:
        rows.record_error(goal, _NO_VALUE)
        return None
    goal.first_checked_at = goal.first_checked_at or now
    task = goal.open_task
    verdict = evaluate_goal(goal.spec, _goal_state(goal, goal.value, task), now)
    if verdict.action is GoalAction.CREATED:
        return _claim_new_task(goal, goal.value, now, token)
    if verdict.action is GoalAction.OPEN_TASK and task and claims.is_abandoned(task):
        claims.claim_task(task, token)
        task.save()
        return task
    if verdict.action is GoalAction.MET:
        _on_met(goal, task, now)
    goal.is_escalated = verdict.action is GoalAction.ESCALATED
    rows.record_verdict(goal, verdict)
    return None


def _goal_state(goal: Goal, value: float, task: CorrectiveTask | None) -> GoalState:
    untried = (*OPEN_TASK_STATES, CorrectiveTask.State.WITHDRAWN)
    ended = goal.tasks.filter(pk__gt=goal.forgiven_up_to).exclude(state__in=untried).order_by("-pk")
    return GoalState(
        value=value,
        open_since=task.raised_at if task else None,
        cooling_since=goal.cooling_since,
        awaits_value=bool(history.unmeasured_tasks(goal)),
        is_escalated=goal.is_escalated,
        earlier_values=list(ended.values_list("value_before", flat=True)[:MAX_INEFFECTIVE_TASKS])[::-1],
    )


def _claim_new_task(goal: Goal, value: float, now: datetime, token: str) -> CorrectiveTask:
    priority = _rule_priority(goal, now)
    task = CorrectiveTask(
        goal=goal, raised_at=now, value_before=value, priority=priority, rule_priority=priority
    )
    claims.claim_task(task, token)
    task.save()  # validators take turns at the goal's row, and a constraint refuses any that didn't
    task.change = change_files.unused_change_name(task)
    task.save(update_fields=["change"])
    goal.cooling_since = now
    goal.action = GoalAction.OPEN_TASK
    goal.reason = f"Writing a corrective task since {format_clock_time(now, now)}."
    return task


def _draft_claimed_task(context: GoalContext, claimed: CorrectiveTask) -> Goal:
    try:
        return draft_task(context, claimed)
    except ClaimLost:
        goal = Goal.objects.get(pk=claimed.goal_id)
        if goal.action == GoalAction.CREATED:  # by the validator that took over, which is the one to say so
            goal.action = GoalAction.OPEN_TASK
    except Refused as refusal:
        # The claim lapses with this check, and the next one goes on from the model's answer.
        with rows.locked_goal(claimed.goal_id) as goal:
            goal.tasks.filter(pk=claimed.pk, claim_token=claimed.claim_token).update(claimed_until=None)
            rows.record_error(goal, f"Could not write the task's change. {refusal}")
    return goal


def _on_met(goal: Goal, task: CorrectiveTask | None, now: datetime) -> None:
    if task:
        lifecycle.withdraw_if_pending(goal, task, "The goal is met", now=now)
    reset_escalation(goal)


def reset_escalation(goal: Goal) -> None:
    """Starts the count toward an escalation afresh. The caller holds the goal."""
    last = goal.tasks.last()
    goal.is_escalated = False
    goal.forgiven_up_to = last.pk if last else 0


def _rule_priority(goal: Goal, now: datetime) -> Priority:
    return priority_of(goal.spec, goal.gap or 0, now, goal.first_checked_at or now)


def _raise_priority(goal: Goal, now: datetime) -> None:
    """An open task's priority rises with the rule's, and its runs' with it. It never falls."""
    task = goal.open_task
    rule = _rule_priority(goal, now)
    if task is None or not goal.gap:
        return
    if rule > task.rule_priority:
        with rows.locked_goal(goal.pk) as held:
            task = held.tasks.get(pk=task.pk)
            before = Priority(task.priority)
            task.priority = max(task.priority, rule)
            task.rule_priority = max(task.rule_priority, rule)
            task.save(update_fields=["priority", "rule_priority"])
            if task.priority > before:
                reason = f"The priority of {task.change} rose from {before.label} to {rule.label}."
                rows.audit_goal(held, AuditKind.GOAL_PRIORITY_RAISED, reason, task=task, priority=rule.label)
    behind = task.runs.filter(state__in=LIVE_STATES, priority__lt=task.priority)
    if behind.exists():
        behind.update(priority=task.priority)
        announce_runs()
