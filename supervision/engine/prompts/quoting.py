"""Putting other people's and programs' text in a prompt, so that it can't pass for the prompt's own words."""

import re
from collections.abc import Sequence

from supervision.engine.prompts.tokens import keep_start
from supervision.engine.text import one_line, printable

_BACKTICKS = re.compile("`+")
_TOKENS_PER_ITEM = 12


def fenced(text: str, kind: str = "data") -> str:
    """A Markdown block whose fence is longer than any run of backticks in it, so the text can't close it."""
    fence = "`" * max(3, _longest_backticks(text) + 1)
    body = text.strip("\n")
    return f"{fence}{kind}\n{body}\n{fence}"


def excerpt(text: str, tokens: int) -> str:
    """The start of a program's output or of a file, printable, bounded and fenced."""
    return fenced(keep_start(printable(text[: tokens * 16]), tokens))


def code(text: str) -> str:
    """A code span that the text can't close."""
    ticks = "`" * (_longest_backticks(text) + 1)
    padding = " " if len(ticks) > 1 else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def name(text: str) -> str:
    """A path, or the name of an agent, gate or function, as a short code span."""
    return code(keep_start(one_line(text), 60))


def listing(items: Sequence[str], tokens: int) -> str:
    """The first items, one a line and fenced, and how many they stand for."""
    most = tokens // _TOKENS_PER_ITEM
    first = "\n".join(one_line(item) for item in items[:most])
    kept = keep_start(first, tokens)
    is_whole = len(items) <= most and kept == first
    return fenced(kept) if is_whole else f"{fenced(kept)}\n({len(items):,} in all.)"


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)
