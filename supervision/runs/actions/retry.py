"""The actions that send a stopped run back to work. It stays the same run, on the same branch."""

from collections.abc import Mapping
from dataclasses import replace

from supervision.engine.causes import Cause
from supervision.engine.errors import Refused
from supervision.engine.stages import AGENT_STAGES, StageName
from supervision.engine.text import counted, one_line, printable
from supervision.models import Attempt, Run, Stage
from supervision.runs import health, stages, states
from supervision.runs.actions.availability import Act, locked_for_action
from supervision.runs.actions.conversation import record_answer
from supervision.runs.actions.text import check_length
from supervision.runs.audit import record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.clean_gates import CleanGates
from supervision.runs.config import harness_of, registry_for, settings_of
from supervision.runs.dependencies import queue_in_turn
from supervision.runs.gate_trials import GateObserver
from supervision.runs.stages import NextAttempt
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.changes.read import change_folder
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings
from supervision.workspace.files.paths import listed
from supervision.workspace.files.text import is_present
from supervision.workspace.git.repository import open_project


def retry_run(
    *, run_id: int, actor: str, agent: str | None = None, note: str = "", seen: int | None = None
) -> Run:
    """Grants one more attempt, on the stage's own agent or another, under today's harness and zqk.toml.

    An attempt that writes the code also gets the comments that have not been sent.
    """
    note = printable(check_length(note))
    with locked_for_action(run_id, Act.RETRY, seen) as run:
        _reload_configuration(run, agent)
        if note and run.need == Run.Need.QUESTION:
            record_answer(run, actor, note)
            note = ""
        with_agent = f" with {agent}" if agent else ""
        reason = f"{actor} asked for another attempt{with_agent}."
        record_action(
            run, actor, AuditKind.RUN_RETRIED, reason, {"agent": agent, "note": note, "harness": run.harness}
        )
        if stage := _stage_to_retry(run):
            stage.moved_to = agent or ""
            stage.save(update_fields=["moved_to"])
            attempt = _queue_repeat(run, stage, reason, note, grant=True)
            _attach_unsent_comments(run, attempt, actor)
        queue_in_turn(run)
    return run


def resume(*, run_id: int, actor: str) -> Run:
    """Continues the run from where it stopped, or skips the rest of its wait. It grants no attempt."""
    with locked_for_action(run_id, Act.RESUME) as run:
        reason = f"{actor} resumed the run."
        record_action(run, actor, AuditKind.RUN_RESUMED, reason)
        last = run.attempts.select_related("stage").last()
        if last and last.outcome == Attempt.Outcome.PENDING:
            health.clear_outage(last.agent)
        elif last and last.outcome != Attempt.Outcome.COMPLETED and last.stage == stages.current_stage(run):
            _queue_repeat(run, last.stage, reason, grant=last.outcome == Attempt.Outcome.FAILED)
        queue_in_turn(run)
    return run


def run_gates_only(*, run_id: int, actor: str) -> Run:
    """Checks the worktree as a person has left it. No agent starts, whatever the result."""
    with locked_for_action(run_id, Act.RUN_GATES_ONLY) as run:
        reason = f"{actor} asked for the gates only."
        current = stages.current_stage(run)
        stage = current if current and current.name == StageName.VERIFY else _stage_for_rework(run)
        reload_settings(run)
        record_action(run, actor, AuditKind.RUN_GATES_ONLY, reason)
        stages.queue_gates_only(run, stage, reason)
        states.queue(run)
    return run


def update_from_base(*, run_id: int, actor: str, keep: Mapping[str, str] | None = None) -> Run:
    """Merges the base branch in. An agent starts only for conflicts, or if a gate then fails.

    `keep` picks "run" or "target" for each file whose conflict has no markers.
    """
    with locked_for_action(run_id, Act.UPDATE_FROM_BASE) as run:
        reason = f"{actor} asked for an update from {run.base_branch}."
        _keep_sides(run, keep or {})
        for path, side in run.kept_sides.items():
            reason += f" For {one_line(path)}, the {side}'s side is kept."
        waiting = run.attempts.filter(outcome=Attempt.Outcome.PENDING).first()
        if waiting and run.conflicts:
            send_back_to_update(run, actor, reason, waiting.note, keeps_note=waiting.keeps_note)
        else:
            send_back_to_update(run, actor, reason)
    return run


def send_back_to_update(
    run: Run, actor: str, reason: str, note: str = "", *, keeps_note: bool = False
) -> None:
    """Queues an update of a run that the caller holds. The note is for the agent, if one is needed.

    One is always needed for a reviewer's note, which `keeps_note` marks.
    """
    record_action(run, actor, AuditKind.RUN_UPDATED, reason)
    if not keeps_note:
        stages.release_undelivered_feedback(run)
    queue_rework(run, reason, note, keeps_note=keeps_note, updates=True)


def queue_rework(run: Run, reason: str, note: str, *, keeps_note: bool, updates: bool) -> Attempt:
    """Grants a run that the caller holds one more attempt, which may begin by merging the base in."""
    reload_settings(run)
    stage = _stage_for_rework(run)
    _grant_attempt(run, stage)
    following = NextAttempt(
        stages.own_entry(run, stage),
        purpose=Attempt.Purpose.UPDATE if updates else Attempt.Purpose.WORK,
        counted=not updates,
        reason=reason,
        note=note,
        keeps_note=keeps_note,
    )
    attempt = _queue(run, stage, following)
    states.queue(run)
    return attempt


def send_comments(*, run_id: int, actor: str, note: str = "") -> Run:
    """Sends the unsent comments and the note to the agent, as one more attempt."""
    with locked_for_action(run_id, Act.SEND_COMMENTS) as run:
        run.attempts.filter(outcome=Attempt.Outcome.PENDING).delete()  # This frees its comments.
        comments = list(run.comments.filter(sent_with=None).values_list("pk", flat=True))
        if not comments and not note.strip():
            raise Refused("There is nothing to send. Comment on a line of the diff, or write a note.")
        feedback = counted(len(comments), "comment") if comments else "a note"
        reason = f"{actor} sent the work back with {feedback}."
        note = printable(check_length(note))
        record_action(run, actor, AuditKind.COMMENTS_SENT, reason, {"note": note} if note else None)
        attempt = queue_rework(run, reason, note, keeps_note=bool(note), updates=False)
        run.comments.filter(pk__in=comments).update(sent_with=attempt)
    return run


def _reload_configuration(run: Run, agent: str | None) -> None:
    root = open_project(run.project.root).root
    registry = registry_for(run.project)
    if agent:
        registry[agent]  # This refuses an unknown id, and names the nearest.
    # The plan may be on the run's branch alone by now, and its harness is then the one that the run has.
    if change_folder(root, run.change.name).is_dir():
        run.harness = load_harness(root, run.change.name, registry.profiles).raw
    stages.follow_harness(run)
    reload_settings(run)
    CleanGates(run.project, settings_of(run), GateObserver()).forget_failures(run.base_commit)


def reload_settings(run: Run) -> None:
    root = open_project(run.project.root).root
    settings = load_settings(root)
    if not is_present(root / SETTINGS_FILE):
        # The user may only have checked out another branch, and that must not lift the run's limits.
        earlier = settings_of(run)
        settings = replace(settings, budget=earlier.budget, protected=earlier.protected)
    run.settings = settings.to_json()


def _keep_sides(run: Run, keep: Mapping[str, str]) -> None:
    if run.need == Run.Need.CONFLICT:
        unpicked = run.unmarked_conflicts
        if wrong := [path for path in keep if path not in unpicked]:
            raise Refused(
                f"{listed(map(one_line, wrong))} is not in conflict. These are: {listed(unpicked)}."
            )
        if not keep:
            raise Refused(run.reason)
    run.kept_sides = {printable(path): side for path, side in keep.items()}


def _stage_to_retry(run: Run) -> Stage | None:
    """Returns None where no agent's work is in question, as after a failed push."""
    stage = stages.current_stage(run)
    if (
        stage
        and stage.name == StageName.VERIFY
        and (_tasks_left_open(run) or _failed_the_clean_checkout(run))
    ):
        return stages.stage_of(run, StageName.APPLY)
    return stage if stage and stage.name in AGENT_STAGES else None


def _failed_the_clean_checkout(run: Run) -> bool:
    last = run.attempts.select_related("stage").last()
    if last is None or last.stage.name != StageName.VERIFY or last.cause != Cause.GATE_FAILED:
        return False
    return run.stages.filter(name=StageName.APPLY).exists()


def _tasks_left_open(run: Run) -> list[str]:
    """Returns the open tasks that the latest attempt found, if that attempt was verify's."""
    last = run.attempts.select_related("stage").last()
    return last.open_tasks if last and last.stage.name == StageName.VERIFY else []


def _queue_repeat(run: Run, stage: Stage, reason: str, note: str = "", *, grant: bool) -> Attempt:
    last = run.attempts.last()
    following = NextAttempt(stages.own_entry(run, stage), open_tasks=_tasks_left_open(run))
    if last and last.stage_id == stage.pk:
        entry = last.entry if last.delegate and not stage.moved_to else following.entry
        following = replace(stages.repeat_of(last), entry=entry)
        if last.outcome == Attempt.Outcome.CANCELLED and not grant:
            following = replace(following, resume_session=last.session_id)
    if grant:
        _grant_attempt(run, stage)
    # A note that came with an earlier Retry was for that attempt. A reviewer's stands until it is met.
    if not grant or following.keeps_note or following.purpose != Attempt.Purpose.WORK:
        note = "\n\n".join(filter(None, [following.note, note]))
    return _queue(run, stage, replace(following, note=note, reason=reason, counted=grant))


def _attach_unsent_comments(run: Run, attempt: Attempt, actor: str) -> None:
    """A verifier, or an agent that only resolves conflicts, can't act on comments, so they wait."""
    if attempt.purpose != Attempt.Purpose.WORK or attempt.stage != _stage_for_rework(run):
        return
    if sent := run.comments.filter(sent_with=None).update(sent_with=attempt):
        reason = f"{actor} sent {counted(sent, 'comment')} with the retry."
        record_action(run, actor, AuditKind.COMMENTS_SENT, reason)


def _stage_for_rework(run: Run) -> Stage:
    """Returns the propose stage until apply has begun, and apply from then on."""
    apply = stages.stage_of(run, StageName.APPLY)
    is_planned_here = run.stages.filter(name=StageName.PROPOSE).exists()
    if is_planned_here and not apply.started_at:
        return stages.stage_of(run, StageName.PROPOSE)
    return apply


def _grant_attempt(run: Run, stage: Stage) -> None:
    needed = stages.attempts_spent(stage) + 1 - harness_of(run).max_attempts
    stage.granted_attempts = max(stage.granted_attempts, needed)
    stage.save(update_fields=["granted_attempts"])


def _queue(run: Run, stage: Stage, following: NextAttempt) -> Attempt:
    waiting = run.comments.filter(sent_with__outcome=Attempt.Outcome.PENDING)
    comments = list(waiting.values_list("pk", flat=True))
    health.clear_outage(following.entry.agent)
    stages.reopen(run, stage)
    attempt = stages.queue_attempt(run, stage, following)
    run.comments.filter(pk__in=comments).update(sent_with=attempt)
    return attempt
