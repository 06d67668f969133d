"""A change's name is made from a person's words, in the lower-case ASCII that OpenSpec allows."""

import re
import unicodedata

from anyascii import anyascii

from supervision.engine.text import one_line


def slug(words: str, most: int) -> str:
    """Joins as many whole words as fit with hyphens. Other scripts are spelt in Latin letters."""
    letters = "".join(map(_in_latin, unicodedata.normalize("NFKC", one_line(words))))
    joined = "-".join(re.findall("[a-z0-9]+", re.sub("['’]", "", letters.lower())))
    return joined if len(joined) <= most else joined[: most + 1].rsplit("-", 1)[0][:most]


def _in_latin(character: str) -> str:
    """A symbol is left as it is, and so only parts two words."""
    if unicodedata.name(character, "").startswith("CJK"):  # These are written with no spaces.
        return f" {anyascii(character)} "
    return anyascii(character) if unicodedata.category(character)[0] in "LMN" else character
