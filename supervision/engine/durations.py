"""Lengths of time as people write and read them."""

import re

_UNITS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_PART = r"(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)\s*"


def parse_duration(text: str) -> float:
    """The seconds in "90s", "10m", "1h30m" or "2 days". A bare number is refused: its unit is a guess."""
    spelled = text.strip().lower()
    if len(spelled) > 64 or not re.fullmatch(f"(?:{_PART})+", spelled):
        raise ValueError(f'"{text}" is not a length of time; write it as "90s", "10m", "1h30m" or "2d"')
    return sum(float(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_PART, spelled))


def format_duration(seconds: float) -> str:
    """The two largest units, such as "1h 5m"."""
    if 0 < seconds < 1:
        return f"{seconds:.1g}s"
    left = max(round(seconds), 0)
    parts: list[tuple[int, str]] = []
    for unit, size in _UNITS.items():
        amount, left = divmod(left, size)
        if amount or parts:
            parts.append((amount, unit))
    return " ".join(f"{amount}{unit}" for amount, unit in parts[:2] if amount) or "0s"


def exact_duration(seconds: float) -> str:
    """For a form's field: `parse_duration` gives the same seconds back."""
    words = format_duration(seconds)
    if seconds >= 1 and parse_duration(words) == seconds:
        return words
    return f"{int(seconds) if seconds == int(seconds) else seconds}s"
