"""Tests that a patch deletes or switches off. Moving or renaming a test is neither."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from supervision.engine.patches import FilePatch, Hunk, PatchLine, parse_patch
from supervision.engine.text import counted, one_line

Side = Literal["removed", "added"]

_SAME_BODY = 0.6  # the share of its lines that a renamed test must keep
_MOST_NAMED = 5


@dataclass(frozen=True)
class _Language:
    test_file: str
    definition: str  # its group `name` names the test
    skip_above: str  # switches off the test that it stands above, or on
    skip_within: str = "(?!)"  # switches off the test that it stands in
    skip_file: str = "(?!)"
    marker: str = ""  # where a function is a test only with this above it


_JS_CALL = r"\s*[fx]?(?:it|test|specify)(?:\.\w+(?:\((?:[^()]|\([^()]*\))*\))?)*"
_LANGUAGES = (
    _Language(
        test_file=r"(?:^|/)(?:test[^/]*|[^/]*_tests?|conftest)\.py$",
        definition=r"\s*(?:async )?def (?P<name>test\w*)",
        skip_above=r"\s*@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure)\b",
        skip_within=r"[^#'\"]*\b(?:pytest\.(?:skip|xfail)\(|self\.skipTest\(|raise (?:\w+\.)?SkipTest)"
        r"|[^#]*\bmarks=.*\b(?:skip|xfail)",
        skip_file=r"pytestmark\b.*\b(?:skip|xfail)|pytest\.skip\(|__test__ *= *False|collect_ignore",
    ),
    _Language(
        test_file=r"_test\.go$",
        definition=r"func (?:\([^)]*\) )?(?P<name>(?:Test|Fuzz|Example)(?![a-z]|Main\b)\w*)\(",
        skip_above="(?!)",
        skip_within=r"[^/\"]*\b(?:[tbf]|tb|T\(\))\.Skip(?:f|Now)?\(",
        skip_file=r"//(?:go:build| \+build) (?:ignore|never|skip)\b",
    ),
    _Language(
        test_file=r"(?:[._-](?:test|spec|cy)|(?:^|/)(?:tests?|(?:tests?|__tests__|spec)/.*))\.[cm]?[jt]sx?$",
        definition=_JS_CALL + r"\(\s*(['\"`])(?P<name>(?:\\.|[^\\])*?)\1",
        skip_above=r"\s*(?:x(?:it|test|describe|context)\("
        r"|(?:it|test|describe|suite|context)\b(?:[.\w]*\.(?:skip|skipIf|todo|fixme|failing|fails)\b"
        r"|.*\{ *(?:skip|todo): *(?!false| )))",
        skip_within=r"\s*(?:this|t|ctx|context)\.(?:skip|todo)\(",
        skip_file=r"\s*(?:(?:it|test|describe|suite)\.only\b|f(?:it|describe)\(['\"`])",
    ),
    _Language(
        test_file=r"\.rs$",
        definition=r"\s*(?:#\[[^\]]*\]\s*)*(?:pub )?(?:async )?fn (?P<name>\w+)",
        skip_above=r"\s*(?:#\[[^\]]*\]\s*)*#\[(?:cfg_attr\(.*, *)?ignore\b",
        marker=r"\s*#\[(?:\w+::)*(?:test|rstest)\b",
    ),
    _Language(
        test_file=r"\.(?:java|kt)$",
        definition=r"\s*(?:@\S+ +)*(?:\w+ +)*(?:void|fun) +(?P<name>\w+|`[^`]+`) *\(",
        skip_above=r"\s*(?:@\w+ +)*@(?:(?:\w+\.)*(?:Disabled\w*|Ignore)\b|Test\(.*enabled *= *false)",
        skip_within=r"\s*(?:\w+\.)?assume(?:True\(false|False\(true)",
        marker=r"\s*@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b",
    ),
)
_GROUP = re.compile(
    r"\s*(?:(?:\w+ )*class (?P<name>\w+)|[x\w.]*(?:describe|suite|context)[.\w]*\(['\"`](?P<title>[^'\"`]*))"
)


@dataclass(frozen=True)
class _Test:
    path: str
    name: str
    body: frozenset[str]  # the lines of it that the patch shows


def weakened_tests(patch_text: str) -> list[str]:
    """One sentence for each way in which the patch makes a file test less."""
    files = parse_patch(patch_text)
    return [*_deletions(files), *_files_put_aside(files), *_new_skips(files)]


def _deletions(files: Sequence[FilePatch]) -> Iterator[str]:
    gone, arrived = _changed_tests(files, "removed"), _changed_tests(files, "added")
    for is_same in (_is_edited, _is_moved, _is_renamed):
        gone = [test for test in gone if not _take(arrived, test, is_same)]
    by_file: dict[str, list[str]] = {}
    for test in gone:
        by_file.setdefault(test.path, []).append(test.name)
    for path, names in by_file.items():
        if len(names) <= _MOST_NAMED:
            yield from (f"{one_line(path)}: {one_line(name)} was deleted" for name in names)
        else:
            first = one_line(", ".join(names[:_MOST_NAMED]), 400)
            yield f"{one_line(path)}: {counted(len(names), 'test')} were deleted, among them {first}"


def _is_edited(old: _Test, new: _Test) -> bool:
    return old.name == new.name and old.path == new.path


def _is_moved(old: _Test, new: _Test) -> bool:
    return old.name == new.name


def _is_renamed(old: _Test, new: _Test) -> bool:
    return len(old.body & new.body) >= len(old.body) * _SAME_BODY and bool(old.body) == bool(new.body)


def _take(arrived: list[_Test], old: _Test, is_same: Callable[[_Test, _Test], bool]) -> bool:
    """Whether one of the tests that arrived is the old one. It then stands for no other."""
    for index, new in enumerate(arrived):
        if is_same(old, new):
            del arrived[index]
            return True
    return False


def _files_put_aside(files: Sequence[FilePatch]) -> Iterator[str]:
    for file in files:
        language = _language_of(file.old_path)
        if language and not language.marker and _language_of(file.path) is not language:
            yield f"{one_line(file.old_path)}: renamed to {one_line(file.path)}, where its tests won't run"


def _new_skips(files: Sequence[FilePatch]) -> Iterator[str]:
    before = Counter(subject for _, subject in _skips(files, "removed"))
    found: dict[str, None] = {}
    for path, subject in _skips(files, "added"):
        before[subject] -= 1
        if before[subject] < 0:
            found[f"{one_line(path)}: {one_line(subject)} now skipped"] = None
    yield from found


def _language_of(path: str) -> _Language | None:
    return next((language for language in _LANGUAGES if re.search(language.test_file, path)), None)


def _sides(files: Sequence[FilePatch], side: Side) -> Iterator[tuple[str, _Language, Hunk, list[PatchLine]]]:
    """Each hunk of a test file, with its lines as they were (removed) or as they are now (added)."""
    for file in files:
        path = file.old_path if side == "removed" else file.path
        if language := _language_of(path):
            for hunk in file.hunks:
                lines = [line for line in hunk.lines if line.kind in (side, "context")]
                yield path, language, hunk, [line for line in lines if len(line.text) < 1000]


def _changed_tests(files: Sequence[FilePatch], side: Side) -> list[_Test]:
    """The tests whose heading is on this side of the patch only."""
    tests = []
    for path, language, _, lines in _sides(files, side):
        headings = list(_headings(language, lines))
        ends = [*(index for index, _, _ in headings[1:]), len(lines)]
        for (index, name, changed), end in zip(headings, ends, strict=False):
            if changed:
                tests.append(_Test(path, name, _body(lines[index:end])))
    return tests


def _headings(language: _Language, lines: Sequence[PatchLine]) -> Iterator[tuple[int, str, bool]]:
    """Each test's place and name, and whether the patch touches what makes it a test."""
    marker: PatchLine | None = None
    for index, line in enumerate(lines):
        if language.marker and re.match(language.marker, line.text):
            marker = line
        if (found := re.match(language.definition, line.text)) and (marker or not language.marker):
            yield index, found["name"], line.kind != "context" or bool(marker and marker.kind != "context")
            marker = None


def _body(lines: Sequence[PatchLine]) -> frozenset[str]:
    heading, *rest = (line.text for line in lines)
    depth = len(heading) - len(heading.lstrip())
    inner = takewhile(lambda text: not text.strip() or text[: depth + 1].isspace(), rest)
    on_heading = heading.partition("=>")[2] or heading.partition("{")[2]
    squeezed = ("".join(text.split()) for text in (on_heading, *inner))
    return frozenset(text for text in squeezed if text.strip("{}();"))


def _skips(files: Sequence[FilePatch], side: Side) -> Iterator[tuple[str, str]]:
    """The file and the subject ("test_total is") of each skip that is on this side of the patch only."""
    for path, language, hunk, lines in _sides(files, side):
        texts = [hunk.header.rpartition("@@ ")[2], *(line.text for line in lines)]
        for index, line in enumerate(lines, start=1):
            if line.kind != side:
                continue
            if re.match(language.skip_file, line.text):
                yield path, "other tests are" if re.search("only|^ *f", line.text) else "its tests are"
            elif re.match(language.skip_above, line.text):
                yield path, _subject(language, texts[index : index + 12])
            elif re.match(language.skip_within, line.text):
                yield path, _subject(language, texts[index::-1])


def _subject(language: _Language, nearest_first: Sequence[str]) -> str:
    for text in nearest_first:
        if found := re.match(language.definition, text):
            return f"{found['name']} is"
        if found := _GROUP.match(text):
            return f"tests of {found['name'] or found['title']} are"
    return "a test is"
