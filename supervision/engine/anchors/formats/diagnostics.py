"""Compilers and linters that put a place and a message on one line, or on two."""

import re
from collections.abc import Iterator, Sequence

from supervision.engine.anchors.failure import Location, ReportedFailure
from supervision.engine.anchors.formats.general import has_error
from supervision.engine.anchors.scanning import NUMBER, PATH, SPACED_PATH, capture, matches, place_of, places

_FILE = rf"(?P<file>{SPACED_PATH})"
_WORD = rf"(?P<file>{PATH})"
_LINE = rf"(?P<line>{NUMBER})"
_MESSAGE = r"(?P<message>.+)"
_ARROW = rf"\n(?:.+\n){{0,3}}? *(?:-->|┌─|╭─+\[|,-\[) ?{_FILE}:{_LINE}"

CUE = (
    r"[^\s:(]++(?::\d++(?::\d++)?+:? (?:- )?(?:(?:fatal )?error|[A-Z]+\d|undefined)|\(\d[\d,]*\): error)"
    r"|[^\s:]++(?<=\.go):\d+:\d+: |error[:\[].*\n *-->|\[ERROR\] /|e: |--> (?<!warning)(?=\S+\.py)"
)
_ERRORS = (
    # GHC, whose message is under its place
    rf"(?P<file>[^\s:]+\.l?hs):\(?{_LINE}[\d:,()-]*: error:(?: \[(?P<code>GHC-\d+)\])?(?: \[-W.*\])?"
    r"(?P<message>.*(?:\n {4}.*){0,4})",
    # next build, which puts the place on a line of its own
    rf"{_FILE}:{_LINE}:\d+\n(?P<message>(?:Type error|Syntax error|Module not found): .+)",
    # gcc, clang, javac, mypy, swift, pyright, tsc --pretty
    rf" *{_FILE}(?<!_test\.go)(?<!\.hs)(?<!\.lhs):{_LINE}(?::\d+)?(?::| -) "
    r"(?:(?:fatal|runtime|syntax) )?[eE]rror"
    r"(?: (?P<code>TS\d+))?: ?"
    r"(?P<message>.*(?:\n(?:  (?:symbol|location):|[^\s:][^:\n]*  \[[a-z-]+\]$).*)?)",
    # tsc, msbuild
    rf" *{_FILE}\({_LINE}(?:,\d+)*\) ?: (?:fatal )?error (?P<code>\w+): (?P<message>.*(?:\n  +\S.*){{0,3}})",
    # rustc, ty, deno lint
    rf"error(?:\[(?P<code>[\w:-]+)\])?: {_MESSAGE}{_ARROW}",
    # ruff, oxlint
    rf"(?P<code>[A-Z]+\d+|(?!warning|note|help|info|error)[a-z]+(?:-[a-z]+)*(?=:)):? (?:\[\*\] )?{_MESSAGE}\n"
    rf" *--> {_FILE}:{_LINE}",
    rf" +[×x] (?:(?P<code>[\w-]+\([\w/-]+\)): )?{_MESSAGE}{_ARROW}",
    # ruff, flake8, pylint's errors, rubocop, ty
    rf"{_FILE}:{_LINE}:\d+: (?P<code>(?![CRWI]\d{{4}})[A-Z]+\d+|[a-z]+-[a-z-]+(?=:)):? "
    rf"(?:\[\*\] )?{_MESSAGE}",
    rf"{_FILE}:{_LINE}:\d+: [CWEFR]: (?:\[Correctable\] )?(?P<code>\w+/\w+): {_MESSAGE}",
    rf"{_FILE}:{_LINE}:\d+: error\[(?P<code>[\w-]+)\]:? {_MESSAGE}",
    rf"{_WORD}:\n +{_LINE}:\d+ +(?P<code>[A-Z]+\d+) (?:\[\*\] )?{_MESSAGE}",
    # go build and vet, staticcheck, golangci-lint
    rf"(?:vet: )?(?P<file>[^\s:]+\.go):{_LINE}:\d+: (?P<message>.+(?:\n\t(?:have|want).*)*)",
    # maven, checkstyle, kotlinc, sbt
    rf"\[(?:ERROR|error)\] {_FILE}:\[?{_LINE}(?:[,:]\d+)?[\]:] {_MESSAGE}",
    rf"e: (?:file://)?{_FILE}:(?: \()?{_LINE}[:,] ?\d+\)?:? {_MESSAGE}",
    # eslint's compact and unix layouts, GitHub's annotations, shellcheck, bandit, phpstan, terraform
    rf"{_FILE}: line {_LINE}, col \d+, Error - (?P<message>.+?)(?: \((?P<code>[\w@/-]+)\))?$",
    rf"{_FILE}:{_LINE}:\d+: {_MESSAGE} \[Error(?:/(?P<code>[\w@/-]+))?\]$",
    rf"::error (?:[^\n:]*,)?file={_FILE},(?:[^\n:]*,)?line={_LINE}[^\n:]*::{_MESSAGE}",
    rf"In (?P<file>\S+) line {_LINE}:\n(?:.+\n){{1,5}}?.*\^ ?(?:-- )?(?P<code>SC\d+) \(error\): {_MESSAGE}",
    rf">> Issue: \[(?P<code>\w+):\w+\] {_MESSAGE}\n(?:.+\n){{1,3}} +Location: {_FILE}:{_LINE}",
    rf" +Line +{_FILE} *\n[ -]+\n +:?{_LINE} +{_MESSAGE}",
    rf"(?:│ )?Error: {_MESSAGE}\n[│ ]*\n[│ ]+on {_FILE} line {_LINE}",
    # linkers, make, cmake
    rf"(?:\S*ld: )?{_WORD}:(?:{_LINE}:)?(?:\(\S+\):)? (?P<message>(?:undefined reference|multiple defin).*)",
    rf"(?P<file>[^\s:]+):{_LINE}: \*\*\* {_MESSAGE}",
    rf"CMake Error at {_FILE}:{_LINE}.*\n(?P<message>(?:.+\n?){{1,3}})",
    # biome, prettier, esbuild, black, deno, bun
    rf"{_WORD}(?::{_LINE}:\d+)? (?P<code>[a-z][\w/]+) [ A-Z]*━+\n\n +[×✖] {_MESSAGE}",
    rf"\[error\] {_FILE}: (?P<message>.*\({_LINE}:\d+\))",
    rf"(?:✘|X) \[ERROR\] {_MESSAGE}\n\n +{_FILE}:{_LINE}:",
    rf"error: cannot (?:format|parse):? {_FILE}:(?: [^:\n]*: ?)?{_LINE}:\d+:?\s*(?P<message>.*)",
    rf"(?:error: )?(?P<code>TS\d+) \[ERROR\]: {_MESSAGE}\n(?:.+\n){{0,8}}? +at (?:file://)?{_FILE}:{_LINE}",
)
_WARNINGS = (
    rf" *{_FILE}:{_LINE}(?::\d+)?:? (?:- )?\[?warning\]?:? {_MESSAGE}",
    rf"warning(?:\[(?P<code>[\w:-]+)\])?: {_MESSAGE}{_ARROW}",
)
_COMPLAINTS = (
    rf" *{_WORD}:{_LINE}(?::\d+)?:? (?!(?:- )?\[?(?:warning|note)|\w+Warning)(?:(?P<code>[CRW]\d{{4}}): )?"
    + _MESSAGE,
    rf"(?:--- |Diff in |diff \S+ ){_FILE}(?:\.orig|:before)?\b.*\n(?:(?:\+\+\+|---) .*\n){{0,2}}@@ -{_LINE}",
    rf"In (?P<file>\S+) line {_LINE}:\n.*\n.*(?P<code>SC\d+)[ (a-z)]*: {_MESSAGE}",
    rf"(?P<message>.+) at (?P<file>\S+) line {_LINE}\.$",  # Perl's die
    rf"(?P<message>.*not found|.*No such file.*)\ng?make\S* \*\*\* \[(?P<file>\S+):{_LINE}: .* Error 127",
    rf"Diff in {_FILE}(?::| at line ){_LINE}:",
    rf"(?P<message>[Ww]ould reformat):? {_FILE}$",
    rf"\[warn\] {_WORD}$",
    rf"ERROR: {_FILE} (?P<message>Imports are .*)",
    rf"{_WORD}$(?<=\.go)",  # gofmt -l
)
_TRAILING_CODE = r" \[(?:-Werror[=,](?:-W)?)?([a-zA-Z][\w=+-]+)\]$| \((report\w+|[a-z]+|[A-Z]+\d+)\)$"
_RUST_LINT = r"#\[(?:deny|forbid)\(([\w:]+)\)\]|`-D ([\w:-]+)` implied"
_COMPILED = r"\.(?:go|rs|c|h|cc|cpp|cxx|hpp|java|kt|scala|cs|swift|hs|m|txt|cmake)$|[Mm]akefile$"
_INSTANTIATION = (
    rf"^(?:In file included from | +from )?{_WORD}:{_LINE}(?::\d+)?[:,](?: +(?:required|note: in) .*)?$"
)
_NEARBY = 6000


def read_errors(text: str) -> Iterator[ReportedFailure]:
    return _read(_ERRORS, text)


def read_complaints(text: str) -> Iterator[ReportedFailure]:
    """Unformatted files, and findings of no stated severity."""
    return _read(_COMPLAINTS, text)


def read_warnings(text: str) -> Iterator[ReportedFailure]:
    """A compiler's warnings explain a failure only where nothing worse was said."""
    return _read(() if has_error(text) else _WARNINGS, text)


def _read(patterns: Sequence[str], text: str) -> Iterator[ReportedFailure]:
    for pattern in patterns:
        yield from map(_failure, matches(rf"\n(?:{pattern})", "\n" + text))


def _failure(match: re.Match[str]) -> ReportedFailure:
    groups = match.groupdict()
    message = groups.get("message") or "not formatted as the project requires"
    following = match.string[match.end() : match.end() + _NEARBY]
    code = groups.get("code") or capture(_TRAILING_CODE, message)
    if match["file"].endswith(".rs") and not code:
        code = capture(_RUST_LINT, following.partition("\n\n")[0]).replace("-", "_")
    if message == "cannot find symbol":
        message += ": " + capture(r"symbol: +(.*)", following)
    is_lint = bool(code) and not re.fullmatch(r"(?:E|CS?)\d+|typecheck", code)
    halts = bool(re.search(_COMPILED, match["file"])) and not is_lint
    return ReportedFailure(
        match.span(), message, [place_of(match), *_users(match)], code or None, halts=halts
    )


def _users(match: re.Match[str]) -> list[Location]:
    """For an error inside a system header, the lines that led the compiler there."""
    if "/include/" not in match["file"]:
        return []
    earlier = match.string[max(0, match.start() - _NEARBY * 4) : match.start()]
    later = match.string[match.end() : match.end() + _NEARBY]
    noted = places(rf"^{_WORD}:{_LINE}:\d+: note: in (?:instantiation|expansion)", later)
    required = places(rf"^{_WORD}:{_LINE}:\d+: +required from", earlier)
    return [*noted, *required[::-1], *places(_INSTANTIATION, earlier)[::-1]]
