"""A run's gates: in its worktree while an agent works, and last of all on a clean checkout of its commit."""

from collections.abc import Sequence

from supervision.engine.anchors import Anchor
from supervision.engine.settings import Gate
from supervision.models import Attempt, GateResult
from supervision.runs.clean_gates import note_todays_gates
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext, RunObserver
from supervision.runs.gate_trials import GateTrial, project_gate_lock
from supervision.workspace.commands.shell import SetupFailed
from supervision.workspace.gates.runner import GateRun, run_gate


def baselines(context: RunContext) -> dict[str, GateResult]:
    """Returns how each gate fares on the run's base, by its name."""
    try:
        return context.clean_gates().baseline(context.run.base_commit)
    except SetupFailed as failure:
        raise worktree.setup_refusal(failure) from failure


def run_in_worktree(context: RunContext, attempt: Attempt) -> list[GateResult]:
    """Returns each gate's verdict. A narrowed command that still fails is the only one, and costs seconds."""
    if not context.settings.gates:
        return []
    on_base = baselines(context)
    last = results_before(context, attempt)
    observer = RunObserver(context, attempt)
    log = context.scratch / f"command-{context.lease.token}.log"

    def run_command(gate: Gate, command: str, excused: Sequence[Anchor]) -> GateRun:
        with context.logged_shell(attempt) as shell:
            return run_gate(shell, gate, log=log, command=command, excused=excused)

    trials = [
        GateTrial(gate, run_command, observer, on_base[gate.name], last.get(gate.name))
        for gate in context.settings.gates
    ]
    with project_gate_lock(context.run.project_id, observer), worktree.restoring_worktree(context):
        for trial in trials:
            if miss := trial.narrowed_miss():
                return [miss]
        return [trial.in_full() for trial in trials]


def run_in_clean_checkout(context: RunContext, attempt: Attempt) -> list[GateResult]:
    """Only these verdicts make a run verified."""
    if not context.settings.gates:
        return []
    on_base = baselines(context)
    last = latest_results(context) if attempt.gate_results.exists() else results_before(context, attempt)
    run = context.run
    results = context.clean_gates(attempt).check(run.tree, on_base, parent=context.worktree.head, last=last)
    has_passed(context)
    return results


def has_passed(context: RunContext) -> bool:
    """Says whether the run's tree has passed every gate in the clean checkout, and notes that on the run."""
    clean_gates = context.clean_gates()
    if not clean_gates.has_passed(context.run.tree):
        return False
    recipes = list(clean_gates.recipes.values())
    if recipes and (context.run.passed_tree, context.run.passed_recipes) != (context.run.tree, recipes):
        note_todays_gates(context.run.project, clean_gates.repository)
        with context.fenced() as run:
            run.passed_tree = run.tree
            run.passed_recipes = recipes
    return True


def latest_results(context: RunContext, *, but: Attempt | None = None) -> dict[str, GateResult]:
    """Returns those of the latest attempt that was put to the gates, or of the one gone back to."""
    results = GateResult.objects.filter(attempt__run=context.run, decisive=True).defer(
        "compressed_log", "record"
    )
    if but and but.rolled_back_to:
        results = results.filter(attempt__stage=but.stage, attempt__number=but.rolled_back_to)
    latest = results.exclude(attempt=but).values_list("attempt_id", flat=True).last()
    return {result.name: result for result in results.filter(attempt_id=latest)} if latest else {}


def results_before(context: RunContext, attempt: Attempt) -> dict[str, GateResult]:
    """Leaves out a gate that a person has since changed or removed: it may no longer run that test."""
    results = latest_results(context, but=attempt)
    in_full = GateResult.objects.filter(attempt__run=context.run, kind=GateResult.Kind.FULL, name__in=results)
    commands = dict(in_full.values_list("name", "command"))
    return {
        gate.name: results[gate.name]
        for gate in context.settings.gates
        if commands.get(gate.name) == gate.command
    }
