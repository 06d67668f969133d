"""Taking off what terminals and CI systems put around a tool's output."""

import re
from collections.abc import Iterable, Iterator

from supervision.engine.anchors.workspaces import by_package
from supervision.engine.text import without_escapes

LONGEST_LINE = 2000
_KEPT_END = 500  # a linker says what is wrong at the end of a very long line
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_STAMP = rf"(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{{2}} [ \d]\d )?{_CLOCK}(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_TIME_PREFIX = rf"(?:[^\t\n]+\t[^\t\n]+\t\ufeff?)?(?:\[{_STAMP}\]:?|{_STAMP}(?: \d\d[OE]\+?| \|)?)"
_SECONDS = r"\d+\.\d+"
_DOCKER_PREFIX = rf"#\d+ {_SECONDS}"
_DOCKER_SUMMARY = rf"(?m)^ ?> \[[^\]\n]*\] RUN .*\n(?:{_SECONDS}\b.*\n)+"
_OUTER_PREFIXES = (
    r"\[ *\d+\.\d+s?\]|\d{10}\.\d+",  # seconds
    r"[a-zA-Z][\w.-]* +\|",  # docker compose
    _DOCKER_PREFIX,
)
_LABEL_PREFIXES = (
    r"[\w@/-]+:[a-z][\w:-]*:",  # turbo
    r"[\w@./-]+ (?:test|lint|build|check|typecheck)[\w:-]*:",  # pnpm --recursive
    r"\[(?:\d+|[a-z][\w:-]*)\](?<!error\])(?<!warn\])",  # concurrently, sbt
)
_SAMPLE_LINES = 200


def clean(pieces: Iterable[str]) -> Iterator[str]:
    """Runs of whole, plain lines, from text that arrives cut anywhere."""
    unfinished = ""
    for piece in pieces:
        text = unfinished + piece
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1) if "\n" not in text else -1) + 1
        unfinished = _cut(text[end:])
        if end:
            yield _plain(text[:end])
    if unfinished:
        yield _plain(unfinished + "\n")


def _plain(text: str) -> str:
    text = without_escapes(text)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")
    if max(map(len, lines)) > LONGEST_LINE:
        lines = list(map(_cut, lines))
    text = "\n".join(map(str.rstrip, lines))
    step = len(text) // _SAMPLE_LINES
    for prefix in (_TIME_PREFIX, *_OUTER_PREFIXES):
        text = _without_prefix(prefix, text, step=step)
    text = by_package(_without_docker_prefixes(text))
    for prefix in (*_LABEL_PREFIXES, _TIME_PREFIX):
        text = _without_prefix(prefix, text, step=step)
    return text


def _without_docker_prefixes(text: str) -> str:
    """A failed step's lines may be few among the build's own, and its summary has only the seconds."""
    if "] RUN " not in text:
        return text
    text = re.sub(rf"(?m)^{_DOCKER_PREFIX}(?: |$)", "", text)
    return re.sub(_DOCKER_SUMMARY, lambda block: re.sub(rf"(?m)^{_SECONDS}(?: |$)", "", block[0]), text)


def _cut(line: str) -> str:
    if len(line) <= LONGEST_LINE:
        return line
    return line[: LONGEST_LINE - _KEPT_END] + line[-_KEPT_END:]


def _without_prefix(prefix: str, text: str, *, step: int) -> str:
    """A prefix counts only where most lines have it; on a few, it is the program's own logging."""
    starts = {text.rfind("\n", 0, offset) + 1 for offset in range(0, len(text), step or 1)}
    pattern = re.compile(rf"(?:{prefix})(?: |(?=\n))")
    if sum(1 for start in starts if pattern.match(text, start)) * 2 <= len(starts):
        return text
    return re.sub(rf"\n{pattern.pattern}", "\n", "\n" + text)[1:]
