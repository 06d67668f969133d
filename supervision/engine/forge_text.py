"""Text on its way from a forge to an agent, and from an agent to a forge."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from supervision.engine.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# These draw nothing, though Unicode doesn't count them as format characters: fillers and variation selectors.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0000-\U000e0fff]"
)
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_BRACKETED = r"(?:\\.|\[[^\[\]]*+\]|[^\[\]])*+"
# A forge may drop these with all that they hold.
_DROPPED_ELEMENTS = "script|style|iframe|object|title|frame|frameset|noscript|noembed|noframes|nostyle"
_UNSHOWN = re.compile(
    "|".join(
        [
            r"<!--.*?(?:-->|\Z)",
            r"<\?[^>]*+>|<![a-z\[][^>]*+>",
            rf"<(?P<element>{_DROPPED_ELEMENTS})(?=[\s/>]).*?(?:</(?P=element)\s*>|\Z)",
            rf"(?P<image>!\[){_BRACKETED}(?=\])",
            rf"(?P<link>\]\(\s*+[^\s)]*+)\s++(?:{_QUOTED}|\([^()]*+\))(?=\s*+\))",
            rf"(?P<tag><[a-z][a-z0-9-]*+)(?P<attributes>\s(?:{_QUOTED}|[^<>])*+)(?=>)",
        ]
    ),
    re.DOTALL | re.IGNORECASE,
)
_ADDRESS = re.compile(r"""\s(?:href|src)=(?:"[^"\s]*"|'[^'\s]*')""", re.IGNORECASE)
_FOOTNOTE = re.compile(r"^ {0,3}(\[\^[^\]\n]++\]):.*(?:\n.+)*", re.MULTILINE)

_GAP = "\u200b"
_ACTS = re.compile(
    r"@(?=\S)"  # a mention
    r"|(?:[#!]|\bGH-|/(?:issues|pulls?)/)(?=\d)"  # a reference, which a word such as "fixes" would close
    r"|&(?=#?\w+;)"  # either of those, spelt as an entity
    r"|\[(?=(?:skip|no)[ _-]?(?:ci|actions)\]|(?:ci|actions)[ _-]?skip\])|\bskip(?=-checks:)",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"<(?=[a-z/!?])|!(?=\[)", re.IGNORECASE)


def as_shown(markdown: str) -> str:
    """Returns the text without what a reader of the forge's page can't see. Code samples stay whole."""
    return "".join(_shown_pieces(_without_unused_definitions(_visible(markdown)))).strip()


def title_as_shown(title: str) -> str:
    """A title is not Markdown, so a tag in it is a word like any other."""
    return re.sub("<!--.*?-->", "", _visible(title))


def defuse(text: str) -> str:
    """Returns text that reads the same, and that mentions nobody, closes nothing and skips no CI."""
    return _ACTS.sub(rf"\g<0>{_GAP}", printable(text))


def as_text(text: str) -> str:
    """Defuses text for a Markdown page, where it must also load no image and hold no HTML."""
    return _MARKUP.sub(rf"\g<0>{_GAP}", defuse(text))


def quoted(text: str) -> str:
    """A block quote ends whatever the text leaves open, and no bot takes a line of it for a command."""
    return "\n".join(f"> {line}".rstrip() for line in as_text(text).strip().split("\n"))


def _visible(text: str) -> str:
    return printable(_BLANKS.sub("", "".join(each for each in text if unicodedata.category(each) != "Cf")))


def _without_unused_definitions(text: str) -> str:
    """A link's definition is never shown, nor is a footnote that nothing refers to."""
    text = _FOOTNOTE.sub(lambda found: found[0] if text.count(found[1]) > 1 else "", text)
    found: dict[str, Any] = {}
    _markdown().parse(text, found)
    lines = text.split("\n")
    definitions = found.get("references", {})
    for definition in [*definitions.values(), *found.get("duplicate_refs", [])]:
        first, end = definition["map"]
        lines[first:end] = [""] * (end - first)
    rest = "\n".join(lines)
    capitals = rest.upper()
    used = [f"[{label}]: {each['href']}" for label, each in definitions.items() if f"[{label}]" in capitals]
    return "\n".join([rest, *used])


def _shown_pieces(text: str) -> Iterator[str]:
    starts, ends = _code_spans(text)
    position = 0
    while found := _UNSHOWN.search(text, position):
        span = bisect_right(starts, found.start()) - 1
        if span >= 0 and found.start() < ends[span]:
            yield text[position : ends[span]]
            position = ends[span]
            continue
        yield text[position : found.start()]
        yield found["image"] or found["link"] or found["tag"] or ""
        yield from _ADDRESS.findall(found["attributes"] or "")
        position = found.end()
    yield text[position:]


def _code_spans(text: str) -> tuple[list[int], list[int]]:
    """Returns where each piece of code starts, and where each ends."""
    starts, ends = [], [0]
    for block in _markdown().parse(text):
        for token in block.children or [block]:
            if token.type in ("fence", "code_inline") and token.content:
                start = text.find(token.content, ends[-1])
                if start >= 0:
                    starts.append(start)
                    ends.append(start + len(token.content))
    return starts, ends[1:]


def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # It is slow to import, and most runs have no issue.

    return MarkdownIt()
