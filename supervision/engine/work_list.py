"""Reads a list of things to do, as people write one. Where a line could mean two things, it is refused.

The Markdown parser finds headings, code, comments and tables. Items and their notes are told apart by
indentation alone, because people nest by one space, and use bullets, that Markdown doesn't allow.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable, shorten

MAX_LIST_CHARS = 200_000
MAX_LIST_ITEMS = 100
MAX_LIST_LINES = 10_000
MAX_LINE_CHARS = 20_000

_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.+\n)*?---$", re.MULTILINE)
_BULLET = re.compile(
    r"(?:[-*+–—](?=\s|$|\[.?\])|-(?=[^\W\d])|[•◦▪▫‣⁃·●○■\uf0b7]"
    r"|\d{1,4}(?:\.\d+)*[.)](?=\s|$|[^\W\d])|\(\d{1,4}\)|[a-z]\)(?=\s))\s*"
)
_BOX = re.compile(r"\[\s*+([^\]\s\d]?)\s*+\](?![(\[])\s*|([☐□⬜☑☒✅✓✔])\ufe0f?\s*")
_OPEN_MARKS = ("", "☐", "□", "⬜")
_DONE_MARKS = ("x", "X", "☑", "☒", "✅", "✓", "✔")
_SAID_DONE = re.compile(r"~~[^~]+~~[^~]*|DONE\b.*|.*(?:\((?i:done)\)|\[(?i:done)\]|[✅✓✔]\ufe0f?)")
_DONE_HEADING = re.compile(r"\W*(?:already )?(?:done|completed?|finished|shipped)(?:\W*|\s*\(.*\))", re.I)
_LIST_TITLE = re.compile(r"(?:to[ -]?dos?|tasks|backlog|tonight|done)(?: list)?", re.IGNORECASE)
_REMARKS_HEADING = re.compile(r"notes?|references|links|licen[cs]e|context|background", re.IGNORECASE)
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*:?")
_LINK_DEFINITION = re.compile(r"\[[^\]]+\]:\s+\S+")
_WRAPPED_AT = 60  # A shorter line was ended on purpose.
_HEADING_CHARS = 500  # Every item under a heading repeats it.
_LABEL_LEVEL = 7  # A label such as "Cart:" ranks below every Markdown heading.


@dataclass(frozen=True)
class Item:
    line: int
    title: str
    notes: str = ""
    heading: str = ""


@dataclass(frozen=True)
class LeftOut:
    line: int
    text: str
    why: str


@dataclass(frozen=True)
class WorkList:
    items: list[Item]
    left_out: list[LeftOut]


class _Kind(Enum):
    TEXT = auto()
    HEADING = auto()
    CODE = auto()
    QUOTE = auto()
    TABLE = auto()
    IGNORED = auto()


@dataclass
class _Entry:
    """An entry is a line at the outermost level, with all that is nested under it."""

    line: int
    indent: int
    text: str
    is_marked: bool
    box: str | None
    headings: tuple[str, ...]
    follows_blank: bool
    notes: list[str] = field(default_factory=list)

    @property
    def has_notes(self) -> bool:
        return any(self.notes)

    @property
    def note_text(self) -> str:
        return textwrap.dedent("\n".join(self.notes)).strip("\n")


def read_list(text: str, source: str) -> WorkList:
    """`source` names the list in refusals."""
    if len(text) > MAX_LIST_CHARS:
        raise Refused(f"{source} is over {MAX_LIST_CHARS:,} characters, the limit for a list. Split it.")
    if "\0" in text:
        raise Refused(f"{source} is not plain text. Save the list as a text or Markdown file.")
    lines = _lines(text)
    if len(lines) > MAX_LIST_LINES:
        raise Refused(f"{source} is over {MAX_LIST_LINES:,} lines, the limit for a list. Split it.")
    try:
        _refuse_long_lines(lines)
        found = _sort_entries(_entries(lines))
    except _Unclear as unclear:
        raise Refused(f"{source}, {unclear} Nothing was made.") from None
    if len(found.items) > MAX_LIST_ITEMS:
        raise Refused(
            f"{source} has {len(found.items):,} open items, and the limit is {MAX_LIST_ITEMS}. Split it."
        )
    if not found.items and not any(each.why == "done" for each in found.left_out):
        raise Refused(f'{source} has no items. Write one on each line, such as "- Fix the cart total".')
    return found


def same_words(text: str) -> str:
    """Two spellings of an item are the same item where this gives the same for both."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(".")


class _Unclear(Exception):
    def __init__(self, line: int, text: str, problem: str) -> None:
        super().__init__(f'line {line}: "{one_line(text, 60)}" {problem}')


def _lines(text: str) -> list[str]:
    text = re.sub("[\ufeff\u200b\x1a]", "", text).replace("\f", "").replace("\xa0", " ")
    text = re.sub("[\u2028\u2029\x0b\x85]", "\n", text)
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), printable(text))
    lines = []
    for line in text.split("\n"):
        words = line.lstrip()
        margin = line[: len(line) - len(words)].expandtabs(4)
        lines.append(" " * len(margin) + words.rstrip())
    return textwrap.dedent("\n".join(lines)).split("\n")


def _refuse_long_lines(lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_CHARS:
            problem = f"is over {MAX_LINE_CHARS:,} characters, the limit for a line. Break it up."
            raise _Unclear(number, line, problem)


def _classify(lines: list[str]) -> tuple[list[_Kind], dict[int, tuple[int, str]]]:
    """Returns each line's kind, and the level and words of each heading by its line's index."""
    from markdown_it import MarkdownIt  # Only a list needs it.

    kinds = [_Kind.TEXT] * len(lines)
    headings = {}
    parser = MarkdownIt("commonmark").enable("table").disable(["code", "inline"])
    tokens = parser.parse("\n".join(lines))
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        kind = None
        if token.type == "fence":
            kind = _Kind.CODE
            if end - start < 2 or not lines[end - 1].strip("> ").startswith(token.markup):
                raise _Unclear(start + 1, lines[start], "opens code that is never closed. Close it.")
        elif token.type == "blockquote_open" and lines[start].lstrip().startswith(">"):
            kind = _Kind.QUOTE
        elif token.type == "table_open":
            kind = _Kind.TABLE
        elif token.type == "hr":
            kind = _Kind.IGNORED
        elif token.type == "html_block" and lines[start].lstrip().startswith("<!--"):
            kind = _Kind.IGNORED
            if "-->" not in token.content:
                raise _Unclear(start + 1, lines[start], "opens a comment that is never closed. Close it.")
        elif token.type == "heading_open" and token.level == 0 and end - start > 2:
            kinds[end - 1] = _Kind.IGNORED  # These are plain lines with a rule below them.
        elif token.type == "heading_open" and token.level == 0:
            kinds[start:end] = [_Kind.HEADING, _Kind.IGNORED][: end - start]
            headings[start] = (int(token.tag[1]), tokens[index + 1].content)
        if kind:
            kinds[start:end] = [kind] * (end - start)
    return kinds, headings


def _entries(lines: list[str]) -> list[_Entry]:
    kinds, found_headings = _classify(lines)
    entries: list[_Entry] = []
    headings: dict[int, str] = {}
    current: _Entry | None = None
    for index, (line, kind) in enumerate(zip(lines, kinds, strict=True)):
        words = line.lstrip()
        indent = len(line) - len(words)
        follows_blank = index == 0 or not lines[index - 1] or kinds[index - 1] is not _Kind.TEXT
        if kind is _Kind.IGNORED:
            continue
        if current and kind is _Kind.TEXT and _is_rest_of_title(current, line, lines[index - 1]):
            current.text += f" {words}"
        elif kind is not _Kind.HEADING and current and _is_note(current, words, indent, follows_blank):
            current.notes.append(line)
        elif kind is _Kind.TABLE:
            raise _Unclear(
                index + 1, line, "starts a table. Write its rows as a list, or indent it as a note."
            )
        elif kind in (_Kind.CODE, _Kind.QUOTE):
            if current:
                current.notes.append(line)
        elif words and not _LINK_DEFINITION.fullmatch(words):
            text, is_marked, box = _without_marks(words)
            if kind is _Kind.HEADING or (
                not is_marked and _is_label(text, indent, lines[index + 1 : index + 2])
            ):
                level, title = found_headings.get(index, (_LABEL_LEVEL, text))
                headings = {above: each for above, each in headings.items() if above < level}
                headings[level] = shorten(title.strip("*: "), _HEADING_CHARS)
                current = None
            else:
                current = _Entry(
                    index + 1, indent, text, is_marked, box, (*headings.values(),), follows_blank
                )
                entries.append(current)
    return entries


def _is_rest_of_title(entry: _Entry, line: str, above: str) -> bool:
    """An editor wraps a long item in the middle of a sentence, and indents the rest."""
    words = line.lstrip()
    is_cut = len(above) >= _WRAPPED_AT and not above.endswith((".", "!", "?", ":")) and not entry.notes
    is_indented = len(line) - len(words) > entry.indent
    return is_cut and is_indented and not words[0].isupper() and not _without_marks(words)[1]


def _is_note(entry: _Entry, words: str, indent: int, follows_blank: bool) -> bool:
    if not words:
        return True
    if _is_aligned_number(entry, words, indent):
        return False
    if not entry.is_marked and follows_blank and not entry.has_notes and _without_marks(words)[1]:
        return False  # This is an indented list below its introduction.
    return indent > entry.indent


def _is_aligned_number(entry: _Entry, words: str, indent: int) -> bool:
    """One stray space before the next number doesn't nest it."""
    number = re.match(r"(\d+)[.)]\s", words)
    return bool(number) and indent == entry.indent + 1 and not entry.has_notes and not words.startswith("1")


def _without_marks(words: str) -> tuple[str, bool, str | None]:
    """Returns the text, whether it had a bullet or a box, and the box's mark."""
    bullet = _BULLET.match(words)
    rest = words[bullet.end() :] if bullet else words
    if box := _BOX.match(rest):
        return rest[box.end() :], True, box[1] or box[2] or ""
    return rest, bool(bullet), None


def _is_label(text: str, indent: int, following: list[str]) -> bool:
    """Plain words that are indented below a colon explain the line, which is then an item."""
    for line in following:
        if (
            line.startswith(" " * (indent + 1))
            and text.endswith(":")
            and not _without_marks(line.lstrip())[1]
        ):
            return False
    return text.endswith(":") or bool(_BOLD_LINE.fullmatch(text) or _LIST_TITLE.fullmatch(text))


def _sort_entries(entries: list[_Entry]) -> WorkList:
    found = WorkList([], [])
    if any(entry.is_marked for entry in entries):
        entries = list(_marked_entries(entries, found.left_out))
    else:
        _refuse_prose(entries)
    _refuse_remarks_as_items(entries)
    seen: dict[tuple[str, str], Item] = {}
    for entry in entries:
        heading = entry.headings[-1] if entry.headings else ""
        item = Item(entry.line, " ".join(entry.text.split()), entry.note_text, heading)
        if not item.title:
            if item.notes:
                raise _Unclear(item.line, item.notes, "is under an item with no title. Give it one.")
        elif _is_done(entry):
            found.left_out.append(LeftOut(item.line, item.title, "done"))
        elif (first := seen.setdefault((same_words(item.title), heading), item)) is item:
            found.items.append(item)
        elif same_words(item.notes) in ("", same_words(first.notes)):
            found.left_out.append(LeftOut(item.line, item.title, f"the same as line {first.line}"))
        else:
            problem = f"is on line {first.line} too, with other notes. Join the two, or reword one."
            raise _Unclear(item.line, item.title, problem)
    found.left_out.sort(key=lambda each: each.line)
    return found


def _marked_entries(entries: list[_Entry], left_out: list[LeftOut]) -> Iterator[_Entry]:
    """Among bullets, a plain paragraph must be a wrapped item, or clearly a remark."""
    marked_lines: dict[tuple[str, ...], list[int]] = {}
    for entry in entries:
        if entry.is_marked:
            marked_lines.setdefault(entry.headings, []).append(entry.line)
    for paragraph in _paragraphs(entries):
        first = paragraph[0]
        if first.is_marked:
            for entry in paragraph[1:]:
                if not entry.text[:1].islower() or first.has_notes:
                    raise _stray(entry)
                first.text += f" {entry.text}"
                first.notes = entry.notes
            yield first
            continue
        is_title = first is entries[0] and len(paragraph) == 1
        is_sentence = paragraph[-1].text.rstrip("*_)").endswith((".", "!", "?"))
        neighbours = marked_lines.get(first.headings, [])
        is_among_items = bool(neighbours) and neighbours[0] < first.line < neighbours[-1]
        if is_among_items or any(entry.has_notes for entry in paragraph) or not (is_title or is_sentence):
            raise _stray(first)
        left_out.append(LeftOut(first.line, " ".join(entry.text for entry in paragraph), "not an item"))


def _paragraphs(entries: list[_Entry]) -> list[list[_Entry]]:
    paragraphs: list[list[_Entry]] = []
    for entry in entries:
        if paragraphs and not (entry.is_marked or entry.follows_blank):
            paragraphs[-1].append(entry)
        else:
            paragraphs.append([entry])
    return paragraphs


def _stray(entry: _Entry) -> _Unclear:
    return _Unclear(
        entry.line,
        entry.text,
        "could be an item, a note or a heading. Start it with a dash, indent it, or start it with #.",
    )


def _refuse_prose(entries: list[_Entry]) -> None:
    """With no bullets each line is an item, which would cut a paragraph into pieces."""
    for before, entry in pairwise(entries):
        is_wrapped = len(before.text) >= _WRAPPED_AT and before.text[0].isupper() and entry.text[0].islower()
        if (is_wrapped or before.text.endswith(",")) and not entry.follows_blank:
            problem = "could be an item, or the rest of the line above. Start each item with a dash."
            raise _Unclear(entry.line, entry.text, problem)
    sections = {entry.headings for entry in entries}
    if len(sections) > 1 and all(entry.headings and entry.text.endswith(".") for entry in entries):
        problem = "could be an item, or a note on its heading. Start each item with a dash."
        raise _Unclear(entries[0].line, entries[0].text, problem)


def _refuse_remarks_as_items(entries: list[_Entry]) -> None:
    """A section such as "Notes" is often in bullets too, and each would cost a run."""
    if len({entry.headings for entry in entries}) < 2:
        return
    for entry in entries:
        if entry.box is None and entry.headings and _REMARKS_HEADING.fullmatch(entry.headings[-1]):
            problem = "could be an item or a remark. Give it a box, as in - [ ], or take it out of the list."
            raise _Unclear(entry.line, entry.text, problem)


def _is_done(entry: _Entry) -> bool:
    if entry.box is not None and entry.box not in (*_OPEN_MARKS, *_DONE_MARKS):
        problem = f"has the mark [{entry.box}], which could mean open or done. Make it [ ] or [x]."
        raise _Unclear(entry.line, entry.text, problem)
    is_under_done = any(map(_DONE_HEADING.fullmatch, entry.headings))
    if is_under_done and entry.box in _OPEN_MARKS:
        raise _Unclear(
            entry.line, entry.text, "is open, under a heading for done items. Tick it, or move it."
        )
    nested = [_without_marks(note.lstrip())[2] for note in entry.notes]
    boxes = [box for box in nested if box is not None]
    if entry.box in _DONE_MARKS and any(box in _OPEN_MARKS for box in boxes):
        raise _Unclear(entry.line, entry.text, "is ticked, but a box under it is not. Tick both, or neither.")
    has_only_ticks = entry.box is None and bool(boxes) and all(box in _DONE_MARKS for box in boxes)
    return (
        entry.box in _DONE_MARKS or is_under_done or has_only_ticks or bool(_SAID_DONE.fullmatch(entry.text))
    )
