"""The limits on what a person writes for an agent."""

from supervision.engine.errors import Refused
from supervision.engine.text import printable

MAX_TEXT_CHARACTERS = 20_000


def check_length(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refused(
            f"That is {len(text):,} characters, and the most is {MAX_TEXT_CHARACTERS:,}. "
            "Shorten it, or put it in a file of the change and point to that."
        )
    return text.strip()


def required_text(text: str, what: str) -> str:
    if not text.strip():
        raise Refused(f"{what} is empty. Write it, then save.")
    return printable(check_length(text))
