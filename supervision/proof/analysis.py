"""Running proof's checks on each gate, and deriving the level from what they find."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from supervision.engine.outcomes import Case, TestRecord
from supervision.engine.settings import ProjectSettings
from supervision.proof import file_concerns, limits, named_tests, whole_gate
from supervision.proof.change import Change
from supervision.proof.edited_tests import TestEdits
from supervision.proof.evidence import Evidence
from supervision.proof.gate_runs import GateRuns
from supervision.proof.original_tests import OriginalTests
from supervision.proof.result import Level, Measurement, Observations, Proof, RunGate
from supervision.proof.special_casing import special_cases, values_of
from supervision.workspace.git.command import Git


def prove(
    git: Git,
    base: str,
    tip: str,
    *,
    settings: ProjectSettings,
    on_base: Mapping[str, Measurement],
    on_tip: Mapping[str, Measurement],
    run_gate: RunGate,
    named: Sequence[str] = (),
) -> Proof:
    """Judge the change from `base` to `tip`, which are commits or trees.

    `on_base` and `on_tip` have each gate's full run, by its name. Trees that mix the two sides are written
    with `git`, so `run_gate` must see its objects. Where a gate fails on the tip, nothing more is run.
    """
    records = [run.record for run in (*on_base.values(), *on_tip.values())]
    suites = {case.suite for record in records for case in record.cases}
    change = Change(git, base, tip, commands=[gate.command for gate in settings.gates], suites=suites)
    edits = TestEdits(change)
    found = Observations()
    has_passed = all(on_tip[gate.name].passed for gate in settings.gates)
    if has_passed:
        for gate in settings.gates:
            new_elsewhere = _new_in_other_gates(on_base, on_tip, but=gate.name)
            _check_gate(
                edits, GateRuns(gate, on_base[gate.name], on_tip[gate.name], run_gate, new_elsewhere), found
            )
    if found.tests:
        found.concerns += file_concerns.for_changed_data(change)
        found.concerns += file_concerns.for_marker_tests(edits, found.tests)
    found.concerns += special_cases(change.stubs, values_of(edits, found.tests), found.tests)
    flagged = {(concern.file, concern.line) for concern in found.concerns}
    if not found.reasons:
        found.concerns += [
            one for one in file_concerns.for_lost_assertions(edits) if (one.file, one.line) not in flagged
        ]
    found.concerns += file_concerns.for_changed_files(change)

    unmet = named_tests.unmet(
        named, [*(run.record for run in on_tip.values()), TestRecord(tuple(found.tests))]
    )
    level = _level(found, has_gates=bool(settings.gates), has_passed=has_passed, is_met=not unmet)
    changes_source = any(path in change.parsed for path in change.changed_code)
    return Proof(
        level=level,
        tests=limits.test_ids(found.tests) if level == Level.PROVEN else (),
        concerns=limits.concerns(found.concerns),
        reasons=limits.sentences(found.reasons),
        notes=limits.sentences([*found.doubts, *found.notes]),
        unmet=tuple(unmet),
        changes_source=changes_source,
        wants_a_test=settings.proof.require and changes_source and level == Level.NOTHING_BROKE,
    )


def _new_in_other_gates(
    on_base: Mapping[str, Measurement], on_tip: Mapping[str, Measurement], *, but: str
) -> tuple[Case, ...]:
    return tuple(
        case
        for name, run in on_tip.items()
        if name != but and name in on_base
        for case in run.record.cases
        if case.function not in on_base[name].record.by_function
    )


def _check_gate(edits: TestEdits, runs: GateRuns, found: Observations) -> None:
    change, record = edits.change, runs.tip.record
    own = replace(found, tests=[])  # Its other lists are shared.
    if change.paths:
        whole_gate.hidden_failures(runs, own)
        if whole_gate.has_stopped_testing(runs, own):
            return
    whole_gate.check_gate_without_tests(edits, runs, own)
    if change.paths and (record.ran or runs.base.exit_code != 0):
        old = OriginalTests(edits, runs, own)
        old.judge()
        whole_gate.check_gate_by_its_log(edits, runs, old, own)
        whole_gate.check_gate_that_was_red(edits, runs, old, own)
    if record.problem:
        own.doubts.append(f"{record.problem} Without it, the change can't count as proven.")
    elif not change.changed_code:
        if own.tests:
            own.notes.append("A failing test now passes although no code changed, so it may be flaky.")
    elif not own.reasons:
        evidence = Evidence(edits, runs, own)
        evidence.drop_flaky_tests()
        evidence.gather()
        found.tests += own.tests
        if record.ran is None and runs.base.exit_code != 0:
            own.notes.append(
                f"The gate {runs.gate.name} failed before and passes now, but its output names no tests. "
                "If it runs some, have it write JUnit XML, and set its `report` in zqk.toml to that file."
            )


def _level(found: Observations, *, has_gates: bool, has_passed: bool, is_met: bool) -> Level | None:
    if not has_gates:
        return Level.UNTESTED
    if not has_passed:
        return None
    if found.reasons:
        return Level.SUSPECT
    return Level.PROVEN if found.tests and is_met and not found.doubts else Level.NOTHING_BROKE
