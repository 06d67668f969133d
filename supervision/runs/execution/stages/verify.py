"""The verify stage: ZQK runs the tasks' checks, an agent confirms the tasks, and the gates run on a clean
checkout of the commit.

A failed check, a task left open or a failed gate sends the work back to apply, and spends an attempt there.
"""

from dataclasses import replace

from supervision.agents.contract import AgentResult
from supervision.engine.causes import Cause
from supervision.engine.decision import Failure
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, open_tasks
from supervision.engine.text import counted, one_line, printable
from supervision.models import Attempt, Event, RunDiff
from supervision.runs.events import add_event
from supervision.runs.execution import evaluation, gates, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules
from supervision.runs.execution.outcomes import Failed, Outcome
from supervision.runs.execution.stages.base import AgentStage, Prechecks, PromptParts
from supervision.runs.gate_trials import summary
from supervision.workspace.changes.task_checks import CheckResult, Work, run_checks


class Verify(AgentStage):
    def run_prechecks(self, context: RunContext, attempt: Attempt) -> Prechecks:
        """No agent is paid to confirm work whose own checks have failed."""
        needs_agent = super().run_prechecks(context, attempt).needs_agent
        checks = _run_task_checks(context) if context.holds_lease else ()
        return Prechecks(needs_agent and all(check.passed for check in checks), checks)

    def add_to_prompt(self, context: RunContext, attempt: Attempt, parts: PromptParts) -> PromptParts:
        gate_lines = [summary(result) for result in gates.latest_results(context).values()]
        brief = replace(
            parts.brief,
            leave_tasks=[task.text for task in open_tasks(parts.files.tasks) if task.human_only],
            check_results=[*map(str, parts.prechecks.checks), *gate_lines],
            applied_diff=RunDiff.objects.get(run=context.run).patch,
        )
        notes = parts.notes
        if failed_gates := evaluation.failed_gates(context, attempt):
            notes = replace(notes, failed_gates=failed_gates, hypotheses=evaluation.hypotheses(context))
        return replace(parts, brief=brief, notes=notes)

    def edit_rules(self, attempt: Attempt) -> EditRules:
        return EditRules(may_remove_tasks=False)

    def evaluate(
        self, context: RunContext, attempt: Attempt, result: AgentResult | None, prechecks: Prechecks
    ) -> Outcome:
        still_open = [task for task in open_tasks(context.change_files().tasks) if not task.human_only]
        if still_open:
            return _send_back(attempt, still_open, prechecks)
        # A run that began at verify has no apply stage, so its own agent gets the failed gates.
        has_apply = context.run.stages.filter(name=StageName.APPLY).exists()
        return evaluation.evaluate_code(
            context,
            attempt,
            in_worktree=False,
            in_clean_checkout=True,
            fixed_in=StageName.APPLY if has_apply else StageName.VERIFY,
        )


def _send_back(attempt: Attempt, still_open: list[Task], prechecks: Prechecks) -> Failed:
    not_done = [printable(str(check)) for check in prechecks.checks if not check.passed]
    not_done += [printable(task.text) for task in still_open if not task.check]
    if not not_done:
        not_done = [printable(task.text) for task in still_open]
    what_happened = f"has {counted(len(still_open), 'task')} still open at verify"
    failure = Failure(StageName.APPLY, attempt.agent, Cause.GATE_FAILED, what_happened=what_happened)
    evidence = f"Not done: {one_line('; '.join(not_done), 500).rstrip('.')}."
    return Failed(failure, evidence, open_tasks=not_done)


def _run_task_checks(context: RunContext) -> tuple[CheckResult, ...]:
    if not any(task.check for task in context.change_files().tasks):
        return ()
    changes = context.worktree.changed_files(context.run.base_commit, context.run.tree)
    passed = {name: result.passed for name, result in gates.latest_results(context).items()}
    if not passed:  # The run began at verify, so its tree is the base's.
        passed = {name: baseline.passed for name, baseline in gates.baselines(context).items()}
    with context.locked_worktree() as files:
        work = Work(context.shell(), context.run.change.name, [change.path for change in changes], passed)
        results = run_checks(work)
        tree = files.snapshot()
    context.stop_if_interrupted()
    with worktree.record_tree(context, tree) as run:
        for result in results:
            add_event(run, Event.Kind.PROGRESS, str(result))
    return tuple(results)
