"""The commands that fit a run as it is now, written out so that they can be pasted."""

import shlex

from supervision.engine.text import one_line
from supervision.models import Run
from supervision.runs.actions import RUN_ACTIONS, Act, available, offered_agent

_HEADING = "You can: "


def you_can(run: Run, most: int | None = None) -> str:
    """Returns the commands under a heading, one a line, or nothing if there are none."""
    commands = commands_for(run)[:most]
    if not commands:
        return ""
    return _HEADING + ("\n" + " " * len(_HEADING)).join(commands)


def commands_for(run: Run) -> list[str]:
    """Lists the commands, the likeliest first."""
    acts = available(run)
    if Act.RETRY in acts and Act.SEND_COMMENTS in acts:
        acts.remove(Act.SEND_COMMENTS)  # Here `zqk retry --note` is a retry.
    commands = []
    for act in acts:
        action = RUN_ACTIONS[act]
        # With --follow the command brings its own worker, so it works with no server too.
        follow = ["--follow"] if action.wakes_run else []
        for arguments in _argument_choices(run, act):
            words = shlex.split(action.command.format(run=run.pk))
            commands.append(shlex.join([*words, *arguments, *follow]))
    if acts and run.tree:
        position = 0 if Act.MERGE in acts else len(commands)
        commands.insert(position, f"zqk diff {run.pk}")
    return commands


def typed_form(task: str) -> str:
    """Returns a human-only task's text as it is printed, and so as it comes back when it is pasted."""
    return one_line(task, limit=len(task)).lstrip("- ")  # A leading dash would be read as an option.


def _argument_choices(run: Run, act: Act) -> list[list[str]]:
    if act is Act.RETRY and (agent := offered_agent(run.decisions.last())):
        return [["--agent", agent], []]
    if act is Act.ANSWER_PERMISSION:
        request = ["--request", str(run.permission_requests.latest("pk").pk)]
        return [request, [*request, "--deny"]]
    if act is Act.UPDATE_FROM_BASE and run.need == Run.Need.CONFLICT:
        return [
            ["--keep", side, f"./{path}"] for path in run.unmarked_conflicts for side in ("run", "target")
        ]
    if act is Act.TICK_TASK:
        return [[typed_form(task)] for task in run.human_tasks]
    return [[]]
