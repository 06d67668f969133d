"""The message of a landed commit."""

import re
import textwrap
from collections.abc import Sequence

from supervision.engine.text import one_line, printable, shorten

MAX_TITLE_CHARACTERS = 200

_WIDTH = 72
_SECTION_CHARACTERS = 4000
# Git takes a line that starts so for the end of the message, and would not see the trailers after it.
_ENDS_A_MESSAGE = re.compile(r"---|diff -|Index: |. -+ >8 -+")


def subject_from(template: str, *, title: str, change: str) -> str:
    values = {"{title}": title, "{change}": change}
    filled = re.sub(r"\{title\}|\{change\}", lambda found: values[found[0]], template)
    return one_line(filled, limit=len(filled))


def commit_message(subject: str, sections: Sequence[str], trailers: Sequence[tuple[str, str]]) -> str:
    """The sections are an agent's words. The trailers come last, so nothing in those can pass for one."""
    body = [_wrapped(section) for section in sections if section.strip()]
    footer = "\n".join(f"{key}: {one_line(value)}" for key, value in dict.fromkeys(trailers))
    return "\n\n".join([subject, *body, footer]) + "\n"


def _wrapped(text: str) -> str:
    lines = []
    for line in shorten(printable(text).strip(), _SECTION_CHARACTERS).split("\n"):
        lines += textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False) or [""]
    return "\n".join(f"  {line}" if _ENDS_A_MESSAGE.match(line) else line for line in lines)
