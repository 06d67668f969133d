"""What a failed attempt tried and what that led to, worked out from its diff and its gates."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from supervision.engine.anchors import Anchor
from supervision.engine.delta import Delta
from supervision.engine.exemplars import assigns_secret, may_be_shown
from supervision.engine.patches import FilePatch, PatchLine, parse_patch
from supervision.engine.text import counted, first_few, one_line

_MOST_FILES, _MOST_FUNCTIONS, _MOST_FAILURES = 4, 3, 2
_LONGEST_LINE = 500  # beyond this a line is data, and is compared as it is
_MOST_LINES = {"removed": 2, "added": 4}

_BOOKKEEPING = "openspec/"
_NOT_CODE = re.compile(r"\.(?:md|rst|lock|sum|snap)$|-lock\.(?:json|yaml)$|(?:^|/)CHANGE(?:LOG|S)[^/]*$")
_REMARK = re.compile(r"\s*(?:#(?![a-z\[!])|//|/\*|\*(?:/| |$)|<!--|\"\"\".+\"\"\"\s*$)")
_REMARKS_WITH_HASH = (".py", ".rb", ".sh", ".toml", ".yaml", ".yml")  # where `//` is code
_STRING_OR_CHARACTER = re.compile(r"""(["'`])(?:\\.|[^\\]){,200}?\1|\s(?:#|//) |\S""")
_IMPORT = re.compile(r"\s*(?:import|from|use|package|#include)\b")
_FUNCTION = re.compile(
    r"\s*(?:(?:pub(?:\(\w+\))?|export|default|async|const|unsafe) )*"
    r"(?:(?:def|fn|function\*?|func(?: \([^)]*\))?|class) (\w+)"
    r"|(?:const|let) (\w+) = (?:async )?(?:function\b|\([^()]*\)[^=]*=>|\w+ =>)"
    r"|(?!(?:if|else|for|while|switch|catch|return|new|match|try|go|defer)\b)"
    r"(?:[\w<>\[\],:*&]+ +)*\**(\w+)\([^;()]*\)[^;=()]*\{\s*$)"
)


@dataclass(frozen=True)
class Hypothesis:
    invalidated_approach: str
    failure_reason: str
    fingerprint: str  # equal for equal approaches


@dataclass(frozen=True)
class _Edit:
    path: str
    function: str
    line: PatchLine

    @cached_property
    def essence(self) -> str:
        """The line without what a formatter, or another author, would write differently."""
        remark = "#" if self.path.endswith(_REMARKS_WITH_HASH) else "//"
        pieces = (found[0].strip() for found in _STRING_OR_CHARACTER.finditer(self.line.text[:_LONGEST_LINE]))
        code = "".join(takewhile(lambda piece: piece != remark, pieces))
        return code.replace("'", '"') + self.line.text[_LONGEST_LINE:]


def form_hypothesis(
    patch_text: str,
    last_words: str,
    deltas: Mapping[str, Delta],
    *,
    restored: Sequence[str] = (),
) -> Hypothesis:
    """`deltas` holds each failed gate by name, `restored` the protected files that the attempt changed."""
    files = [file for file in parse_patch(patch_text) if not file.path.startswith(_BOOKKEEPING)]
    files = [file for file in files if not _NOT_CODE.search(file.path)] or files
    edits = [edit for file in files for edit in _edits(file)]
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


def _edits(file: FilePatch) -> Iterator[_Edit]:
    """The changed lines that do something, each with the function that the patch shows around it."""
    for hunk in file.hunks:
        around = [(0, _function_in(hunk.header.partition(" @@ ")[2]))]  # by indentation, the outermost first
        for line in hunk.lines:
            code = line.text.lstrip()
            if not code or _REMARK.match(code):
                continue
            depth = len(line.text) - len(code)
            if not code.startswith((")", "{", "}")):
                around = [outer for outer in around if outer[0] < depth]
            if function := _function_in(line.text):
                around.append((depth, function))
            if line.kind != "context":
                yield _Edit(file.path, around[-1][1] if around else "", line)


def _function_in(text: str) -> str:
    found = _FUNCTION.match(text) if len(text) < 300 else None
    return (found[1] or found[2] or found[3]) if found else ""


def _places(files: Sequence[FilePatch], edits: Sequence[_Edit]) -> str:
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


def _without_reformatting(edits: Sequence[_Edit]) -> Sequence[_Edit]:
    """Where every line came back as it went, the new order or indentation is itself the approach."""
    sides = {kind: {(e.path, e.essence) for e in edits if e.line.kind == kind} for kind in _MOST_LINES}
    unchanged = sides["added"] & sides["removed"]
    return [edit for edit in edits if (edit.path, edit.essence) not in unchanged] or edits


def _telling_lines(edits: Sequence[_Edit]) -> Iterator[str]:
    quotable = set(filter(may_be_shown, {edit.path for edit in edits}))
    candidates = [
        edit
        for edit in _without_reformatting(edits)
        if edit.path in quotable and re.search(r"\w", edit.line.text) and not assigns_secret(edit.line.text)
    ]
    rewritten = {(edit.path, edit.function) for edit in candidates if edit.line.kind == "removed"}

    def dullness(edit: _Edit) -> tuple[bool, ...]:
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


def _fingerprint(files: Sequence[FilePatch], edits: Sequence[_Edit]) -> str:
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
