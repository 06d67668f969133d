"""What a stage's handler answers, and the steps that all stages share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from django.utils import timezone

from supervision.agents.contract import AgentResult
from supervision.engine import prompts
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, describe_open, open_tasks
from supervision.engine.text import printable
from supervision.models import Attempt, Event, Run, Stage
from supervision.runs import stages, states
from supervision.runs.audit import SUPERVISOR, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event
from supervision.runs.execution import update
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules
from supervision.runs.execution.outcomes import Outcome
from supervision.runs.stages import NextAttempt
from supervision.workspace.changes.read import ChangeFiles
from supervision.workspace.changes.task_checks import CheckResult


@dataclass(frozen=True)
class Prechecks:
    """What ZQK found before the agent's start, which may leave the agent nothing to do."""

    needs_agent: bool
    checks: tuple[CheckResult, ...] = ()
    code_is_unjudged: bool = False  # The gates and proof must come first.


@dataclass(frozen=True)
class PromptParts:
    brief: prompts.StageBrief
    notes: prompts.RetryNotes
    files: ChangeFiles
    prechecks: Prechecks


class AgentStage(ABC):
    """A stage that an agent works on. `attempt.run_attempt` calls these methods in this order."""

    # Where the outcome depends on the agent's reply, which isn't stored, a crash means asking again.
    reads_the_reply = False

    def skip(self, context: RunContext, stage: Stage) -> bool:
        """Passes over the stage where no agent is needed, and says whether it did."""
        return False

    def first_attempt(self, context: RunContext, run: Run, stage: Stage) -> NextAttempt:
        return NextAttempt(stages.own_entry(run, stage))

    def run_prechecks(self, context: RunContext, attempt: Attempt) -> Prechecks:
        """Brings in the target where that was asked for. It may pause the run for a conflict."""
        if attempt.purpose == Attempt.Purpose.UPDATE and not attempt.agent_finished:
            _update(context)
        if update.pause_for_unmarked_conflicts(context):
            return Prechecks(needs_agent=False)
        attempt.conflicts = update.unresolved_conflicts(context)
        if attempt.agent_finished or attempt.purpose == Attempt.Purpose.CHECK:
            return Prechecks(needs_agent=False)
        has_work = bool(attempt.conflicts) or attempt.keeps_note
        return Prechecks(needs_agent=attempt.purpose != Attempt.Purpose.UPDATE or has_work)

    def add_to_prompt(self, context: RunContext, attempt: Attempt, parts: PromptParts) -> PromptParts:
        return parts

    def edit_rules(self, attempt: Attempt) -> EditRules:
        return EditRules()

    @abstractmethod
    def evaluate(
        self, context: RunContext, attempt: Attempt, result: AgentResult | None, prechecks: Prechecks
    ) -> Outcome:
        """Says whether the work is good. An agent's own "done" is not proof."""


def _update(context: RunContext) -> None:
    """With no conflict the run's own work is what it was, so its review stands. Its proof does not."""
    was_reviewed = context.run.is_reviewed
    update.merge_target(context)
    if was_reviewed and not context.run.conflicts:
        with context.fenced() as run:
            run.reviewed_tree = run.tree


def start_stage(context: RunContext, stage: Stage) -> None:
    """Marks a stage that has no attempts as running."""
    if stage.state == Stage.State.RUNNING:
        return
    with context.fenced() as run:
        stage.state = Stage.State.RUNNING
        stage.started_at = timezone.now()
        stage.save(update_fields=["state", "started_at"])
        run.stage = stage.name
        add_event(run, Event.Kind.STAGE_STARTED, f"{stage.name}: started.", data={"stage": stage.name})


def pass_stage(context: RunContext, run: Run, stage: Stage, tip: str, *, over_budget: str = "") -> None:
    """Marks the stage as passed. The run then goes on, unless a ceiling or a checkpoint stops it."""
    Stage.objects.filter(pk=stage.pk).update(state=Stage.State.PASSED, ended_at=timezone.now())
    run.tip = tip
    text = f"{stage.name} completed."
    add_event(run, Event.Kind.STAGE_COMPLETED, text, data={"stage": stage.name})
    record_on_run(run, SUPERVISOR, AuditKind.STAGE_COMPLETED, text, stage=stage.name, data={"commit": tip})
    following = stages.current_stage(run)
    if over_budget:
        reason = f"{stage.name} passed, but went over its budget: {over_budget}. Retry goes on from here."
        states.fail(run, reason, at_ceiling=True)
    elif following and context.harness.checkpoints and stage.name != StageName.GIT:
        run.stage = following.name
        states.pause(run, Run.Need.CHECKPOINT, f"{stage.name} has passed. Approve to start {following.name}.")


def only_human_tasks_left(context: RunContext) -> list[Task]:
    """Returns the open tasks if all of them are human-only, and otherwise none."""
    tasks = open_tasks(context.change_files().tasks)
    return tasks if all(task.human_only for task in tasks) else []


def pause_for_human_tasks(run: Run, stage: Stage, tasks: list[Task]) -> None:
    run.stage = stage.name
    run.human_tasks = [printable(task.text) for task in tasks]
    states.pause(run, Run.Need.HUMAN_TASKS, f"Only a person can finish it: {describe_open(tasks)}.")
