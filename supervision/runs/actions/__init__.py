"""All that a person can do to projects and runs, from a page, the API or the terminal.

Each action is one transaction with its audit entry, and raises `Refused` where it doesn't apply.
`table.py` lists the actions on a run.
"""

from supervision.runs.actions.availability import Act, NotAvailable, available, offered_agent
from supervision.runs.actions.comments import add_comment, delete_comment
from supervision.runs.actions.control import (
    answer_permission,
    approve,
    cancel,
    reject,
    take_over,
    tick_task,
)
from supervision.runs.actions.conversation import answer, say
from supervision.runs.actions.hypotheses import add_hypothesis, edit_hypothesis, strike_hypothesis
from supervision.runs.actions.merge import discard, leave_queue, merge_run, plan_merge, queue_merge
from supervision.runs.actions.projects import add_project, move_project, remove_project, targets_of
from supervision.runs.actions.retry import resume, retry_run, run_gates_only, send_comments, update_from_base
from supervision.runs.actions.settings import (
    create_change,
    edit_settings,
    record_new_change,
    replace_settings,
    save_harness,
)
from supervision.runs.actions.start import AlreadyLive, RunPlan, plan_run, plan_runs, start_run, start_runs
from supervision.runs.actions.table import RUN_ACTIONS, RunAction

__all__ = [
    "RUN_ACTIONS",
    "Act",
    "AlreadyLive",
    "NotAvailable",
    "RunAction",
    "RunPlan",
    "add_comment",
    "add_hypothesis",
    "add_project",
    "answer",
    "answer_permission",
    "approve",
    "available",
    "cancel",
    "create_change",
    "delete_comment",
    "discard",
    "edit_hypothesis",
    "edit_settings",
    "leave_queue",
    "merge_run",
    "move_project",
    "offered_agent",
    "plan_merge",
    "plan_run",
    "plan_runs",
    "queue_merge",
    "record_new_change",
    "reject",
    "remove_project",
    "replace_settings",
    "resume",
    "retry_run",
    "run_gates_only",
    "save_harness",
    "say",
    "send_comments",
    "start_run",
    "start_runs",
    "strike_hypothesis",
    "take_over",
    "targets_of",
    "tick_task",
    "update_from_base",
]
