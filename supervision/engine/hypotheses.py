"""What a failed attempt tried and what that led to, worked out from its diff and its gates."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from supervision.engine.anchors import Anchor
from supervision.engine.delta import Delta
from supervision.engine.edits import Edit, edits_in, is_test_file
from supervision.engine.exemplars import assigns_secret, may_be_shown
from supervision.engine.patches import FilePatch
from supervision.engine.text import counted, first_few, one_line

_MOST_FILES, _MOST_FUNCTIONS, _MOST_FAILURES = 4, 3, 2
_MOST_LINES = {"removed": 2, "added": 4}

_IMPORT = re.compile(r"\s*(?:import|from|use|package|#include)\b")


@dataclass(frozen=True)
class Hypothesis:
    invalidated_approach: str
    failure_reason: str
    fingerprint: str  # equal for equal approaches


def form_hypothesis(
    files: Sequence[FilePatch],
    last_words: str,
    deltas: Mapping[str, Delta],
    *,
    restored: Sequence[str] = (),
) -> Hypothesis:
    """`deltas` holds each failed gate by name, `restored` the protected files that the attempt changed."""
    if not restored:
        # The tests that came with the code are not what failed, and the next attempt should keep them.
        files = [file for file in files if not is_test_file(file.path)] or files
    edits = edits_in(files)
    approach = [_places(files, edits), *_telling_lines(edits)]
    if said := _final_paragraph(last_words):
        approach.append(f"Its last words: {said}")
    reasons = [_outcome(gate, delta) for gate, delta in deltas.items()]
    if restored:
        reasons.insert(0, f"It changed protected files: {first_few(restored, _MOST_FILES)}.")
    return Hypothesis("\n".join(approach), " ".join(reasons), _fingerprint(files, edits))


def written_hypothesis(invalidated_approach: str, failure_reason: str) -> Hypothesis:
    """One in a person's words, which are all that there is to know it by."""
    words = re.findall(r"\w+|\S", invalidated_approach.casefold())
    return Hypothesis(invalidated_approach, failure_reason, _digest(words))


def _places(files: Sequence[FilePatch], edits: Sequence[Edit]) -> str:
    if not files:
        return "Left the code as it was."
    places = []
    for file in files[:_MOST_FILES]:
        functions = [*dict.fromkeys(e.function for e in edits if e.path == file.path and e.function)]
        verb = "changed" if file.status == "modified" else file.status
        within = f" ({first_few(functions, _MOST_FUNCTIONS)})" if functions else ""
        places.append(f"{verb} {one_line(file.path)}{within}")
    if len(files) > _MOST_FILES:
        places.append(f"and {counted(len(files) - _MOST_FILES, 'more file')}")
    sentence = "; ".join(places)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _without_reformatting(edits: Sequence[Edit]) -> Sequence[Edit]:
    """Where every line came back as it went, the new order or indentation is itself the approach."""
    sides = {kind: {(e.path, e.essence) for e in edits if e.line.kind == kind} for kind in _MOST_LINES}
    unchanged = sides["added"] & sides["removed"]
    return [edit for edit in edits if (edit.path, edit.essence) not in unchanged] or edits


def _telling_lines(edits: Sequence[Edit]) -> Iterator[str]:
    quotable = set(filter(may_be_shown, {edit.path for edit in edits}))
    candidates = [
        edit
        for edit in _without_reformatting(edits)
        if edit.path in quotable and re.search(r"\w", edit.line.text) and not assigns_secret(edit.line.text)
    ]
    rewritten = {(edit.path, edit.function) for edit in candidates if edit.line.kind == "removed"}

    def dullness(edit: Edit) -> tuple[bool, ...]:
        is_only_new_code = (edit.path, edit.function) not in rewritten
        return bool(_IMPORT.match(edit.line.text)), "test" in edit.path.lower(), is_only_new_code

    for kind, sign in (("removed", "-"), ("added", "+")):
        ranked = sorted((edit for edit in candidates if edit.line.kind == kind), key=dullness)
        yield from (f"{sign} {one_line(edit.line.text, 120)}" for edit in ranked[: _MOST_LINES[kind]])


def _final_paragraph(last_words: str) -> str:
    """Agents sign off with a word or two, so a short last paragraph takes the ones before it along."""
    kept = ""
    for paragraph in reversed(last_words[-2000:].strip().split("\n\n")):
        kept = f"{paragraph} {kept}"
        if len(kept) > 60:
            break
    return one_line(kept)


def _outcome(gate: str, delta: Delta) -> str:
    groups = (("broke", delta.new), ("did not fix", delta.still_failing))
    effects = [
        f"{verb} {first_few([_described(anchor) for anchor in anchors[:_MOST_FAILURES]], _MOST_FAILURES)}"
        + (f" and {len(anchors) - _MOST_FAILURES:,} more" if len(anchors) > _MOST_FAILURES else "")
        for verb, anchors in groups
        if anchors
    ]
    failed = f"The gate {one_line(gate, 60)} failed"
    if not effects:
        return f"{failed}."
    fixed = [anchor.test for anchor in delta.fixed if anchor.test]
    # A test that a build error kept from running is not known to be fixed.
    helped = fixed and all(anchor.test for anchor in (*delta.new, *delta.still_failing))
    credit = f" It did fix {first_few(fixed, _MOST_FAILURES)}." if helped else ""
    return f"{failed}: this {', and '.join(effects)}.{credit}"


def _described(anchor: Anchor) -> str:
    """No line number: a hypothesis outlives the tree that it was formed on."""
    subject, message = one_line(anchor.test or anchor.file or "a check", 80), one_line(anchor.message, 100)
    return f"{subject} ({message})" if message else subject


def _fingerprint(files: Sequence[FilePatch], edits: Sequence[Edit]) -> str:
    """What was written and where. What it replaced depends on the attempt before, so that counts only
    where nothing was written."""
    written: dict[tuple[str, str, str], list[str]] = {}
    for edit in _without_reformatting(edits):
        written.setdefault((edit.path, edit.function, edit.line.kind), []).append(edit.essence)
    parts = [
        f"{path} {function} {kind} {''.join(lines)}"
        for (path, function, kind), lines in written.items()
        if kind == "added" or (path, function, "added") not in written
    ]
    return _digest(sorted(parts or (f"{file.path} {file.status}" for file in files)))


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:32]
