"""A run's gates: in its worktree while an agent works, and last of all on a clean checkout of its commit."""

import re
from collections.abc import Sequence
from contextlib import nullcontext

from supervision.engine.anchors import Anchor
from supervision.engine.outcomes import Case, Outcome, TestRecord
from supervision.engine.records import to_plain
from supervision.engine.settings import Gate
from supervision.models import Attempt, GateResult, Run
from supervision.models.gates import as_anchors
from supervision.runs.clean_gates import CleanGates, note_todays_gates
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext, RunObserver
from supervision.runs.gate_trials import GateTrial, project_gate_lock
from supervision.workspace.commands.sandbox import shares_nothing
from supervision.workspace.commands.shell import SetupFailed
from supervision.workspace.gates.runner import GateRun, run_gate


def baselines(context: RunContext, *, fresh: bool = False) -> dict[str, GateResult]:
    """Returns how each gate fares on the run's base, by its name."""
    try:
        return context.clean_gates().baseline(context.run.base_commit, fresh)
    except SetupFailed as failure:
        raise worktree.setup_refusal(context, failure) from failure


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
        GateTrial(gate, run_command, observer, on_base[gate.name], last.get(gate.name), label=_unfix_vanished)
        for gate in context.gates_excusing(_excused_gates(context))
    ]
    turn = (
        nullcontext()
        if shares_nothing(context.settings)
        else project_gate_lock(context.run.project_id, observer)
    )
    with turn, worktree.restoring_worktree(context):
        for trial in trials:
            if (miss := trial.narrowed_miss()) and not _may_be_progress(miss, trial.last):
                return [miss]
        return [trial.in_full() for trial in trials]


def run_in_clean_checkout(
    context: RunContext, attempt: Attempt | None, *, excusing_base: bool = False
) -> list[GateResult]:
    """Only these verdicts make a run verified."""
    if not context.settings.gates:
        return []
    on_base = baselines(context)
    last = {}
    if attempt:
        last = _latest_results(context) if attempt.gate_results.exists() else results_before(context, attempt)
    clean_gates = _judges(context, attempt, excusing_base=excusing_base)
    results = clean_gates.check(context.run.tree, on_base, parent=context.worktree.head, last=last)
    for result in results:
        recipe = context.clean_gates().recipes[result.name]
        if result.exit_code == 0 and result.recipe != recipe:
            result.recipe = recipe  # It needed no excuse, so it is a pass of the gate as zqk.toml has it.
            clean_gates.observer.save(result)
    has_passed(context)
    return results


def passes(context: RunContext) -> dict[str, GateResult]:
    """Returns the clean checkout's pass of each gate that the run's tree has passed."""
    return _judges(context).passes(context.run.tree)


def has_passed(context: RunContext) -> bool:
    """Says whether the run's tree has passed every gate in the clean checkout, and notes that on the run."""
    clean_gates = context.clean_gates()
    tree = context.run.tree
    if not clean_gates.has_passed(tree):
        if not _judges(context).has_passed(tree):
            return False
        if Run.Need.RED_BASE in context.run.waived:
            return True  # A person has let it go on, but its gates are red, so it is not verified.
    recipes = list(clean_gates.recipes.values())
    if recipes and (context.run.passed_tree, context.run.passed_recipes) != (tree, recipes):
        note_todays_gates(context.run.project, clean_gates.repository)
        with context.fenced() as run:
            run.passed_tree = run.tree
            run.passed_recipes = recipes
    return True


def record_of(result: GateResult) -> TestRecord:
    return TestRecord.from_json(result.record or {})


def is_same_test(anchor: Anchor, case: Case) -> bool:
    """A log and a report spell a test's groups differently, so this goes by its own name and its file."""
    if not case.name or case.short_name not in (anchor.test or ""):
        return False
    names_both_files = anchor.suite.endswith(".py") and case.suite.endswith(".py")
    if names_both_files and not case.suite.endswith(anchor.suite) and not anchor.suite.endswith(case.suite):
        return False
    return bool(re.search(rf"(?<!\w){re.escape(case.short_name)}(?!\w)", anchor.test or ""))


def _latest_results(context: RunContext, *, but: Attempt | None = None) -> dict[str, GateResult]:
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
    results = _latest_results(context, but=attempt)
    if not results:
        return {}
    in_full = GateResult.objects.filter(attempt__run=context.run, kind=GateResult.Kind.FULL, name__in=results)
    commands = dict(in_full.values_list("name", "command"))
    return {
        gate.name: results[gate.name]
        for gate in context.settings.gates
        if commands.get(gate.name) == gate.command
    }


def _judges(
    context: RunContext, attempt: Attempt | None = None, *, excusing_base: bool = False
) -> CleanGates:
    """Returns the clean checkout's gates, with the base's failures excused where the tree needs that."""
    excusing = _excused_gates(context, excusing_base=excusing_base)
    if excusing:
        excusing -= set(context.clean_gates().passes(context.run.tree))
    return context.clean_gates(attempt, excusing)


def _excused_gates(context: RunContext, *, excusing_base: bool = False) -> set[str]:
    """A person's approval excuses any failure of the base. Named tests excuse only its other red tests."""
    excuses_any = excusing_base or Run.Need.RED_BASE in context.run.waived
    if not excuses_any and not context.named_tests():
        return set()
    red = {name: result.failures for name, result in baselines(context).items() if result.exit_code != 0}
    return {name for name, failures in red.items() if excuses_any or all(each.test for each in failures)}


def _may_be_progress(miss: GateResult, last: GateResult | None) -> bool:
    """Where only the base's failures are left and some have gone, only the whole gate can tell."""
    has_fixed_some = miss.delta["fixed"] or (last and last.base_delta["fixed"])
    return bool(has_fixed_some) and bool(miss.base_delta["fixed"]) and not miss.base_delta["new"]


def _unfix_vanished(result: GateResult, ran: GateRun) -> None:
    """A test that no longer runs is not fixed."""
    if result.kind != GateResult.Kind.FULL or not ran.record.listed:
        return
    passed = ran.record.that(Outcome.PASSED)
    for delta in (result.delta, result.base_delta):
        gone = as_anchors(delta["fixed"])
        delta["fixed"] = to_plain(
            tuple(each for each in gone if not each.test or any(is_same_test(each, case) for case in passed))
        )
