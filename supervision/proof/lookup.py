"""Looking up how a test ended in another run, whose report may name it differently or not at all."""

import re
from dataclasses import replace

from supervision.engine.outcomes import Case, Outcome, TestRecord, bare_name
from supervision.proof.result import Measurement

MISSING_NAME = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|ReferenceError|NoMethodError"
    r"|has no attribute|not have the attribute"
    r"|unexpected keyword argument|positional arguments?|is not a (?:function|constructor)|is not defined"
    r"|Cannot find (?:module|package)|does not provide an export|uninitialized constant|undefined method"
    r"|Call to undefined|Cannot read properties of undefined"
)


def result_in(run: Measurement, case: Case, *, known_from: TestRecord) -> Case | None:
    """How a test of the record `known_from` ended in another run. None where that run doesn't say."""
    record = run.record
    if found := record.by_id.get(case.id):
        return found
    if record.listed and known_from.listed:
        # The rows of some tests get other ids in every run.
        rows = record.by_function.get(case.function, [])
        unmatched = [row for row in rows if row.id not in known_from.by_id]
        if unmatched and len(rows) >= len(known_from.by_function.get(case.function, [])):
            return next((row for row in unmatched if row.outcome != Outcome.PASSED), unmatched[0])
        return record.breakage(case.suite)
    alike = [other for other in record.cases if other.name and bare_name(other.name) == bare_name(case.name)]
    if alike:
        return next((other for other in alike if other.outcome != Outcome.PASSED), alike[0])
    if not record.listed and record.ran and record.ran >= (known_from.ran or 0):
        # The log names only failures. It must account for the exit status, and for as many tests.
        return replace(case, outcome=Outcome.PASSED) if run.exit_code == 0 or record.cases else None
    if not record.ran and run.exit_code not in (0, None):
        return Case("", "", Outcome.BROKEN, message=run.anchors[0].message if run.anchors else "")
    return None


def outcome_in(run: Measurement, case: Case, *, known_from: TestRecord) -> str | None:
    found = result_in(run, case, known_from=known_from)
    return found.outcome if found else None
