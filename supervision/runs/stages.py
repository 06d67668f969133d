"""A run's stages and the attempts that wait in them. Each function takes a run that the caller holds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db.models import Max

from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import StageName
from supervision.engine.text import one_line
from supervision.models import Attempt, Run, Stage
from supervision.runs.config import harness_of
from supervision.runs.events import add_warning


@dataclass(frozen=True)
class NextAttempt:
    """An attempt that is yet to be queued. Its fields are those of `Attempt`."""

    entry: AgentEntry
    purpose: str = Attempt.Purpose.WORK
    counted: bool = True
    reason: str = ""
    note: str = ""
    keeps_note: bool = False
    delegate: str = ""
    open_tasks: Sequence[str] = ()
    restored_files: Sequence[str] = ()
    resume_session: str = ""
    compact_prompt: bool = False
    agent_finished: bool = False


def stage_of(run: Run, name: StageName) -> Stage:
    """The stage is made if the run began after it, as when a person sends verified work back."""
    stage, _ = run.stages.get_or_create(name=name, defaults={"position": list(StageName).index(name)})
    return stage


def add_skipped(run: Run, name: StageName) -> None:
    """Adds a stage that the run began after, so that work can be sent back to it."""
    run.stages.create(name=name, position=list(StageName).index(name), state=Stage.State.SKIPPED)


def follow_harness(run: Run) -> None:
    """Fits the stages to a harness that was read again: review and git run only if it still wants them."""
    wanted = harness_of(run).stages_from(StageName.PROPOSE)
    unwanted = run.stages.exclude(name__in=wanted).exclude(state=Stage.State.PASSED)
    run.attempts.filter(stage__in=unwanted, outcome=Attempt.Outcome.PENDING).delete()
    unwanted.filter(name=StageName.GIT).delete()  # It has no attempts to keep.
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
    harness = harness_of(run)
    name = StageName(stage.name)
    return harness.entry_for(name, stage.moved_to or harness.agents[name].agent)


def note_move(stage: Stage, attempt: Attempt, agent: str) -> None:
    """A stage keeps its new agent for the run. A delegate's move is only that delegate's."""
    if not attempt.delegate:
        stage.moved_to = agent
        stage.save(update_fields=["moved_to"])


def attempts_spent(stage: Stage) -> int:
    return stage.attempts.filter(counted=True).exclude(outcome=Attempt.Outcome.PENDING).count()


def queue_attempt(run: Run, stage: Stage, attempt: NextAttempt) -> Attempt:
    """Writes the run's one pending attempt, in place of any other. This is how every attempt begins."""
    run.attempts.filter(outcome=Attempt.Outcome.PENDING).delete()
    fields = asdict(attempt)
    options = {key: value for key, value in fields.pop("entry").items() if value is not None}
    return Attempt.objects.create(
        run=run,
        stage=stage,
        number=(stage.attempts.aggregate(last=Max("number"))["last"] or 0) + 1,
        agent=options.pop("agent"),
        options=options,
        rolled_back_to=_rolled_back_to(run, stage),
        **fields,
    )


def queue_gates_only(run: Run, stage: Stage, reason: str) -> Attempt:
    """Reopens the stage for an attempt that starts no agent and isn't counted."""
    release_undelivered_feedback(run)
    reopen(run, stage)
    check = NextAttempt(own_entry(run, stage), purpose=Attempt.Purpose.CHECK, counted=False, reason=reason)
    return queue_attempt(run, stage, check)


def release_undelivered_feedback(run: Run) -> None:
    """Before an attempt that may start no agent, comments that no agent has acted on are unsent again."""
    finished = run.attempts.filter(uses_agent=True, agent_finished=True)
    unfinished = run.attempts.filter(pk__gt=finished.values_list("pk", flat=True).last() or 0)
    run.comments.filter(sent_with__in=unfinished).update(sent_with=None)
    if note := unfinished.filter(keeps_note=True).exclude(note="").values_list("note", flat=True).last():
        add_warning(run, f'No agent has acted on this note yet, so send it again: "{one_line(note, 1000)}"')


def repeat_of(attempt: Attempt) -> NextAttempt:
    """Returns another attempt at the same job, by the same agent."""
    purpose = attempt.purpose
    is_merged = purpose == Attempt.Purpose.UPDATE and attempt.agent_finished
    if is_merged or purpose == Attempt.Purpose.CHECK:
        purpose = Attempt.Purpose.WORK
    return NextAttempt(
        attempt.entry,
        purpose=purpose,
        note=attempt.note,
        keeps_note=attempt.keeps_note,
        delegate=attempt.delegate,
        open_tasks=attempt.open_tasks,
    )


def _rolled_back_to(run: Run, stage: Stage) -> int | None:
    """Returns the attempt whose tree the run has, where that is not the last one put to the gates."""
    gated = list(stage.attempts.exclude(code_id="").values_list("tree", "number"))
    if not gated or gated[-1][0] == run.tree:
        return None
    return dict(gated).get(run.tree)
