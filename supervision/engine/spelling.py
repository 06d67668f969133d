"""Guessing which name a person meant."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_COMPARED = 200
_MOST_OFFERED = 3


def nearest(written: str, names: Iterable[str]) -> str | None:
    """The name most like the written one, whatever its case, or None where none is close."""
    by_lowercase = {name.lower(): name for name in names}
    lowercase = written[:_LONGEST_COMPARED].lower()
    close = get_close_matches(lowercase, by_lowercase, n=1, cutoff=0.7) or [
        name for name in by_lowercase if len(lowercase) > 2 and name.startswith(lowercase)
    ]
    return by_lowercase[close[0]] if close else None


def near_names(written: str, names: Iterable[str]) -> list[str]:
    """The names like the written one, then those that hold it."""
    by_lowercase = {name.lower(): name for name in names}
    lowercase = written[:_LONGEST_COMPARED].lower()
    close = get_close_matches(lowercase, by_lowercase, n=_MOST_OFFERED, cutoff=0.7)
    holding = [name for name in by_lowercase if len(lowercase) > 2 and lowercase in name]
    return [by_lowercase[name] for name in dict.fromkeys(close + holding)][:_MOST_OFFERED]


def correction(written: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, or else all of them."""
    known = list(names)
    meant = nearest(written, known)
    return f'Did you mean "{meant}"?' if meant else f"Use one of: {', '.join(known)}."
