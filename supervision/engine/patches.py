"""Reading git's patches, including one that was cut short."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Status = Literal["added", "modified", "deleted", "renamed"]
LineKind = Literal["context", "added", "removed"]

# The last line of a patch that was over the size limit starts with this.
CUT_MARK = "[ZQK cut this diff short"

_FILE_START = "diff --git "
_HUNK_START = re.compile(r"@@ -(\d{1,12})(?:,\d+)? \+(\d{1,12})(?:,\d+)? @@")
_PLAN_BELOW_TOP = re.compile(r"/openspec/(?:changes|specs)/")
_KINDS: dict[str, LineKind] = {" ": "context", "+": "added", "-": "removed"}
_STATUS_HEADERS: dict[str, Status] = {
    "new file mode ": "added",
    "deleted file mode ": "deleted",
    "rename from ": "renamed",
    "copy from ": "added",
}


@dataclass(frozen=True, slots=True)
class PatchLine:
    kind: LineKind
    old_number: int | None
    new_number: int | None
    text: str


@dataclass(frozen=True)
class Hunk:
    header: str
    lines: tuple[PatchLine, ...]


@dataclass(frozen=True)
class FilePatch:
    path: str
    old_path: str  # the same as `path`, unless the file was renamed
    status: Status
    binary: bool
    hunk_texts: tuple[str, ...]

    @property
    def added(self) -> int:
        return sum(text.count("\n+") for text in self.hunk_texts)

    @property
    def removed(self) -> int:
        return sum(text.count("\n-") for text in self.hunk_texts)

    @cached_property
    def hunks(self) -> tuple[Hunk, ...]:
        """These are parsed only when asked for, since the report needs no more than the counts of many."""
        return tuple(map(_parse_hunk, self.hunk_texts))

    @property
    def is_plan(self) -> bool:
        """A patch's paths start at the top of the repository, and a project may lie below that."""
        return self.path.startswith("openspec/") or bool(_PLAN_BELOW_TOP.search(self.path))


def parse_patch(text: str) -> list[FilePatch]:
    """Each file of `git diff`'s output. What is not part of a patch is passed over."""
    # Not splitlines(): a form feed or a carriage return inside a line is that line's text.
    sections = f"\n{text}".split(f"\n{_FILE_START}")[1:]
    return [_parse_file(section) for section in sections]


def was_cut(text: str) -> bool:
    return f"\n{CUT_MARK}" in text[-400:]


def _parse_file(section: str) -> FilePatch:
    head, *bodies = section.split("\n@@ ")
    names, *headers = [line.removesuffix("\r") for line in head.split("\n")]
    path = _named_by(headers, "rename to ", "copy to ") or _second_name(names)
    statuses = (status for start, status in _STATUS_HEADERS.items() if f"\n{start}" in head)
    return FilePatch(
        path=path,
        old_path=_named_by(headers, "rename from ") or path,
        status=next(statuses, "modified"),
        binary=any(line.startswith(("Binary files ", "GIT binary patch")) for line in headers),
        hunk_texts=tuple(text for body in bodies if _HUNK_START.match(text := f"@@ {body}")),
    )


def _named_by(headers: list[str], *starts: str) -> str | None:
    names = (line[len(start) :] for line in headers for start in starts if line.startswith(start))
    return next(map(_unquote, names), None)


def _second_name(names: str) -> str:
    """The path in `a/PATH b/PATH`. A path may hold " b/", but the two halves are of one length."""
    return _unquote(names[len(names) // 2 + 1 :]).removeprefix("b/")


def _unquote(name: str) -> str:
    """Git writes a name with unusual characters as a C string."""
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name
    try:
        spelled = codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape")
        return spelled.encode("latin-1").decode(errors="replace")
    except UnicodeError:
        return name


def _parse_hunk(text: str) -> Hunk:
    header, *rows = text.split("\n")
    start = _HUNK_START.match(header)
    assert start
    return Hunk(header.removesuffix("\r"), tuple(_numbered(rows, int(start[1]), int(start[2]))))


def _numbered(rows: list[str], old: int, new: int) -> Iterator[PatchLine]:
    for row in rows:
        if kind := _KINDS.get(row[:1]):
            in_old, in_new = kind != "added", kind != "removed"
            yield PatchLine(
                kind, old if in_old else None, new if in_new else None, row[1:].removesuffix("\r")
            )
            old += in_old
            new += in_new
