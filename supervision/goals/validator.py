"""Acting on a goal's latest value."""

from dataclasses import dataclass
from datetime import datetime

from supervision.engine.errors import Refused
from supervision.engine.goals.priority import Priority, priority_of
from supervision.engine.goals.verdict import FRUITLESS_TASKS, Action, Standing, clock, judge
from supervision.goals import change_files, claims, history, lifecycle, rows
from supervision.goals.context import Context
from supervision.goals.task_draft import ClaimLost, draft
from supervision.models import CorrectiveTask, Goal, Run
from supervision.models.goals import OPEN_STATES
from supervision.models.runs import LIVE_STATES
from supervision.runs.announcements import announce_runs
from supervision.runs.audit_kinds import AuditKind

_NO_VALUE = "No value yet. It has no command, so send one through the API or on its page."


@dataclass(frozen=True)
class Outcome:
    """What one validator did. The goal's row may already hold another's word."""

    goal: Goal
    action: Action
    reason: str


def validate(context: Context, goal: Goal) -> Outcome:
    if goal.gap == 0 and (task := goal.open_task):
        lifecycle.drop_unbegun_runs(task)
    with claims.claimant() as token:
        with rows.locked(goal.pk) as goal:
            claimed = _decide(goal, context.now(), token)
        if claimed:
            goal = _draft(context, claimed)
    outcome = Outcome(goal, Action(goal.action), goal.reason)
    if outcome.action in (Action.CREATED, Action.OPEN_TASK):
        lifecycle.start_if_automatic(context, goal)
    _press(goal, context.now())
    return outcome


def report_error(context: Context, goal: Goal, error: str) -> Outcome:
    """A goal that can't be measured gets no task, but its deadline still nears."""
    _press(goal, context.now())
    return Outcome(goal, Action.ERROR, error)


def _decide(goal: Goal, now: datetime, token: str) -> CorrectiveTask | None:
    """Returns the task that this validator is now to draft, if any."""
    if goal.value is None:
        rows.say_error(goal, _NO_VALUE)
        return None
    goal.first_checked_at = goal.first_checked_at or now
    task = goal.open_task
    verdict = judge(goal.spec, _standing(goal, goal.value, task), now)
    if verdict.action is Action.CREATED:
        return _claim(goal, goal.value, now, token)
    if verdict.action is Action.OPEN_TASK and task and claims.is_abandoned(task):
        claims.take(task, token)
        task.save()
        return task
    if verdict.action is Action.MET:
        _on_met(goal, task, now)
    goal.is_escalated = verdict.action is Action.ESCALATED
    rows.say(goal, verdict)
    return None


def _standing(goal: Goal, value: float, task: CorrectiveTask | None) -> Standing:
    ended = goal.tasks.filter(pk__gt=goal.forgiven_up_to).exclude(state__in=OPEN_STATES).order_by("-pk")
    return Standing(
        value=value,
        open_since=task.raised_at if task else None,
        cooling_since=goal.cooling_since,
        awaits_value=bool(history.unsettled_tasks(goal)),
        is_escalated=goal.is_escalated,
        earlier_values=list(ended.values_list("value_before", flat=True)[:FRUITLESS_TASKS])[::-1],
    )


def _claim(goal: Goal, value: float, now: datetime, token: str) -> CorrectiveTask:
    priority = _rule_priority(goal, now)
    task = CorrectiveTask(
        goal=goal, raised_at=now, value_before=value, priority=priority, rule_priority=priority
    )
    claims.take(task, token)
    task.save()  # validators take turns at the goal's row, and a constraint refuses any that didn't
    task.change = change_files.free_name(task)
    task.save(update_fields=["change"])
    goal.cooling_since = now
    goal.action = Action.OPEN_TASK
    goal.reason = f"Working out a task since {clock(now, now)}."
    return task


def _draft(context: Context, claimed: CorrectiveTask) -> Goal:
    try:
        return draft(context, claimed)
    except ClaimLost:
        goal = Goal.objects.get(pk=claimed.goal_id)
        if goal.action == Action.CREATED:  # by the validator that took over, which is the one to say so
            goal.action = Action.OPEN_TASK
    except Refused as refusal:
        # The claim lapses with this check, and the next one goes on from the model's answer.
        with rows.locked(claimed.goal_id) as goal:
            goal.tasks.filter(pk=claimed.pk, claim_token=claimed.claim_token).update(claimed_until=None)
            rows.say_error(goal, f"Could not write the task's change. {refusal}")
    return goal


def _on_met(goal: Goal, task: CorrectiveTask | None, now: datetime) -> None:
    if task and not task.runs.exclude(disposition=Run.Disposition.DISCARDED).exists():
        why = f"The goal is met, so {task.change} is withdrawn."
        lifecycle.end(goal, task, CorrectiveTask.State.WITHDRAWN, why, now=now)
    forgive(goal)


def forgive(goal: Goal) -> None:
    """Starts the count toward an escalation afresh. The caller holds the goal."""
    last = goal.tasks.last()
    goal.is_escalated = False
    goal.forgiven_up_to = last.pk if last else 0


def _rule_priority(goal: Goal, now: datetime) -> Priority:
    return priority_of(goal.spec, goal.gap or 0, now, goal.first_checked_at or now)


def _press(goal: Goal, now: datetime) -> None:
    """An open task's priority rises with the rule's, and its runs' with it. It never falls."""
    task = goal.open_task
    rule = _rule_priority(goal, now)
    if task is None or not goal.gap:
        return
    if rule > task.rule_priority:
        with rows.locked(goal.pk) as held:
            task = held.tasks.get(pk=task.pk)
            before = Priority(task.priority)
            task.priority = max(task.priority, rule)
            task.rule_priority = max(task.rule_priority, rule)
            task.save(update_fields=["priority", "rule_priority"])
            if task.priority > before:
                reason = f"The priority of {task.change} rose from {before.label} to {rule.label}."
                rows.audit(held, AuditKind.GOAL_PRIORITY_RAISED, reason, task=task, priority=rule.label)
    behind = task.runs.filter(state__in=LIVE_STATES, priority__lt=task.priority)
    if behind.exists():
        behind.update(priority=task.priority)
        announce_runs()
