"""Putting the questions to each gate, and drawing the level from the answers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from supervision.engine.outcomes import Case, TestRecord
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import one_line, printable
from supervision.proof import file_concerns, named_tests, whole_gate
from supervision.proof.change import Change
from supervision.proof.edits import Edits
from supervision.proof.evidence import Evidence
from supervision.proof.fitting import special_cases
from supervision.proof.old_measure import OldMeasure
from supervision.proof.result import Concern, Level, Measurement, Proof, RunGate
from supervision.proof.trials import Trials, Verdicts
from supervision.workspace.git.command import Git

MOST_TESTS = 100
MOST_OF_A_KIND = 10
_MAX_TEXT = 700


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
    edits = Edits(change)
    found = Verdicts()
    has_passed = all(on_tip[gate.name].passed for gate in settings.gates)
    if has_passed:
        for gate in settings.gates:
            arrivals = _arrivals(on_base, on_tip, but=gate.name)
            _question(edits, Trials(gate, on_base[gate.name], on_tip[gate.name], run_gate, arrivals), found)
    if found.tests:
        found.concerns += file_concerns.about_data(change)
    found.concerns += special_cases(edits, found.tests)
    flagged = {(concern.file, concern.line) for concern in found.concerns}
    if not found.reasons:
        found.concerns += [
            one for one in file_concerns.about_assertions(edits) if (one.file, one.line) not in flagged
        ]
    found.concerns += file_concerns.about_files(change)

    unmet = named_tests.unmet(
        named, [*(run.record for run in on_tip.values()), TestRecord(tuple(found.tests))]
    )
    level = _level(found, has_gates=bool(settings.gates), has_passed=has_passed, is_met=not unmet)
    changes_source = any(path in change.parsed for path in change.changed_code)
    return Proof(
        level=level,
        tests=_ids(found.tests) if level == Level.PROVEN else (),
        concerns=_few_concerns(found.concerns),
        reasons=_few(found.reasons),
        notes=_few(found.notes),
        unmet=tuple(unmet),
        changes_source=changes_source,
        wants_a_test=settings.proof.require and changes_source and level == Level.NOTHING_BROKE,
    )


def _arrivals(
    on_base: Mapping[str, Measurement], on_tip: Mapping[str, Measurement], *, but: str
) -> tuple[Case, ...]:
    return tuple(
        case
        for name, run in on_tip.items()
        if name != but and name in on_base
        for case in run.record.cases
        if case.function not in on_base[name].record.by_function
    )


def _question(edits: Edits, trials: Trials, found: Verdicts) -> None:
    change, record = edits.change, trials.tip.record
    own = Verdicts(reasons=found.reasons, concerns=found.concerns, notes=found.notes)
    if change.paths:
        whole_gate.hidden_failures(trials, own)
        if whole_gate.has_stopped_testing(trials, own):
            return
    whole_gate.judge_a_silent_gate(edits, trials, own)
    if change.paths and (record.ran or trials.base.exit_code != 0):
        old = OldMeasure(edits, trials, own)
        old.judge()
        whole_gate.judge_by_the_log(edits, trials, old, own)
        whole_gate.judge_a_red_gate(edits, trials, old, own)
    if record.problem:
        own.notes.append(f"{record.problem} So no test of the gate {trials.gate.name} can show the change.")
    elif not change.changed_code:
        if own.tests:
            own.notes.append("A test went from red to green though no code changed, so it may be flaky.")
    elif not own.reasons:
        Evidence(edits, trials, own).gather()
        found.tests += own.tests
        if record.ran is None and trials.base.exit_code != 0:
            own.notes.append(
                f"The gate {trials.gate.name} went from red to green, but its output names no tests. "
                "If it runs some, have it write JUnit XML and name the file with `report`."
            )


def _level(found: Verdicts, *, has_gates: bool, has_passed: bool, is_met: bool) -> Level | None:
    if not has_gates:
        return Level.UNTESTED
    if not has_passed:
        return None
    if found.reasons:
        return Level.SUSPECT
    return Level.PROVEN if found.tests and is_met else Level.NOTHING_BROKE


def _ids(cases: Sequence[Case]) -> tuple[str, ...]:
    """A test with subtests fails with them, so it is left out where one of them is named."""
    with_subtests = {case.function for case in cases if case.row.startswith("/")}
    ids = dict.fromkeys(case.id for case in cases if case.row or case.function not in with_subtests)
    return tuple(ids)[:MOST_TESTS]


def _few(sentences: Iterable[str]) -> tuple[str, ...]:
    unique = [one_line(sentence, _MAX_TEXT) for sentence in dict.fromkeys(sentences)]
    more = len(unique) - MOST_OF_A_KIND
    return (*unique[:MOST_OF_A_KIND], f"And {more:,} more like these.") if more > 0 else tuple(unique)


def _few_concerns(concerns: Iterable[Concern]) -> tuple[Concern, ...]:
    """One for each place and kind, and no more than a few of a kind."""
    unique: dict[object, Concern] = {}
    for concern in concerns:
        subject = concern.line or concern.text.partition(". ")[0]
        unique.setdefault((concern.kind, concern.file, subject), concern)
    counts: Counter[str] = Counter()
    kept = []
    for concern in unique.values():
        counts[concern.kind] += 1
        if counts[concern.kind] <= MOST_OF_A_KIND:
            file = concern.file and printable(concern.file)
            kept.append(Concern(concern.kind, one_line(concern.text, _MAX_TEXT), file, concern.line))
    for kind, count in counts.items():
        if count > MOST_OF_A_KIND:
            kept.append(Concern(kind, f"And {count - MOST_OF_A_KIND:,} more of this kind."))
    return tuple(kept)
