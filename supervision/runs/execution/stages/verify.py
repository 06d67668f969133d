"""The verify stage: ZQK runs the tasks' checks, and a second agent reads the work beside its evidence.

No agent is paid to read work that fails its gates, its proof or its checks. Any of those, a task left open
or the verdict `changes-needed` sends the work back to apply, and spends an attempt there.
"""

from dataclasses import replace

from supervision.agents.contract import AgentResult
from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.decision import Failure
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, open_tasks
from supervision.engine.text import counted, one_line, printable
from supervision.models import Attempt, Event
from supervision.runs import proofs, stages
from supervision.runs.branch import diff_of
from supervision.runs.events import add_event
from supervision.runs.execution import evaluation, gates, proof, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules
from supervision.runs.execution.outcomes import Continued, Failed, Outcome, Passed
from supervision.runs.execution.stages.base import AgentStage, Prechecks, PromptParts
from supervision.runs.gate_trials import summary
from supervision.workspace.changes.task_checks import CheckResult, Work, run_checks
from supervision.workspace.git.plans import with_plans_of

_FINDINGS_CHARACTERS = 6000


class Verify(AgentStage):
    reads_the_reply = True

    def run_prechecks(self, context: RunContext, attempt: Attempt) -> Prechecks:
        """Apply has judged the code, unless the run began here or a person has edited it since."""
        needs_agent = super().run_prechecks(context, attempt).needs_agent
        if not context.holds_lease:
            return Prechecks(needs_agent=False)
        if gates.has_passed(context):
            proof.prove_run(context)
        if not proof.stands(context):
            return Prechecks(needs_agent=False, code_is_unjudged=True)
        checks = _run_task_checks(context)
        proof.stands(context)  # This carries the pass and the proof over the checks' ticks.
        return Prechecks(needs_agent and all(check.passed for check in checks), checks)

    def add_to_prompt(self, context: RunContext, attempt: Attempt, parts: PromptParts) -> PromptParts:
        run = context.run
        repository = context.worktree.repository
        code = with_plans_of(repository.git, run.tree, run.base_commit)
        brief = replace(
            parts.brief,
            leave_tasks=[task.text for task in open_tasks(parts.files.tasks) if task.human_only],
            check_results=[*map(str, parts.prechecks.checks), *map(summary, gates.passes(context).values())],
            proof_findings=[f"{label}: {text}" for label, text in proofs.findings(run)],
            applied_diff=diff_of(run, repository, run.base_commit, code).patch,
        )
        # An earlier reading that sent the work back was of other code, and was no failure of the reader's.
        last = parts.notes.last
        if last and last.cause in (None, Cause.GATE_FAILED):
            last = None
        return replace(parts, brief=brief, notes=replace(parts.notes, last=last))

    def edit_rules(self, attempt: Attempt) -> EditRules:
        return EditRules(may_remove_tasks=False, only_tasks=True)

    def evaluate(
        self, context: RunContext, attempt: Attempt, result: AgentResult | None, prechecks: Prechecks
    ) -> Outcome:
        checks = prechecks.checks
        if prechecks.code_is_unjudged:
            if failed := _judge_code(context, attempt):
                return failed
            if attempt.purpose == Attempt.Purpose.WORK:
                return Continued(replace(stages.repeat_of(attempt), counted=False))
            checks = _run_task_checks(context)
        if result:
            _store_review(context, result)

        still_open = [task for task in open_tasks(context.change_files().tasks) if not task.human_only]
        if still_open:
            return _for_open_tasks(attempt, still_open, checks)
        if result and context.run.review == prompts.Verdict.CHANGES_NEEDED:
            _make_sure_of_apply(context)
            findings = one_line(context.run.review_findings, 500) or "It gave no reason."
            return _send_back(attempt, "was sent back by the verifier", f"{attempt.agent} found: {findings}")
        # Only a gate that reads the plan has to run again for the ticks.
        return (None if proof.stands(context) else _judge_code(context, attempt)) or Passed()


def _judge_code(context: RunContext, attempt: Attempt) -> Failed | None:
    outcome = evaluation.evaluate_code(context, attempt, in_worktree=False)
    if isinstance(outcome, Passed):
        return None
    _make_sure_of_apply(context)
    return outcome


def _make_sure_of_apply(context: RunContext) -> None:
    """A run that began at verify has no apply stage, and only there may an agent edit the code."""
    if context.run.stages.filter(name=StageName.APPLY).exists():
        return
    with context.fenced() as run:
        stages.add_skipped(run, StageName.APPLY)


def _store_review(context: RunContext, result: AgentResult) -> None:
    verdict = prompts.read_verdict(result.said)
    with context.fenced() as run:
        run.review = verdict or ""
        run.review_findings = printable(prompts.read_findings(result.said))[-_FINDINGS_CHARACTERS:]
        run.reviewed_tree = run.tree
        add_event(run, Event.Kind.PROGRESS, f"Verifier's verdict: {verdict or 'none given'}.")
    proof.stands(context)  # This carries the pass and the proof over the verifier's ticks.


def _for_open_tasks(attempt: Attempt, still_open: list[Task], checks: tuple[CheckResult, ...]) -> Failed:
    not_done = [printable(str(check)) for check in checks if not check.passed]
    not_done += [printable(task.text) for task in still_open if not task.check]
    if not not_done:
        not_done = [printable(task.text) for task in still_open]
    what_happened = f"has {counted(len(still_open), 'task')} still open at verify"
    evidence = f"Not done: {one_line('; '.join(not_done), 500).rstrip('.')}."
    return replace(_send_back(attempt, what_happened, evidence), open_tasks=not_done)


def _send_back(attempt: Attempt, what_happened: str, evidence: str) -> Failed:
    return Failed(
        Failure(StageName.APPLY, attempt.agent, Cause.GATE_FAILED, what_happened=what_happened), evidence
    )


def _run_task_checks(context: RunContext) -> tuple[CheckResult, ...]:
    """The code has passed every gate by now, and is proved."""
    if not any(task.check for task in context.change_files().tasks):
        return ()
    changes = context.worktree.changed_files(context.run.base_commit, context.run.tree)
    changed = [change.path for change in changes]
    unmet = proof.prove_run(context).unmet
    passed = {gate.name: True for gate in context.settings.gates}
    with context.locked_worktree() as files:
        work = Work(context.shell(), context.run.change.name, changed, passed, unmet)
        results = run_checks(work)
        tree = files.snapshot()
    context.stop_if_interrupted()
    with worktree.record_tree(context, tree) as run:
        for result in results:
            add_event(run, Event.Kind.PROGRESS, str(result))
    return tuple(results)
