"""Judging an attempt's code by the gates, and what that leaves for the next attempt and for a reviewer."""

from dataclasses import replace

from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.stages import StageName
from supervision.engine.text import counted, first_few, one_line, printable
from supervision.models import Attempt, GateResult, Run
from supervision.proof import Level, Proof
from supervision.runs.execution import (
    approaches,
    code_warnings,
    gates,
    proof,
    red_base,
    set_up,
    thrashing,
    worktree,
)
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Failed, NeedsPerson, Passed, failure_of, fell_short
from supervision.runs.gate_trials import summary
from supervision.workspace.files.paths import listed
from supervision.workspace.git import left_out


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
        code_warnings.note_what_is_left_out(
            context, attempt, has_passed=all(result.passed for result in results)
        )

    if attempt.restored_files:
        outcome = _failure(
            attempt, "edited protected files", f"These were put back: {listed(attempt.restored_files)}."
        )
    elif refused := set_up.refused_attempt(context, attempt, results):
        return refused
    elif not all(result.passed for result in results):
        outcome = _failed_gates(context, attempt, results)
    elif objection := _objection(context, attempt):
        outcome = objection
    else:
        code_warnings.warn_of_unanswered_comments(context, attempt)
        return Passed()

    if attempt.stage.name != StageName.APPLY:
        return outcome
    # Suspect work may be the right correction of a wrong test, and progress on a red base is to be kept.
    if attempt.uses_agent and not outcome.pause:
        outcome = replace(outcome, hypothesis=approaches.hypothesis_of(context, attempt, results))
    if attempt.purpose == Attempt.Purpose.WORK and not outcome.pauses_at_once:
        outcome = thrashing.with_thrashing(context, attempt, outcome)
    return outcome


def failed_gates(context: RunContext, attempt: Attempt, found: Proof | None) -> list[prompts.FailedGate]:
    """Returns the gates that fail on the tree that a repeated attempt will find, whose proof is `found`."""
    if not context.settings.gates:
        return []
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
    reason = f"Proof: suspect. {seen}"
    if attempt.last_words:
        reason += f' {attempt.agent} said: "{one_line(attempt.last_words, 600)}"'
    reason += " If a test was wrong, the change may be right. Approve to accept it, or retry with a note."
    # It isn't sent back to an agent that stands by its code, or over what a person has accepted before.
    earlier = context.run.attempts.filter(
        pk__lt=attempt.pk, code_id=attempt.code_id, proof__level=Level.SUSPECT
    )
    was_accepted = set(found.reasons) <= set(context.run.proof_acceptance.get("reasons", []))
    return replace(
        _failure(attempt, "passed the gates, but the original tests were bypassed or still fail", seen),
        pause=NeedsPerson(Run.Need.SUSPECT, reason),
        pauses_at_once=was_accepted or earlier.exists(),
    )
