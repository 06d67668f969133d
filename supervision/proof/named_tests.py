"""The tests that a task names with `check(tests-pass, ID...)`."""

import re
from collections.abc import Iterable, Sequence

from supervision.engine.outcomes import FAILING, Case, Outcome, TestRecord
from supervision.engine.text import one_line


def cases_named(name: str, records: Iterable[TestRecord]) -> list[Case]:
    """By a test's id, its function's or its file's; or else by the end of one, as its runner spells it."""
    cases = [case for record in records for case in record.cases]
    exact = [case for case in cases if name in (case.id, case.function, case.suite)]
    if exact:
        return exact
    wanted = _spelled(name)
    return [
        case
        for case in cases
        if _spelled(case.id).endswith(wanted) or _spelled(case.function).endswith(wanted)
    ] or [case for case in cases if f"{wanted} " in _spelled(case.function)]


def unmet(names: Sequence[str], records: Sequence[TestRecord]) -> list[str]:
    """A sentence for each name whose tests did not all run and pass."""
    sentences = []
    for name in names:
        outcomes = {case.outcome for case in cases_named(name, records)}
        subject = f"The named test {one_line(name)}"
        if outcomes.intersection(FAILING):
            sentences.append(f"{subject} fails.")
        elif outcomes == {Outcome.SKIPPED}:
            sentences.append(f"{subject} was skipped.")
        elif not outcomes and any(record.ran and not record.listed for record in records):
            sentences.append(
                f"{subject} can't be seen to pass: the gate does not list its tests. "
                "Have it write JUnit XML, and set its `report` in zqk.toml to that file."
            )
        elif not outcomes:
            sentences.append(f"{subject} did not run in any gate.")
    return sentences


def _spelled(name: str) -> str:
    return " " + " ".join(re.sub(r"\.py\b|::| [>›] |[./]", " ", name).split())
