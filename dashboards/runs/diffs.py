"""A patch is split into pages for review, with a bounded number of lines to a page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby

from django.utils.safestring import SafeString

from dashboards.runs.highlighting import display_text, highlight
from supervision.engine.patches import FilePatch, Hunk, PatchLine, parse_patch
from supervision.models import Attempt, Comment, Run, RunDiff
from supervision.runs.config import masker_for, settings_of
from supervision.workspace.git.diffs import diff
from supervision.workspace.git.repository import open_repository

PAGE_LINES = 1500
MAX_LISTED_FILES = 300
_COMMENT_CODE_LENGTH = 1000


def file_id(path: str) -> str:
    return "f" + sha256(path.encode(errors="replace")).hexdigest()[:8]


def run_patch(run: Run) -> str:
    return RunDiff.objects.filter(run=run).values_list("patch", flat=True).first() or ""


def patch_between(run: Run, older: Attempt | None, newer: Attempt) -> str:
    """Returns the patch between two attempts, or with no `older` the newer one's own.

    Only a span of several attempts needs git.
    """
    if older is None or older.tree == newer.tree_before:
        return newer.diff
    if not (older.tree and newer.tree):
        return ""
    patch = diff(open_repository(run.project.root), older.tree, newer.tree)
    return masker_for(run.project, settings_of(run)).mask(patch)


@dataclass(frozen=True)
class DiffRow:
    line: PatchLine
    html: SafeString
    comments: list[Comment]

    @property
    def id(self) -> str:
        return f"-{self.line.new_number}" if self.line.new_number else f"-old{self.line.old_number}"


@dataclass(frozen=True)
class DiffEntry:
    """An entry is one line of the patch, or a file that has no lines."""

    file: FilePatch
    hunk: Hunk | None = None
    line: PatchLine | None = None


@dataclass(frozen=True)
class FileView:
    file: FilePatch
    id: str
    page: int  # where it starts
    hunks: list[tuple[str, list[DiffRow]]]


class PagedDiff:
    def __init__(self, patch: str) -> None:
        # The change's own documents go after the code.
        self.files = sorted(parse_patch(patch), key=lambda file: file.is_plan)
        self.entries = [entry for file in self.files for entry in _entries(file)]
        self.added = sum(file.added for file in self.files)
        self.removed = sum(file.removed for file in self.files)

    def file_index(self) -> list[FileView]:
        pages: dict[str, int] = {}
        for at, entry in enumerate(self.entries):
            pages.setdefault(entry.file.path, at // PAGE_LINES + 1)
        return [
            FileView(file, file_id(file.path), pages[file.path], []) for file in self.files[:MAX_LISTED_FILES]
        ]

    def locate(self, path: str, line: int | None, *, or_nearest: bool = False) -> tuple[int, str] | None:
        """Returns the page and the element id that show a line, or else the nearest shown, or its file."""
        of_file = [(at, entry.line) for at, entry in enumerate(self.entries) if entry.file.path == path]
        shown = [candidate.new_number for _, candidate in of_file if candidate and candidate.new_number]
        if line and shown and or_nearest:
            wanted = line
            line = min(shown, key=lambda number: abs(number - wanted))
        for at, candidate in of_file:
            if line and candidate and candidate.new_number == line:
                return at // PAGE_LINES + 1, f"{file_id(path)}-{line}"
        return (of_file[0][0] // PAGE_LINES + 1, file_id(path)) if of_file else None


def build_file_views(
    entries: Iterable[DiffEntry], comments: list[Comment]
) -> tuple[list[FileView], list[Comment]]:
    """Returns the files, and the comments whose line is on another page or has since changed."""
    unplaced: dict[tuple[str, bool, int | None, str], list[Comment]] = defaultdict(list)
    for comment in comments:
        unplaced[comment.file, comment.on_removed_line, comment.line, comment.code].append(comment)

    def rows(path: str, lines: tuple[PatchLine, ...]) -> Iterator[DiffRow]:
        for line, html in zip(lines, highlight(path, lines), strict=True):
            place = (path, line.kind == "removed", line.new_number or line.old_number)
            code = display_text(line)[:_COMMENT_CODE_LENGTH]
            on_this_line = unplaced.pop((*place, code), [])
            on_this_line += unplaced.pop((*place, ""), [])
            yield DiffRow(line, html, on_this_line)

    views = []
    for file, of_file in groupby(entries, lambda entry: entry.file):
        hunks = [
            (hunk.header, list(rows(file.path, tuple(entry.line for entry in of_hunk if entry.line))))
            for hunk, of_hunk in groupby(of_file, lambda entry: entry.hunk)
            if hunk
        ]
        views.append(FileView(file, file_id(file.path), 0, hunks))
    return views, [comment for group in unplaced.values() for comment in group]


def _entries(file: FilePatch) -> list[DiffEntry]:
    return [DiffEntry(file, hunk, line) for hunk in file.hunks for line in hunk.lines] or [DiffEntry(file)]
