"""A run's stages and the attempts that wait in them. Each function takes a run that the caller holds."""

from dataclasses import asdict
from typing import Any

from django.db.models import Max

from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import StageName
from supervision.models import Attempt, Run, Stage
from supervision.runs.config import harness_of


def stage_of(run: Run, name: StageName) -> Stage:
    """Made if the run began after it, as when a person sends verified work back."""
    stage, _ = run.stages.get_or_create(name=name, defaults={"position": list(StageName).index(name)})
    return stage


def follow_harness(run: Run) -> None:
    """After it was read again: review and git run only if it still wants them."""
    wanted = harness_of(run).stages_from(StageName.PROPOSE)
    unwanted = run.stages.exclude(name__in=wanted).exclude(state=Stage.State.PASSED)
    run.attempts.filter(stage__in=unwanted, outcome=Attempt.Outcome.PENDING).delete()
    unwanted.filter(name=StageName.GIT).delete()  # it has no attempts to keep
    unwanted.update(state=Stage.State.SKIPPED)
    if StageName.GIT in wanted:
        stage_of(run, StageName.GIT)


def current_stage(run: Run) -> Stage | None:
    return run.stages.exclude(state__in=[Stage.State.PASSED, Stage.State.SKIPPED]).first()


def reopen(run: Run, stage: Stage) -> None:
    """Makes it the current stage. A later one that had not passed waits for its turn again."""
    run.stages.filter(pk=stage.pk).update(state=Stage.State.RUNNING, ended_at=None)
    later = run.stages.filter(position__gt=stage.position)
    unfinished = later.filter(state__in=[Stage.State.RUNNING, Stage.State.FAILED])
    (unfinished | later.filter(name=StageName.GIT)).update(state=Stage.State.PENDING, ended_at=None)
    run.stage = stage.name


def own_entry(run: Run, stage: Stage) -> AgentEntry:
    harness, name = harness_of(run), StageName(stage.name)
    return harness.entry_for(name, stage.moved_to or harness.agents[name].agent)


def note_move(stage: Stage, attempt: Attempt, agent: str) -> None:
    """A stage keeps its new agent for the run. A delegate's move is only that delegate's."""
    if not attempt.delegate:
        stage.moved_to = agent
        stage.save(update_fields=["moved_to"])


def attempts_spent(stage: Stage) -> int:
    return stage.attempts.filter(counted=True).exclude(outcome=Attempt.Outcome.PENDING).count()


def options_of(entry: AgentEntry) -> dict[str, Any]:
    return {key: value for key, value in asdict(entry).items() if key != "agent" and value is not None}


def replace_waiting_attempt(run: Run, stage: Stage, entry: AgentEntry, **fields: Any) -> Attempt:
    run.attempts.filter(outcome=Attempt.Outcome.PENDING).delete()
    return queue_attempt(run, stage, entry, **fields)


def queue_attempt(run: Run, stage: Stage, entry: AgentEntry, **fields: Any) -> Attempt:
    number = (stage.attempts.aggregate(last=Max("number"))["last"] or 0) + 1
    fields |= {
        "agent": entry.agent,
        "options": options_of(entry),
        "rolled_back_to": _gone_back_to(run, stage),
    }
    return Attempt.objects.create(run=run, stage=stage, number=number, **fields)


def _gone_back_to(run: Run, stage: Stage) -> int | None:
    """The attempt whose tree the run has, where that is not the last one put to the gates."""
    gated = list(stage.attempts.exclude(code_id="").values_list("tree", "number"))
    return dict(gated).get(run.tree) if gated and gated[-1][0] != run.tree else None


def same_job_as(attempt: Attempt) -> dict[str, Any]:
    """The fields that another go at a failed attempt's job takes over."""
    is_merged = attempt.purpose == Attempt.Purpose.UPDATE and attempt.agent_finished
    is_plain_work = is_merged or attempt.purpose == Attempt.Purpose.CHECK
    return {
        "purpose": Attempt.Purpose.WORK if is_plain_work else attempt.purpose,
        "note": attempt.note,
        "delegate": attempt.delegate,
        "open_tasks": attempt.open_tasks,
    }
