"""For tools that no format knows: a place close to words of failure, or else the most telling line."""

import re
from collections.abc import Iterator

from supervision.engine.anchors.failure import Location, ReportedFailure
from supervision.engine.anchors.scanning import NUMBER, PATH, matches, opening, places

_TROUBLE = (
    r"(?i:\b(?:error|fail(?:ed|ure|s)?|fatal|panic|exception|assert\w*|expected|cannot|can't|not ok|not found"
    r"|undefined|unexpected|invalid|denied|missing|died|no such|no module|unbound|fault|aborted)\b)"
    r"|[a-z](?:Error|Exception)\b|[✗✖✘×]"
)
_HARMLESS = (
    r"(?i)\bwarn(?:ings?)?\b|\wWarning\b|: [CRW]\d{4}: |deprecat|\b(?:note|info|debug)\b"
    r"|\b(?:0|no) (?:errors?|fail)|^\s*[✓✔]|^ok |^\d+ errors?$"
)
# A wrapper only repeats that something inside it failed.
_WRAPPER = (
    r"\s*(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving|Target)"
    r"|npm (?:error|ERR!) *(?:$|code|path|command|A comp|Life)"
    r"|ELIFECYCLE|error Command failed|ninja: build stopped|collect2:|error: Recipe|task: Failed|exit status)"
)
_NAMED = rf"(?<![^\s(\[<'\"`=@])(?:file://)?(?P<file>{PATH}|\S*(?:Makefile|Dockerfile))"
_PLACES = (
    rf"{_NAMED}(?<!\.com)(?<!\.org)(?<!\.net)(?<!\.io)(?::\[?|\((?=\d+(?:,\d+\)|\) ?:)))(?P<line>{NUMBER})\b",
    rf"{_NAMED}['\"`]?[,:]? \(?(?:on |at )?line:? (?P<line>{NUMBER})",
    rf"\b[Ll]ine (?P<line>{NUMBER})(?:, col\w* \d+,?)? (?:of|in) (?:file )?['\"`]?(?P<file>{PATH})",
    rf"^(?P<file>[\w./-]+\.sh): (?P<line>{NUMBER}): ",
)
_LINES_AFTER = 8
_LINES_BEFORE = 2
_LAST_WORDS = 20_000
_MOST_TROUBLED_LINES = 2000


def places_in(text: str) -> list[Location]:
    """Places written in any of the common ways, line by line."""
    lines = [line for line in text.split("\n") if re.search(r"\d", line) and not re.match(_WRAPPER, line)]
    return [place for line in lines for pattern in _PLACES for place in places(pattern, line)]


def read(text: str) -> Iterator[ReportedFailure]:
    lines = [line for line in matches(r"^.*\S.*", text) if not re.search(_HARMLESS, line[0])]
    troubled = [index for index, line in enumerate(lines) if _tells_of_trouble(line[0])]
    claimed = 0
    for index in troubled[:_MOST_TROUBLED_LINES]:
        if index < claimed:
            continue
        after = [line[0] for line in lines[index : index + _LINES_AFTER]]
        earlier = [line[0] for line in lines[max(claimed, index - _LINES_BEFORE) : index]]
        if found := places_in("\n".join([*after, *earlier[::-1]])):
            claimed = index + (1 if places_in(after[0]) else _LINES_AFTER)
            message = after[0] if claimed == index + 1 else opening("\n".join(after[:3]))
            yield ReportedFailure(lines[index].span(), message, found)


def last_words(text: str, exit_code: int) -> ReportedFailure:
    lines = [line for line in text[-_LAST_WORDS:].split("\n") if line.strip()]
    own = [line for line in lines if not re.match(_WRAPPER, line)] or lines
    telling = [line for line in own if _tells_of_trouble(line) and not re.search(_HARMLESS, line)]
    message = telling[0] if telling else own[-1] if own else f"exit status {exit_code}, with no output"
    return ReportedFailure((len(text), len(text)), message)


def has_error(text: str) -> bool:
    """Whether a line tells of something worse than a warning. Indented lines quote the source."""
    lines = (line[0] for line in matches(r"^\S.*", text))
    return any(
        _tells_of_trouble(line) and not re.search(_HARMLESS, line) and " | " not in line for line in lines
    )


def _tells_of_trouble(line: str) -> bool:
    return bool(re.search(_TROUBLE, line)) and not re.match(_WRAPPER, line)
