"""Judging an attempt's code by the gates, and what that leaves for the next attempt and for a reviewer."""

from dataclasses import replace

from supervision.engine import prompts
from supervision.engine.anchors import Anchor
from supervision.engine.causes import Cause
from supervision.engine.stages import StageName
from supervision.engine.text import counted, first_few, one_line, printable
from supervision.engine.thrashing import Tried, best_attempt, thrashing_reason
from supervision.models import Attempt, GateResult, Run
from supervision.models.gates import as_anchors
from supervision.proof import Level, Proof
from supervision.runs.events import add_warning
from supervision.runs.execution import approaches, gates, proof, red_base, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Failed, NeedsPerson, Passed, failure_of, fell_short
from supervision.runs.gate_trials import summary
from supervision.workspace.files.paths import listed
from supervision.workspace.git import left_out

_MOST_LEFT_OUT = 20
_LEFT_OUT = "Left out of the commit, as ignored or inside a submodule"
_UNANSWERED = "changed no code in answer to the comments"


def unfit_to_commit(context: RunContext, attempt: Attempt) -> Failed | NeedsPerson | None:
    """Finds what no gate would: a submodule's commit that would be lost, or a large file."""
    head = context.worktree.head
    if submodules := left_out.submodules_moved_to_unknown_commits(context.worktree, head, attempt.tree):
        return fell_short(
            attempt,
            f"made a commit inside the submodule {listed(submodules)}, which is another repository, so it "
            "can't land from here",
        )
    sizes = left_out.large_files(context.worktree, head, attempt.tree)
    if sizes and context.run.base_commit != head:
        own = {
            change.path for change in context.worktree.changed_files(context.run.base_commit, attempt.tree)
        }
        sizes = {path: size for path, size in sizes.items() if path in own}
    large = {printable(path): size for path, size in sizes.items()}
    large = {path: size for path, size in large.items() if not context.run.large_files.get(path)}
    if not large:
        return None
    named = listed(f"{path} ({size / 1_000_000:,.0f} MB)" for path, size in large.items())
    reason = (
        f"The work holds {counted(len(large), 'file')} over {left_out.LARGE_FILE_BYTES // 1_000_000} MB, "
        f"which git would keep for good: {named}. Approve to commit that, or retry with a note."
    )
    return NeedsPerson(Run.Need.LARGE_FILES, reason, tuple(large))


def evaluate_code(context: RunContext, attempt: Attempt, *, in_worktree: bool) -> Passed | Failed:
    """Runs the gates, last of all in the clean checkout, and then proves the work. A failure is for apply."""
    attempt.code_id = worktree.code_id(context, attempt.tree)
    results = gates.run_in_worktree(context, attempt) if in_worktree else []
    if not attempt.restored_files and all(result.passed for result in results):
        results = gates.run_in_clean_checkout(context, attempt)
        _note_what_is_left_out(context, attempt, has_passed=all(result.passed for result in results))

    if attempt.restored_files:
        outcome = _failure(
            attempt, "edited protected files", f"These were put back: {listed(attempt.restored_files)}."
        )
    elif not all(result.passed for result in results):
        outcome = _failed_gates(context, attempt, results)
    elif objection := _objection(context, attempt):
        outcome = objection
    else:
        _warn_of_unanswered_comments(context, attempt)
        return Passed()

    if attempt.stage.name != StageName.APPLY:
        return outcome
    # Suspect work may be the right correction of a wrong test, and progress on a red base is to be kept.
    if attempt.uses_agent and not outcome.pause:
        outcome = replace(outcome, hypothesis=approaches.hypothesis_of(context, attempt, results))
    if attempt.purpose == Attempt.Purpose.WORK and not outcome.pauses_at_once:
        outcome = _with_thrashing(context, attempt, outcome)
    return outcome


def failed_gates(context: RunContext, attempt: Attempt) -> list[prompts.FailedGate]:
    """Returns the gates that fail on the tree that a repeated attempt will find."""
    if not context.settings.gates:
        return []
    found = proof_before(context, attempt)
    failed = []
    for result in gates.results_before(context, attempt).values():
        delta = approaches.counting_failures(context, result)
        if delta is None:
            continue
        if found and found.reasons:
            delta = replace(delta, fixed=())
        failed.append(
            prompts.FailedGate(
                name=result.name,
                delta=delta,
                timed_out=result.timed_out,
                log_tail=result.log_tail,
                narrowed_command=result.narrow,
                on_base={anchor.identity for anchor in gates.baselines(context)[result.name].failures},
            )
        )
    return failed


def proof_before(context: RunContext, attempt: Attempt) -> Proof | None:
    """Returns what proof found on the code that an attempt starts from, if it has been judged."""
    if not attempt.reason:
        return None
    code_id = worktree.code_id(context, context.run.tree)
    judged = context.run.attempts.filter(pk__lt=attempt.pk, code_id=code_id).only("run_id", "proof").last()
    return Proof.from_json(judged.proof) if judged and judged.proof else None


def _failure(attempt: Attempt, what_happened: str, evidence: str) -> Failed:
    failure = failure_of(attempt, Cause.GATE_FAILED, what_happened=what_happened)
    return Failed(replace(failure, stage=StageName.APPLY), evidence)


def _failed_gates(context: RunContext, attempt: Attempt, results: list[GateResult]) -> Failed:
    failed = [result for result in results if not result.passed]
    evidence = summary(failed[0])
    if attempt.left_out:
        evidence = f"{evidence.rstrip('.')}. The commit lacks {first_few(attempt.left_out, 5)}."
    outcome = _failure(attempt, f"did not pass the gate {listed(result.name for result in failed)}", evidence)
    if red_base.check_progress(context, attempt, results):
        return replace(outcome, pause=red_base.pause_for(results))
    return outcome


def _objection(context: RunContext, attempt: Attempt) -> Failed | None:
    """Proves work whose gates have passed, and returns what stands against it."""
    found = proof.prove_run(context)
    attempt.proof = found.to_json()
    if not proof.has_objection(context.run, found):
        return None
    if found.unmet:
        evidence = one_line(" ".join([*found.unmet, *found.reasons]), 1000)
        return _failure(attempt, "did not turn the named tests green", evidence)

    seen = one_line(" ".join(found.reasons), 1000)
    reason = f"The gates pass, but not by the measure that the base had. {seen}"
    if attempt.last_words:
        reason += f' {attempt.agent} said: "{one_line(attempt.last_words, 600)}"'
    reason += (
        " A wrong test that was corrected looks just the same. Approve to accept it, or retry with a note."
    )
    # It isn't sent back to an agent that stands by its code, or over what a person has accepted before.
    earlier = context.run.attempts.filter(
        pk__lt=attempt.pk, code_id=attempt.code_id, proof__level=Level.SUSPECT
    )
    was_accepted = set(found.reasons) <= set(context.run.proof_acceptance.get("reasons", []))
    return replace(
        _failure(attempt, "passed the gates, but not by the measure that the base had", seen),
        pause=NeedsPerson(Run.Need.SUSPECT, reason),
        pauses_at_once=was_accepted or earlier.exists(),
    )


def _with_thrashing(context: RunContext, attempt: Attempt, outcome: Failed) -> Failed:
    """Adds the reason and the best attempt to the outcome, where the stage is going in circles."""
    attempts = attempt.stage.attempts.defer("prompt", "diff")
    since = attempts.filter(outcome=Attempt.Outcome.COMPLETED).values_list("pk", flat=True).last() or 0
    unbroken = _since_last_outside_edit([*attempts.filter(pk__gt=since, pk__lt=attempt.pk), attempt])
    gated = [each for each in unbroken if each.code_id]
    history = [_tried(context, each) for each in gated]
    reason = thrashing_reason(history)
    if reason is None:
        return outcome
    outcome = replace(outcome, failure=replace(outcome.failure, thrashing=reason))
    best = gated[history.index(best_attempt(history))]
    if best.code_id == attempt.code_id:
        return outcome
    pause = None
    if red_base.made_progress(best):
        pause = red_base.pause_for(list(_verdicts(best).values()))
    return replace(outcome, best=best, pause=pause)


def _since_last_outside_edit(attempts: list[Attempt]) -> list[Attempt]:
    """To go back past a person's edit, or past an update from the target, would undo it."""
    unbroken: list[Attempt] = []
    for attempt in attempts:
        if not any(attempt.tree_before in (earlier.tree, earlier.tree_before) for earlier in unbroken):
            unbroken = []
        unbroken.append(attempt)
    return unbroken


def _note_what_is_left_out(context: RunContext, attempt: Attempt, *, has_passed: bool) -> None:
    """After a failure it is for the agent's prompt. After a pass, source code among it is worth a warning."""
    paths = [printable(path) for path in left_out.left_out(context.worktree, attempt.tree)]
    if not has_passed:
        attempt.left_out = paths[:_MOST_LEFT_OUT]
        return
    source = [path for path in paths if left_out.looks_like_source(path)]
    _renew_warning(context, _LEFT_OUT, f"{_LEFT_OUT}: {listed(source)}." if source else "")


def _warn_of_unanswered_comments(context: RunContext, attempt: Attempt) -> None:
    if not attempt.comments.exists():
        return
    warning = ""
    if not worktree.changed_code(context, attempt.tree_before, attempt.tree):
        warning = f'{attempt.agent} {_UNANSWERED}. It said: "{one_line(attempt.last_words, 600)}"'
    _renew_warning(context, _UNANSWERED, warning)


def _renew_warning(context: RunContext, subject: str, warning: str) -> None:
    """Puts the warning, if any, in place of an earlier one on the subject, which was of other code."""
    outdated = [each for each in context.run.warnings if subject in each and each != warning]
    if not warning and not outdated:
        return
    with context.fenced() as run:
        run.warnings = [each for each in run.warnings if each not in outdated]
        if warning:
            add_warning(run, warning)


def _verdicts(attempt: Attempt) -> dict[str, GateResult]:
    """The clean checkout's verdict on a gate comes after the worktree's, and replaces it."""
    decisive = attempt.gate_results.filter(decisive=True).defer("compressed_log", "record")
    return {result.name: result for result in decisive}


def _tried(context: RunContext, attempt: Attempt) -> Tried:
    results = _verdicts(attempt).values()
    failures = {result.name: as_anchors(result.anchors) for result in results if not result.passed}
    gates_not_run = max(len(context.settings.gates) - len(results), 0)
    found = attempt.proof or {}
    if found.get("unmet"):
        failures["named tests"] = tuple(Anchor(test=sentence) for sentence in found["unmet"])
    if found.get("reasons"):
        gates_not_run = len(context.settings.gates) + 1  # Suspect work is never the best to go back to.
    return Tried(
        number=attempt.number,
        agent=attempt.agent,
        tree=attempt.code_id,
        failures=failures,
        gates_not_run=gates_not_run,
        narrowed=any(result.kind == GateResult.Kind.NARROWED for result in results),
    )
