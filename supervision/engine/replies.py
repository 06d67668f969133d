"""Reading an agent's last message for a question, and for what it assumed."""

import re
from collections.abc import Iterator

from supervision.engine.text import one_line

_QUESTION_CHARACTERS = 2_000
_ASSUMPTION_CHARACTERS = 500

_BULLET = re.compile(r"\s*(?:[-*+•]|\(?(?:\d{1,2}|[A-Za-z])[.)])\s+")
_ENDS_IN_A_QUESTION = re.compile(
    r"[^\s?] ?[?\uff1f\u061f]+[\s*_)\"'”]*"
    r"(?:\s\([^()]*\)\.?|\s(?:please|let me know|tell me|once|I(?:'ll| will| can| need))\b[^\n]*)?\Z",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"[#*_`\s]*+(?:what I assumed|(?:I )?assumed|(?:my )?assumptions?(?: made| \d+)?)"
    r"[*_`\s]*+(?::[*_]*+(?P<text>.*)|$)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_ASSUMES = re.compile(r"\bI(?:'ve| have| also|'m| am)? assum(?:ed?|ing)\b|^Assumed\b")
_NOTHING = re.compile(r"(?:I assumed )?(?:none|nothing|n/a)(?: made| needed)?\W*", re.IGNORECASE)


def closing_question(reply: str) -> str:
    """Returns the end of a reply if that is a question, or one with its choices."""
    reply = reply.strip()
    if len(reply) > _QUESTION_CHARACTERS:
        reply = "…" + reply[1 - _QUESTION_CHARACTERS :]
    lines = reply.split("\n")
    while lines:
        if _ENDS_IN_A_QUESTION.search("\n".join(lines)):
            return reply
        last = lines.pop()
        if last.strip() and not _BULLET.match(last):
            break
    return ""


def read_assumptions(reply: str, prompt: str = "") -> list[str]:
    """Reads `Assumed:` lines, a list under such a heading, and sentences that say "I assumed".

    A program may echo its prompt, so what the prompt says is not the agent's assumption.
    """
    echoed = {line.strip() for line in prompt.split("\n")}
    found = [text for line, text in _assumptions(reply) if line.strip() not in echoed]
    texts = [one_line(text, _ASSUMPTION_CHARACTERS) for text in found]
    return list(dict.fromkeys(text for text in texts if text and not _NOTHING.fullmatch(text)))


def _assumptions(reply: str) -> Iterator[tuple[str, str]]:
    """Yields each assumption after the line that holds it."""
    is_in_list = is_in_code = False
    for line in reply.split("\n"):
        if line.lstrip().startswith("```"):
            is_in_code = not is_in_code
        if is_in_code or not line.strip():
            continue
        bullet = _BULLET.match(line)
        text = line[bullet.end() :] if bullet else line.strip()
        if label := _LABEL.match(text):
            stated = (label["text"] or "").strip()
            is_in_list = not stated
            yield line, stated
        elif is_in_list and bullet:
            yield line, text
        else:
            is_in_list = is_in_list and line[0].isspace()
            sentences = filter(_ASSUMES.search, _SENTENCE_END.split(text))
            yield from ((line, sentence.removeprefix("Assumed:")) for sentence in sentences)
