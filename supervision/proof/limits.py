"""Cutting proof's findings down to what can be stored and read."""

from collections import Counter
from collections.abc import Iterable, Sequence

from supervision.engine.outcomes import Case
from supervision.engine.text import one_line, printable
from supervision.proof.result import Concern

MOST_TESTS = 100
MOST_OF_A_KIND = 10
_MAX_TEXT = 700


def test_ids(cases: Sequence[Case]) -> tuple[str, ...]:
    """A test with subtests fails with them, so it is left out where one of them is named."""
    with_subtests = {case.function for case in cases if case.row.startswith("/")}
    ids = dict.fromkeys(case.id for case in cases if case.row or case.function not in with_subtests)
    return tuple(ids)[:MOST_TESTS]


def sentences(found: Iterable[str]) -> tuple[str, ...]:
    unique = [one_line(sentence, _MAX_TEXT) for sentence in dict.fromkeys(found)]
    more = len(unique) - MOST_OF_A_KIND
    return (*unique[:MOST_OF_A_KIND], f"And {more:,} more like these.") if more > 0 else tuple(unique)


def concerns(found: Iterable[Concern]) -> tuple[Concern, ...]:
    """One for each place and kind, and no more than a few of a kind."""
    unique: dict[object, Concern] = {}
    for concern in found:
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
