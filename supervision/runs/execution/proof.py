"""Proving a run's tree against its base, once it has passed the gates in the clean checkout."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace

from django.db.models import Max

from supervision.engine.outcomes import Selection
from supervision.engine.settings import Gate
from supervision.engine.tasklist import named_tests
from supervision.engine.text import printable
from supervision.models import Event, GateResult, Run
from supervision.proof import Concern, ConcernKind, Level, Measurement, Proof, prove
from supervision.proof.extra_runs import ExtraRuns
from supervision.runs import proofs
from supervision.runs.events import add_event
from supervision.runs.execution import gates, worktree
from supervision.runs.execution.context import RunContext
from supervision.workspace.changes.harness_files import GLOBAL_FILE
from supervision.workspace.changes.read import HARNESS, ChangeFiles, change_path
from supervision.workspace.git.trees import entry_of, text_in


def prove_run(context: RunContext) -> Proof:
    """Returns the proof of a tree that has passed, and notes it on the run. The same code is proved once."""
    if _is_proved(context):
        return Proof.from_json(context.run.proof or {})
    proof = prove_with(context, gates.passes(context))
    key = _key(context)
    with context.fenced() as run:
        run.proof = proof.to_json()
        run.proof_key = key
        run.proved_work = run.work
        add_event(run, Event.Kind.PROGRESS, proofs.summary(run))
    return proof


def stands(context: RunContext) -> bool:
    """Says whether the run's tree has passed, and is proved, with nothing against it. No gate runs."""
    if not gates.has_passed(context) or not _is_proved(context):
        return False
    return not has_objection(context.run, Proof.from_json(context.run.proof or {}))


def has_objection(run: Run, proof: Proof) -> bool:
    return bool(proof.unmet) or (proof.level == Level.SUSPECT and not run.proof_accepted_by)


def _is_proved(context: RunContext) -> bool:
    """Ticks and archiving make a new tree of the same code, so the proof and the review move on to it."""
    run = context.run
    if run.reviewed_tree not in ("", run.tree) and not worktree.changed_code(
        context, run.reviewed_tree, run.tree
    ):
        with context.fenced() as run:
            run.reviewed_tree = run.tree
    if not run.proof or run.proof_key != _key(context):
        return False
    if run.proved_work != run.work:
        with context.fenced() as run:
            run.proved_work = run.work
    return True


def prove_with(context: RunContext, passes: Mapping[str, GateResult]) -> Proof:
    """Proves the tree from each gate's pass. No extra run is stored, so none can count as a pass."""
    run = context.run
    clean_gates = context.clean_gates()
    plan = context.change_files()

    def run_gate(tree: str, gate: Gate, only: Selection | None) -> Measurement:
        with clean_gates.own_checkout() as checkout:
            return ExtraRuns(checkout, run.base_commit, context.log)(tree, gate, only)

    proof = prove(
        context.worktree.repository.git,
        run.base_commit,
        run.tree,
        settings=context.settings,
        on_base={name: _measurement(result) for name, result in gates.baselines(context).items()},
        on_tip={name: _measurement(result) for name, result in passes.items()},
        run_gate=run_gate,
        named=named_tests(plan.tasks),
    )
    return _masked(context, replace(proof, concerns=(*proof.concerns, *_edited_harness(context, plan))))


def _key(context: RunContext) -> str:
    """Names all that a proof depends on."""
    run = context.run
    git = context.worktree.repository.git
    plan = context.change_files()
    parts = [
        run.base_commit,
        worktree.code_id(context, run.tree),
        context.clean_gates().recipes,
        context.settings.proof.require,
        named_tests(plan.tasks),
        entry_of(git, run.tree, GLOBAL_FILE),
        bool(_edited_harness(context, plan)),
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _measurement(result: GateResult) -> Measurement:
    # A pass that was reused took no time, and extra runs are given time by what the gate really takes.
    alike = GateResult.objects.filter(project=result.project_id, code_id=result.code_id, recipe=result.recipe)
    seconds = alike.aggregate(most=Max("seconds"))["most"] or result.seconds
    record = gates.record_of(result)
    exit_code = None if result.timed_out else result.exit_code
    return Measurement(exit_code, record, result.failures, seconds, excused=result.passed and exit_code != 0)


def _edited_harness(context: RunContext, plan: ChangeFiles) -> list[Concern]:
    """The change's own harness came with the run, so only the run's first tree shows an edit to it."""
    run = context.run
    git = context.worktree.repository.git
    path = f"{context.path_of(plan.folder)}/{HARNESS}"
    now = text_in(git, run.tree, path)
    first_path = f"{change_path(run.change.name)}/{HARNESS}"
    if any(now == text_in(git, tree, first_path) for tree in (run.start_tree, run.base_commit)):
        return []
    text = f"{path} was changed. It sets what agents may do in later runs of this change."
    return [Concern(ConcernKind.CHANGED_RULES, text, path)]


def _masked(context: RunContext, proof: Proof) -> Proof:
    """Findings quote the code, which may hold a secret."""

    def clean(text: str) -> str:
        return printable(context.masker.mask(text))

    concerns = tuple(
        replace(concern, text=clean(concern.text), file=concern.file and printable(concern.file))
        for concern in proof.concerns
    )
    return replace(
        proof,
        concerns=concerns,
        tests=tuple(map(clean, proof.tests)),
        reasons=tuple(map(clean, proof.reasons)),
        notes=tuple(map(clean, proof.notes)),
    )
