"""A change's Markdown, split just enough to read well. None of it becomes markup."""

import re
from collections.abc import Iterator

from supervision.engine.text import shorten

_CHARACTERS_SHOWN = 50_000
_BLOCK = re.compile(
    r"^```[^\n]*\n(?P<code>.*?)(?:^```|\Z)|^#+ +(?P<heading>[^\n]*)", re.MULTILINE | re.DOTALL
)


def blocks_of(markdown: str) -> list[tuple[str, str]]:
    """Each "heading", "code" or "text" with its words. The title is left out: the page has it."""
    text = re.sub(r"\A# .*", "", shorten(markdown.strip(), _CHARACTERS_SHOWN))
    return [(kind, words.strip("\n")) for kind, words in _split(text) if words.strip()]


def _split(text: str) -> Iterator[tuple[str, str]]:
    end = 0
    for block in _BLOCK.finditer(text):
        yield "text", text[end : block.start()]
        yield ("code", block["code"]) if block["heading"] is None else ("heading", block["heading"])
        end = block.end()
    yield "text", text[end:]
