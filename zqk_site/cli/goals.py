"""`zqk goals`: measure the repository's goals, and raise what is due."""

import argparse
import shlex
from datetime import datetime
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.engine.goals.numbers import format_number
from supervision.engine.goals.priority import format_gap, format_target
from supervision.engine.goals.verdict import GoalAction
from supervision.engine.spelling import correction
from supervision.engine.text import one_line
from zqk_site.bootstrap import start_django
from zqk_site.cli.moments import parse_now
from zqk_site.cli.terminal import local_actor, say, say_json, warn

if TYPE_CHECKING:
    from supervision.goals.validator import CheckOutcome
    from supervision.models import CorrectiveTask, Project


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    check = actions.add_parser("check", help="measure every goal, and raise a task for any that falls short")
    check.add_argument("--now", metavar="ISO", help="the time for cooldowns and priorities (default: now)")
    check.add_argument("--json", action="store_true", help="print one JSON object per goal")
    resume = actions.add_parser("resume", help="let an escalated goal raise tasks again")
    resume.add_argument("goal", metavar="GOAL", help="its name in zqk.toml")
    for action in (check, resume):
        action.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this one)")


def run(args: argparse.Namespace) -> int:
    now = parse_now(args.now) if getattr(args, "now", None) is not None else None
    start_django()
    from supervision.runs.actions import add_project

    project = add_project(path=args.repo, actor=local_actor())
    if args.action == "resume":
        _resume(project, args.goal)
    else:
        _check(project, now, as_json=args.json)
    return 0


def _check(project: "Project", now: datetime | None, *, as_json: bool) -> None:
    from supervision.goals.check import check_goals
    from supervision.goals.context import GoalContext
    from supervision.goals.reports import outcome_report
    from supervision.notifications.sender import send_before_exit

    context = GoalContext(project, now)
    if not context.settings.goals:
        warn(f"{project.path} has no goals. Add [[goals]] to its zqk.toml, with a name, command and target.")
    for outcome in check_goals(context):
        if as_json:
            say_json(outcome_report(outcome))
        else:
            say(_as_text(outcome))
    send_before_exit()  # There may be no server to send an escalation.


def _as_text(outcome: "CheckOutcome") -> str:
    goal = outcome.goal
    lines = [f"{goal.name}: {outcome.action}", outcome.reason]
    if goal.value is not None and goal.gap and outcome.action is not GoalAction.ERROR:
        lines[0] += (
            f" ({format_number(goal.value)}, target {format_target(goal.spec)}, gap {format_gap(goal.gap)})"
        )
    if outcome.action is GoalAction.ESCALATED:
        lines.append(f"Resume it with: zqk goals resume {shlex.quote(goal.name)}")
    if (task := goal.open_task) and task.state == task.State.OPEN:
        lines.append(_next_step(task))
    return "\n  ".join(lines)


def _next_step(task: "CorrectiveTask") -> str:
    if run := task.runs.last():
        step = (
            f"Follow it with: zqk run {task.change}"
            if run.is_live
            else "It is open until merged or discarded."
        )
        return f"{task.change} is run {run.pk} ({run.status}). {step}"
    if task.person:
        return f"{task.change} is for {task.person}."
    return task.start_problem or f"Start it with: zqk run {task.change}"


def _resume(project: "Project", name: str) -> None:
    from supervision.goals import actions

    goals = {goal.name: goal for goal in actions.goals_of(project)}
    if name not in goals:
        raise Refused(f'{project.path} has no goal "{one_line(name)}". {correction(name, goals)}')
    actions.resume(goal=goals[name], actor=local_actor())
    say(f"Resumed {name}. Its next check may raise a task.")
