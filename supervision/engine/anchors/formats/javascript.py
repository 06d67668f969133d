"""JavaScript's stack traces, Node's crashes, and the linters that list problems under each file's name."""

import re
from collections.abc import Iterator

from supervision.engine.anchors.failure import Location, ReportedFailure
from supervision.engine.anchors.scanning import (
    NUMBER,
    before,
    capture,
    matches,
    opening,
    place_of,
    places,
    search,
    sections,
)

LINT_CUE = r"\d+:\d+ +(?:error|✖) "
_SCRIPT = r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|coffee)"
_POSITION = rf"(?:\?[^\s:]*)?:(?P<line>{NUMBER})(?::\d+)?"
_FRAME = (
    rf"^[ \t]*+(?:(?:at:?|❯|›) (?:async )?)?(?:[^\s(][^(\n]{{0,200}}\((?=.*\)(?: \{{|,)?$)|(?<=❯ )\S+ |)"
    rf"(?P<file>[^\s(](?:(?<=/)[^\n:]*?|(?:\(\w+\)|[^\s(])*?){_SCRIPT}){_POSITION}\)?(?: \{{|,)?$"
)
# Where a file can't be parsed, the stack is the parser's or the importer's and the place is in the words.
_UNPARSED = (
    rf"^[ \t]*+\w*Error: (?P<file>[^\n:]+{_SCRIPT}): .*\((?P<line>{NUMBER}):\d+\)",
    rf"^[ \t]*+(?:\w*Error: )?(?P<file>[^\s:][^\n:]*{_SCRIPT}):(?P<line>{NUMBER}):\d+(?:: ERROR:| - error)",
    rf"^[ \t]*+(?P<file>\S+{_SCRIPT})\((?P<line>{NUMBER}),\d+\): error",
    rf"(?:╭─+|,-)\[ ?(?P<file>\S+{_SCRIPT}):(?P<line>{NUMBER})",
    rf"^[ \t]*+File: (?P<file>\S+{_SCRIPT}):(?P<line>{NUMBER})",
    rf"^[ \t]*+(?:Exception during run: )?(?P<file>\S+{_SCRIPT}):(?P<line>{NUMBER})\n"
    r"(?:.*\n){1,4} *SyntaxError",
)
_IMPORTER = rf"(?:imported from |Require stack:\n\s*- )(?P<file>\S+{_SCRIPT})"
_EXCERPT = r"^[ \t]*>? *\d* ?[|│](?: .*)?\n"
_THROWN = r"^[ \t]*(?:Uncaught |Exception during run: )?((?:[\w \[]{0,40}Error|error)\b.*(?:\n.*){0,12})"
_THROWN_VALUE = rf"^(?P<file>\S+{_SCRIPT}):(?P<line>{NUMBER})\n.*\n *\^\n(?P<message>.+)"
_STACK = r"^[ \t]*(?:at|❯|›) \S"


def explain(details: str) -> tuple[str, list[Location]]:
    unparsed = [place for pattern in _UNPARSED for place in places(pattern, details)]
    stack = [frame for frame in matches(_FRAME, details) if re.search(r":\d+:\d+\W*$", frame[0])]
    frames = [*unparsed, *map(place_of, stack), *places(_FRAME, details), *places(_IMPORTER, details)]
    words = re.sub(f"(?m){_EXCERPT}", "", before(_STACK, details) or details)
    is_preamble = unparsed or "Jest encountered" in words or search(r"^[ \t]*+\^+$", words)
    return opening((is_preamble and capture(_THROWN, words)) or words), frames


def read_crashes(text: str) -> Iterator[ReportedFailure]:
    """An uncaught error. Node shows the line that threw above it, and its properties below."""
    for thrown in matches(_THROWN_VALUE, text) if "--trace-uncaught" in text else ():
        yield ReportedFailure(thrown.span(), thrown["message"], [place_of(thrown)])
    if "Error" not in text and "error: " not in text:
        return
    head = (
        r"^(?:.*:\d+\n.*\n.*\n\n?)?[ \t]*(?:Uncaught |Exception during run: )?"
        r"(?:\w*(?:Error|Exception)|error|\w+(?= \[\w*Error\]))(?: \[\w+\])?(?::|$)"
    )
    for section in sections(head, text, end=r"^Node\.js v"):
        details = section.head[0] + section.body[:8000]
        details = details[: stack.end()] if (stack := search(r"^ +at .*\n(?:[ }].*\n)*", details)) else ""
        message, frames = explain(details)
        if frames:
            code = capture(r"^[ \t]*+code: '(\w+)'", details)
            yield ReportedFailure(section.span, message, frames, code or None)


def read_lint_errors(text: str) -> Iterator[ReportedFailure]:
    return _problems(text, "error|Error:|✖")


def read_lint_warnings(text: str) -> Iterator[ReportedFailure]:
    return _problems(text, "warning|Warning:|⚠")


def _problems(text: str, severity: str) -> Iterator[ReportedFailure]:
    """ESLint's default layout, which stylelint, yamllint, xo and `next lint` share."""
    for listing in matches(r"^ *(?P<file>\S.*\.\w+)(?::\d+:\d+)?\n(?P<rows>(?: *\d+:\d+  .*\n)+)", text):
        for row in matches(rf"^ *(?P<line>{NUMBER}):\d+ +(?:{severity}) +(?P<said>.*)", listing["rows"]):
            message, _, rule = row["said"].rstrip().rpartition("  ")
            place = Location(listing["file"], int(row["line"]))
            yield ReportedFailure(
                listing.span(), message or rule, [place], rule.strip("()") if message else None
            )
