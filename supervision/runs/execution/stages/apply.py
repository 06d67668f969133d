"""The apply stage: agents do the plan's tasks, and the gates judge the code."""

from dataclasses import replace

from supervision.agents.contract import AgentResult
from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.exemplars import Exemplar
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, describe_open, named_tests, open_tasks
from supervision.engine.text import one_line
from supervision.models import Attempt, Event, Run, Stage
from supervision.runs import stages
from supervision.runs.execution import approaches, evaluation, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules
from supervision.runs.execution.outcomes import Continued, NeedsPerson, Outcome, Passed
from supervision.runs.execution.stages.base import (
    AgentStage,
    Prechecks,
    PromptParts,
    only_human_tasks_left,
    pause_for_human_tasks,
)
from supervision.runs.stages import NextAttempt
from supervision.workspace.changes.read import ChangeFiles
from supervision.workspace.code.exemplars import exemplar_for

_ASKED_FOR_A_TEST = "No test shows the change, and this project asks for one."


class Apply(AgentStage):
    def skip(self, context: RunContext, stage: Stage) -> bool:
        """A run that begins with only human-only tasks open pays no agent to find nothing to do."""
        if stage.started_at or context.run.attempts.exists():
            return False
        tasks = only_human_tasks_left(context)
        if not tasks:
            return False
        with context.fenced() as run:
            Stage.objects.filter(pk=stage.pk).update(state=Stage.State.SKIPPED)
            pause_for_human_tasks(run, stage, tasks)
        return True

    def first_attempt(self, context: RunContext, run: Run, stage: Stage) -> NextAttempt:
        """A delegate begins the stage where its own agent has nothing to do."""
        tasks = context.change_files().tasks
        delegates = _delegates(context, tasks)
        if delegates and not _tasks_of(context, tasks, delegate=""):
            return NextAttempt(delegates[0], delegate=delegates[0].agent)
        return NextAttempt(stages.own_entry(run, stage))

    def add_to_prompt(self, context: RunContext, attempt: Attempt, parts: PromptParts) -> PromptParts:
        own = _tasks_of(context, parts.files.tasks, attempt.delegate)
        brief = replace(
            parts.brief,
            only_tasks=[task.text for task in own] if attempt.delegate else (),
            leave_tasks=[task.text for task in open_tasks(parts.files.tasks) if task not in own],
            named_tests=named_tests(parts.files.tasks),
        )
        found = evaluation.proof_before(context, attempt)
        failed_gates = evaluation.failed_gates(context, attempt, found)
        notes = replace(
            parts.notes,
            failed_gates=failed_gates,
            hypotheses=approaches.hypotheses(context),
            review_findings=_review_findings(context),
        )
        if found:
            notes = replace(
                notes,
                suspicions=() if context.run.proof_accepted_by else found.reasons,
                unmet_tests=found.unmet,
                wants_a_test=found.wants_a_test and attempt.reason == _ASKED_FOR_A_TEST,
            )
        if not attempt.compact_prompt and not attempt.conflicts:
            notes = replace(notes, exemplar=_exemplar(context, parts.files, failed_gates))
        return replace(parts, brief=brief, notes=notes)

    def edit_rules(self, attempt: Attempt) -> EditRules:
        return EditRules(may_remove_tasks=False)

    def evaluate(
        self, context: RunContext, attempt: Attempt, result: AgentResult | None, prechecks: Prechecks
    ) -> Outcome:
        if attempt.purpose == Attempt.Purpose.WORK and not attempt.restored_files:
            if entry := _next_delegate(context, attempt):
                reason = f"Tasks are delegated to {entry.agent}."
                return Continued(NextAttempt(entry, counted=False, delegate=entry.agent, reason=reason))
            if not worktree.changed_code(context, context.run.base_commit, attempt.tree):
                return _changed_nothing(attempt)
        _verify_again_if_reworked(context, attempt)
        outcome = evaluation.evaluate_code(context, attempt, in_worktree=attempt.uses_agent)
        if isinstance(outcome, Passed) and _should_ask_for_a_test(attempt):
            return Continued(replace(stages.repeat_of(attempt), counted=False, reason=_ASKED_FOR_A_TEST))
        unticked = _tasks_of(context, context.change_files().tasks, attempt.delegate)
        if unticked and isinstance(outcome, Passed):
            context.log(f"apply ended with {describe_open(unticked)}.", kind=Event.Kind.WARNING)
        return outcome


def _verify_again_if_reworked(context: RunContext, attempt: Attempt) -> None:
    """A person's own edit, or an update with no conflict, is no reason to pay for a second reading."""
    verify = context.run.stages.filter(name=StageName.VERIFY, state=Stage.State.PASSED).first()
    read = verify.attempts.only("stage_id", "tree").last() if verify else None
    if verify is None or read is None or attempt.purpose == Attempt.Purpose.CHECK:
        return
    has_agent_worked = attempt.stage.attempts.filter(pk__gt=read.pk, uses_agent=True).exists()
    if has_agent_worked and worktree.changed_code(context, read.tree, attempt.tree):
        with context.fenced():
            Stage.objects.filter(pk=verify.pk).update(state=Stage.State.PENDING, ended_at=None)


def _should_ask_for_a_test(attempt: Attempt) -> bool:
    """`[proof] require` sends an agent's work back once in a run, and that spends no attempt."""
    if attempt.purpose != Attempt.Purpose.WORK or not (attempt.proof and attempt.proof["wants_a_test"]):
        return False
    return not attempt.stage.attempts.filter(reason=_ASKED_FOR_A_TEST).exists()


def _review_findings(context: RunContext) -> str:
    """They stay in the prompt from when the reader sends the work back until it reads it again."""
    readings = context.run.attempts.filter(stage__name=StageName.VERIFY, uses_agent=True, agent_finished=True)
    was_sent_back = readings.values_list("cause", flat=True).last() == Cause.GATE_FAILED
    return context.run.review_findings if was_sent_back else ""


def _changed_nothing(attempt: Attempt) -> NeedsPerson:
    said = "It said nothing."
    if attempt.last_words:
        said = f'Its last words: "{one_line(attempt.last_words, 600)}"'
    return NeedsPerson(Run.Need.NO_CHANGE, f"{attempt.agent} changed nothing outside openspec/. {said}")


def _tasks_of(context: RunContext, tasks: list[Task], delegate: str) -> list[Task]:
    """Returns the open tasks of one delegate, or of the stage's own agent if `delegate` is blank."""
    own = []
    for task in open_tasks(tasks):
        entry = context.harness.delegate_for(task)
        if not task.human_only and (entry.agent if entry else "") == delegate:
            own.append(task)
    return own


def _delegates(context: RunContext, tasks: list[Task]) -> list[AgentEntry]:
    return [entry for task in open_tasks(tasks) if (entry := context.harness.delegate_for(task))]


def _next_delegate(context: RunContext, attempt: Attempt) -> AgentEntry | None:
    """Returns a delegate with open tasks that has had no turn since the work last came back from verify."""
    waiting = _delegates(context, context.change_files().tasks)
    if not waiting:
        return None
    at_verify = context.run.attempts.filter(stage__name=StageName.VERIFY)
    since = at_verify.values_list("pk", flat=True).last() or 0
    had_a_turn = set(attempt.stage.attempts.filter(pk__gt=since).values_list("delegate", flat=True))
    return next((entry for entry in waiting if entry.agent not in had_a_turn), None)


def _exemplar(
    context: RunContext, files: ChangeFiles, failed_gates: list[prompts.FailedGate]
) -> Exemplar | None:
    """Ranking reads the repository, so a hand-over reuses the last answer."""
    deltas = [gate.delta for gate in failed_gates]
    failing = tuple(
        anchor.file for delta in deltas for anchor in delta.new + delta.still_failing if anchor.file
    )
    if failing not in context.exemplars:
        context.exemplars[failing] = exemplar_for(
            context.folder,
            f"{files.proposal}\n{files.tasks_text}",
            failing,
            context.settings.exemplars,
            changed_files=worktree.changed_code(context, context.run.base_commit, context.run.tree),
        )
    return context.exemplars[failing]
