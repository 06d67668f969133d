"""A hunk's lines are rendered as HTML, coloured by syntax, with the changed part of a line marked."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from django.utils.safestring import SafeString
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from supervision.engine.patches import PatchLine
from supervision.engine.text import printable, shorten

Span = tuple[str, str]  # a class, and its text

_MAX_SHOWN_LENGTH = 2000
_MAX_COLOURED_LENGTH = 400  # some lexers take quadratic time on a minified line
_CLASSES = (
    (Token.Comment, "comment"),
    (Token.String, "string"),
    (Token.Number, "constant"),
    (Token.Keyword.Constant, "constant"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Tag, "keyword"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Generic.Heading, "name"),
    (Token.Generic.Subheading, "name"),
)


def display_text(line: PatchLine) -> str:
    return shorten(printable(line.text.replace("\r", "\ufffd")), _MAX_SHOWN_LENGTH)


@lru_cache(maxsize=256)
def highlight(path: str, lines: tuple[PatchLine, ...]) -> list[SafeString]:
    texts = [display_text(line) for line in lines]
    spans: dict[int, list[Span]] = {}
    # Each side is a text that once existed. Mixed, a quote opened on both would colour all the rest.
    for left_out in ("added", "removed"):
        side = [index for index, line in enumerate(lines) if line.kind != left_out]
        spans.update(zip(side, _colour_lines(path, [texts[index] for index in side]), strict=True))
    changed = dict(_changed_ranges(lines, texts))
    return [_render_line(spans[index], *changed.get(index, (0, 0))) for index in range(len(lines))]


@lru_cache(maxsize=256)
def _lexer(file_name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(file_name, stripnl=False)
    except ClassNotFound:
        return None


def _colour_lines(path: str, texts: list[str]) -> list[list[Span]]:
    plain = [[("", text)] for text in texts]
    lexer = _lexer(PurePosixPath(path).name)
    if lexer is None or not texts or max(map(len, texts)) > _MAX_COLOURED_LENGTH:
        return plain
    rows: list[list[Span]] = [[]]
    for token, text in lexer.get_tokens("\n".join(texts) + "\n"):
        name = next((name for kind, name in _CLASSES if token in kind), "")
        first, *rest = text.split("\n")
        rows[-1].append((name, first))
        rows += [[(name, part)] for part in rest]
    is_faithful = ["".join(text for _, text in row) for row in rows[:-1]] == texts
    return rows[:-1] if is_faithful else plain


def _changed_ranges(lines: Sequence[PatchLine], texts: list[str]) -> Iterator[tuple[int, tuple[int, int]]]:
    blocks = [(kind, list(block)) for kind, block in groupby(range(len(lines)), lambda at: lines[at].kind)]
    for (kind, removed), (next_kind, added) in pairwise(blocks):
        if (kind, next_kind) == ("removed", "added") and len(removed) == len(added):
            for pair in zip(removed, added, strict=True):
                old, new = (texts[at] for at in pair)
                start = _common_prefix_length(old, new)
                end = _common_prefix_length(old[start:][::-1], new[start:][::-1])
                if start + end > max(len(old), len(new)) / 3:
                    yield from ((at, (start, len(texts[at]) - end)) for at in pair)


def _common_prefix_length(old: str, new: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _render_line(spans: list[Span], start: int, end: int) -> SafeString:
    before = _render_spans(spans, 0, start)
    within = _render_spans(spans, start, end)
    after = _render_spans(spans, end, _MAX_SHOWN_LENGTH)
    return SafeString(f"{before}<mark>{within}</mark>{after}" if within else before + after)


def _render_spans(spans: list[Span], start: int, end: int) -> str:
    html = ""
    offset = 0
    for name, text in spans:
        if part := escape(text[max(start - offset, 0) : max(end - offset, 0)]):
            html += f'<span class="syntax-{name}">{part}</span>' if name else part
        offset += len(text)
    return html
