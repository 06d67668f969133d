"""The lines of a patch that do something, each with the function that it is in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from supervision.engine.anchors import Anchor
from supervision.engine.patches import FilePatch, Hunk, PatchLine, parse_patch

_LONGEST_LINE = 500  # Beyond this a line is data, and is compared as it is.

_NOT_CODE = re.compile(r"\.(?:md|rst|lock|sum|snap)$|-lock\.(?:json|yaml)$|(?:^|/)CHANGE(?:LOG|S)[^/]*$")
_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:tests?|__tests__|specs?|testdata)/|(?:test_[^/]*|tests?\.\w+|[^/]*[._-](?:test|spec)s?\.\w+"
    r"|[^/]*[a-z]Tests?\.\w+)$)"
)
_REMARK = re.compile(r"\s*(?:#(?![a-z\[!])|//|/\*|\*(?:/| |$)|<!--|\"\"\".+\"\"\"\s*$)")
_REMARKS_WITH_HASH = (".py", ".rb", ".sh", ".toml", ".yaml", ".yml")  # In these, `//` is code.
_STRING_OR_CHARACTER = re.compile(r"""(["'`])(?:\\.|[^\\]){,200}?\1|\s(?:#|//) |\S""")
_DECORATOR = re.compile(r"@[A-Za-z_]|#\[")
_FUNCTION = re.compile(
    r"\s*(?:(?:pub(?:\(\w+\))?|export|default|async|const|unsafe) )*"
    r"(?:(?:def|fn|function\*?|func(?: \([^)]*\))?|class) (\w+)"
    r"|(?:const|let) (\w+) = (?:async )?(?:function\b|\([^()]*\)[^=]*=>|\w+ =>)"
    r"|(?!(?:if|else|for|while|switch|catch|return|new|match|try|go|defer)\b)"
    r"(?:[\w<>\[\],:*&]+ +)*\**(\w+)\([^;()]*\)[^;=()]*\{\s*$)"
)


@dataclass(frozen=True)
class Edit:
    path: str
    function: str
    line: PatchLine

    @cached_property
    def essence(self) -> str:
        """This is the line without what a formatter, or another author, would write differently."""
        remark = "#" if self.path.endswith(_REMARKS_WITH_HASH) else "//"
        pieces = (found[0].strip() for found in _STRING_OR_CHARACTER.finditer(self.line.text[:_LONGEST_LINE]))
        code = "".join(takewhile(lambda piece: piece != remark, pieces))
        return code.replace("'", '"') + self.line.text[_LONGEST_LINE:]


def edited_files(patch_text: str) -> list[FilePatch]:
    """Leaves out the plan, and also prose and lock files unless nothing else was edited."""
    files = [file for file in parse_patch(patch_text) if not file.is_plan]
    return [file for file in files if not _NOT_CODE.search(file.path)] or files


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def edits_in(files: Sequence[FilePatch]) -> list[Edit]:
    return [edit for file in files for hunk in file.hunks for edit in _edits(file.path, hunk)]


def exercised_by(failure: Anchor, edits: Sequence[Edit]) -> list[Edit]:
    """Returns one edit of each changed function that the failing code names, the failing line's first."""
    by_function: dict[tuple[str, str], Edit] = {}
    for edit in sorted(edits, key=lambda edit: edit.line.kind != "added"):
        if edit.function and not is_test_file(edit.path):
            by_function.setdefault((edit.path, edit.function), edit)
    failing_line = "".join(line for line in failure.source.split("\n") if line.startswith(">"))
    words = re.findall(r"\w+", f"{failing_line} {failure.source} {failure.message[:2000]}")
    named = [edit for edit in by_function.values() if edit.function in words]
    return sorted(named, key=lambda edit: words.index(edit.function))


def _edits(path: str, hunk: Hunk) -> Iterator[Edit]:
    # Each enclosing function is kept with its indentation, the outermost first.
    around = [(0, _function_in(hunk.header.partition(" @@ ")[2]))]
    lines = [line for line in hunk.lines if line.text.strip() and not _REMARK.match(line.text)]
    for index, line in enumerate(lines):
        code = line.text.lstrip()
        depth = _depth(line)
        if not _continues(line):
            around = [outer for outer in around if outer[0] < depth]
        function = _decorated(lines, index) if _DECORATOR.match(code) else _function_in(line.text)
        if function:
            around.append((depth, function))
        if line.kind != "context":
            yield Edit(path, around[-1][1] if around else "", line)


def _decorated(lines: Sequence[PatchLine], index: int) -> str:
    """A decorator, with its rows of test cases, is a part of the function below it."""
    depth = _depth(lines[index])
    for line in (lines[later] for later in range(index + 1, len(lines))):
        if _depth(line) <= depth and not _continues(line) and not _DECORATOR.match(line.text.lstrip()):
            return _function_in(line.text)
    return ""


def _depth(line: PatchLine) -> int:
    return len(line.text) - len(line.text.lstrip())


def _continues(line: PatchLine) -> bool:
    return line.text.lstrip().startswith((")", "]", "{", "}"))


def _function_in(text: str) -> str:
    found = _FUNCTION.match(text) if len(text) < 300 else None
    return (found[1] or found[2] or found[3]) if found else ""
