"""The commands that fit a run as it is now, written out so that they can be pasted."""

import shlex
from collections.abc import Iterable

from supervision.engine.text import one_line
from supervision.models import Decision, MergeEntry, PermissionRequest, Run
from supervision.runs.actions import RUN_ACTIONS, Act, available, offered_agent
from supervision.runs.merge_queue.entries import is_current

Problem = MergeEntry.Problem

# Merging again would only meet the same problem, so these come first.
_FOR_A_PROBLEM: dict[str, Act] = {
    Problem.CONFLICT: Act.UPDATE_FROM_BASE,
    Problem.UNMARKED_CONFLICT: Act.UPDATE_FROM_BASE,
    Problem.RED_GATES: Act.UPDATE_FROM_BASE,
    Problem.ALREADY_LANDED: Act.DISCARD,
}


def commands_for(
    run: Run, decision: Decision | None, request: PermissionRequest | None, entry: MergeEntry | None
) -> list[str]:
    """Lists the commands that act on the run, the likeliest first. It is given the run's latest rows."""
    blocked = (
        entry if entry and entry.state == MergeEntry.State.TAKEN_OUT and is_current(entry, run) else None
    )
    acts = available(run)
    if Act.RETRY in acts and Act.SEND_COMMENTS in acts:
        acts.remove(Act.SEND_COMMENTS)  # Here `zqk retry --note` is a retry.
    if blocked:
        acts.sort(key=lambda act: act is not _FOR_A_PROBLEM.get(blocked.problem))
    if run.need and Act.SAY in acts:
        acts.remove(Act.SAY)  # A message would not get the run going.
    commands = []
    for act in acts:
        action = RUN_ACTIONS[act]
        # With --follow the command brings its own worker, so it works with no server too.
        follow = ["--follow"] if action.wakes_run else []
        for arguments in _argument_choices(run, act, decision, request, blocked):
            words = shlex.split(action.command.format(run=run.pk))
            commands.append(shlex.join([*words, *arguments, *follow]))
    return commands


def typed_form(task: str) -> str:
    """Returns a human-only task's text as it is printed, and so as it comes back when it is pasted."""
    return one_line(task, limit=len(task)).lstrip("- ")  # A leading dash would be read as an option.


def _argument_choices(
    run: Run,
    act: Act,
    decision: Decision | None,
    request: PermissionRequest | None,
    blocked: MergeEntry | None,
) -> list[list[str]]:
    if act is Act.RETRY and (agent := offered_agent(decision)):
        return [["--agent", agent], []]
    if act is Act.ANSWER_PERMISSION and request:
        chosen = ["--request", str(request.pk)]
        return [chosen, [*chosen, "--deny"]]
    if act is Act.UPDATE_FROM_BASE and run.need == Run.Need.CONFLICT:
        return _sides(run.unmarked_conflicts)
    if act is Act.UPDATE_FROM_BASE and blocked and blocked.problem == Problem.UNMARKED_CONFLICT:
        return _sides(blocked.files)
    if act is Act.MERGE and blocked and blocked.problem == Problem.TARGET_GONE:
        return [["--into", "BRANCH"]]
    if act is Act.TICK_TASK:
        return [[typed_form(task)] for task in run.human_tasks]
    return [[]]


def _sides(paths: Iterable[str]) -> list[list[str]]:
    return [["--keep", side, f"./{path}"] for path in paths for side in ("run", "target")]
