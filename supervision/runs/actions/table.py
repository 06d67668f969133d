"""The table of the actions on a run, which the page, the API and the terminal all read.

To add an action, give it a name and a rule in `availability.py`, a function, a row here, and a
command in `zqk_site/cli/`. It then has its button and its routes.
"""

from collections.abc import Callable
from dataclasses import dataclass

from supervision.models import Run
from supervision.runs.action_arguments import (
    Answer,
    Arguments,
    HumanTask,
    Merge,
    Nothing,
    PermissionAnswer,
    Retry,
    RunNote,
    Say,
    Update,
)
from supervision.runs.actions import control, conversation, merge, retry
from supervision.runs.actions.availability import Act


@dataclass(frozen=True, kw_only=True)
class RunAction:
    # The function takes `run_id`, `actor`, and each field of `arguments`. Its docstring is the API's text.
    function: Callable[..., Run]
    arguments: type[Arguments]
    # The API's address is /runs/ID/ROUTE, and a run's JSON lists its `actions` by this name.
    route: str
    command: str
    label: str
    confirmation: str
    # Whether the function also takes `seen`, the run's token when the person was shown the run.
    takes_seen: bool = False
    # Whether the run goes back to work, so that the command has --follow.
    wakes_run: bool = False

    def perform(self, *, run_id: int, actor: str, arguments: Arguments, seen: int | None = None) -> Run:
        values = dict(arguments)
        if self.takes_seen:
            values["seen"] = seen
        return self.function(run_id=run_id, actor=actor, **values)


RUN_ACTIONS: dict[Act, RunAction] = {
    Act.APPROVE: RunAction(
        function=control.approve,
        arguments=Nothing,
        route="approve",
        command="zqk approve {run}",
        label="Approve",
        confirmation="Approved.",
        takes_seen=True,
        wakes_run=True,
    ),
    Act.REJECT: RunAction(
        function=control.reject,
        arguments=RunNote,
        route="reject",
        command="zqk approve {run} --deny",
        label="Reject",
        confirmation="Rejected. Its work is kept on its branch.",
    ),
    Act.ANSWER_PERMISSION: RunAction(
        function=control.answer_permission,
        arguments=PermissionAnswer,
        route="answer-permission",
        command="zqk approve {run}",
        label="Answer",
        confirmation="The agent has your answer.",
        wakes_run=True,
    ),
    Act.ANSWER: RunAction(
        function=conversation.answer,
        arguments=Answer,
        route="answer",
        command="zqk answer {run} 'Your answer'",
        label="Answer",
        confirmation="Answered. The agent goes on from where it stopped.",
        takes_seen=True,
        wakes_run=True,
    ),
    Act.SAY: RunAction(
        function=conversation.say,
        arguments=Say,
        route="say",
        command="zqk say {run} 'Your message'",
        label="Tell the agent",
        confirmation="Saved. The run's page and `zqk status` show when the agent gets it.",
    ),
    Act.TICK_TASK: RunAction(
        function=control.tick_task,
        arguments=HumanTask,
        route="tick-task",
        command="zqk tick {run}",
        label="Done",
        confirmation="The task is marked as done.",
        wakes_run=True,
    ),
    Act.RETRY: RunAction(
        function=retry.retry_run,
        arguments=Retry,
        route="retry",
        command="zqk retry {run}",
        label="Retry",
        confirmation="Another attempt is queued.",
        takes_seen=True,
        wakes_run=True,
    ),
    Act.RESUME: RunAction(
        function=retry.resume,
        arguments=Nothing,
        route="resume",
        command="zqk resume {run}",
        label="Resume",
        confirmation="Resumed.",
        wakes_run=True,
    ),
    Act.MERGE: RunAction(
        function=merge.merge_run,
        arguments=Merge,
        route="merge",
        command="zqk merge {run}",
        label="Merge",
        confirmation="Merged.",
    ),
    Act.LEAVE_QUEUE: RunAction(
        function=merge.leave_queue,
        arguments=Nothing,
        route="leave-queue",
        command="zqk merge {run} --leave",
        label="Take out of the queue",
        confirmation="Taken out of the merge queue.",
    ),
    Act.RUN_GATES_ONLY: RunAction(
        function=retry.run_gates_only,
        arguments=Nothing,
        route="run-gates-only",
        command="zqk run-gates {run}",
        label="Run the gates only",
        confirmation="The gates are queued.",
        wakes_run=True,
    ),
    Act.SEND_COMMENTS: RunAction(
        function=retry.send_comments,
        arguments=RunNote,
        route="send-comments",
        command="zqk retry {run} --note 'What to change'",
        label="Ask for changes",
        confirmation="Sent to the agent as its next attempt.",
        wakes_run=True,
    ),
    Act.UPDATE_FROM_BASE: RunAction(
        function=retry.update_from_base,
        arguments=Update,
        route="update-from-base",
        command="zqk update {run}",
        label="Update from the base",
        confirmation="The update is queued.",
        wakes_run=True,
    ),
    Act.TAKE_OVER: RunAction(
        function=control.take_over,
        arguments=Nothing,
        route="take-over",
        command="zqk take-over {run}",
        label="Take over",
        confirmation="Getting the worktree ready for you.",
    ),
    Act.CANCEL: RunAction(
        function=control.cancel,
        arguments=Nothing,
        route="cancel",
        command="zqk cancel {run}",
        label="Cancel",
        confirmation="Cancelling. Its work is kept.",
    ),
    Act.DISCARD: RunAction(
        function=merge.discard,
        arguments=Nothing,
        route="discard",
        command="zqk discard {run}",
        label="Discard",
        confirmation="Discarded.",
    ),
}
