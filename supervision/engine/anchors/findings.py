"""From a gate's output to its anchors."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from supervision.engine.anchors.anchor import Anchor, Findings
from supervision.engine.anchors.cleaning import clean
from supervision.engine.anchors.excerpt import excerpt
from supervision.engine.anchors.failure import Location, Rank, ReportedFailure, Rerun
from supervision.engine.anchors.formats import FORMATS
from supervision.engine.anchors.formats.general import last_words
from supervision.engine.anchors.json_events import without_json
from supervision.engine.anchors.narrowing import narrow
from supervision.engine.anchors.ownership import Files, own_place
from supervision.engine.anchors.tallies import left_unchecked, tally
from supervision.engine.anchors.workspaces import from_workspace_root
from supervision.engine.text import one_line

MAX_ANCHORS = 200
_MAX_FAILURES = 1000  # from one format; some say everything twice
_MAX_MESSAGE = 400
_BLANK_RUN = r"\n(?:[^\S\n]*+\n){4,}+"  # patterns that skip white space would take quadratic time over it


@dataclass(frozen=True)
class _Found:
    failure: ReportedFailure
    anchor: Anchor


def find(
    output: Iterable[str],
    *,
    command: str,
    exit_code: int,
    files: Files | None = None,
    excused: Sequence[Anchor] = (),
) -> Findings:
    """Read output that arrives in pieces. A gate that passed has no anchors, whatever it printed.

    The narrowed command leaves out the failures that are `excused`.
    """
    log = excerpt(clean(output), list(dict.fromkeys(format.cue for format in FORMATS if format.cue)))
    text = re.sub(_BLANK_RUN, "\n" * 4, without_json(log.text))
    counts = tally(text)
    if exit_code == 0:
        return Findings(tests_ran=counts.ran)

    tests = _read(Rank.TEST, text)
    reported = _anchored([*tests, *_outside(tests, _read(Rank.DIAGNOSTIC, text))], files)
    is_explained = any(found.anchor.file or found.anchor.test for found in reported)
    unreported = [] if is_explained else _unreported(text, files)
    everything = [*unreported, *reported] or _anchored([last_words(text, exit_code)], None)
    complete = (
        bool(reported)
        and not (unreported or log.lost_failures or any(found.failure.halts for found in reported))
        and counts.failed <= len(tests) < _MAX_FAILURES
        and len(reported) <= MAX_ANCHORS
        and not left_unchecked(text, command=command, exit_code=exit_code, ran=counts.ran)
    )
    anchors = _numbered([found.anchor for found in everything])
    known = {anchor.identity for anchor in excused}
    reruns = [
        _from_root(found.failure.rerun, files)
        for found, anchor in zip(reported, anchors[len(unreported) :], strict=False)
        if found.failure.rerun and anchor.identity not in known
    ]
    return Findings(
        anchors=anchors[:MAX_ANCHORS],
        complete=complete,
        narrow=narrow(reruns, command=command, log=text),
        tests_ran=counts.ran,
    )


def _from_root(rerun: Rerun, files: Files | None) -> Rerun:
    """The command must also work in another checkout."""
    located = files and rerun.target.startswith("/") and files.locate(Location(rerun.target))
    return replace(rerun, target=located) if located else rerun


def _read(rank: Rank, text: str) -> list[ReportedFailure]:
    readers = [format.read for format in FORMATS if format.rank is rank]
    failures = [failure for read in readers for failure in islice(read(text), _MAX_FAILURES)]
    return sorted(from_workspace_root(failures, text), key=lambda failure: failure.span[0])


def _outside(tests: Sequence[ReportedFailure], others: Sequence[ReportedFailure]) -> list[ReportedFailure]:
    """What a failing test printed belongs to that test, however much it looks like a compiler."""
    starts = [test.span[0] for test in tests]
    reach = [0, *accumulate((test.span[1] for test in tests), max)]
    return [other for other in others if other.span[0] >= reach[bisect_right(starts, other.span[0])]]


def _unreported(text: str, files: Files | None) -> list[_Found]:
    """The one best lead where no runner or compiler names a place: the last crash, else a guess."""
    crashes = _anchored(_read(Rank.CRASH, text)[::-1], files)
    if located := [found for found in crashes if found.anchor.file]:
        return located[:1]
    readers = [format.read for format in FORMATS if format.rank is Rank.GUESS]
    for read in readers:
        guesses = _anchored(from_workspace_root(list(islice(read(text), _MAX_FAILURES)), text), files)
        if located := [found for found in guesses if found.anchor.file]:
            return located
    return crashes[:1]


def _anchored(failures: Iterable[ReportedFailure], files: Files | None) -> list[_Found]:
    """Each failure once, and those with a place first."""
    unique: dict[Anchor, _Found] = {}
    for failure in failures:
        place = own_place(failure.places, files)
        anchor = Anchor(
            file=one_line(place.file, 1000) if place else None,
            line=place.line if place else None,
            code=one_line(failure.code) if failure.code else None,
            test=one_line(failure.test, _MAX_MESSAGE) if failure.test else None,
            message=one_line(failure.message, _MAX_MESSAGE) or "failed",
            suite=one_line(failure.suite, _MAX_MESSAGE),
        )
        unique.setdefault(anchor, _Found(failure, anchor))
    return sorted(unique.values(), key=lambda found: found.anchor.file is None)


def _numbered(anchors: Sequence[Anchor]) -> tuple[Anchor, ...]:
    seen: Counter[str] = Counter()
    numbered = []
    for anchor in anchors:
        seen[identity := anchor.identity] += 1
        numbered.append(replace(anchor, occurrence=seen[identity]))
    return tuple(numbered)
