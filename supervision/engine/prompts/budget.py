"""Fitting notes into a number of tokens, cutting the least useful first."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from supervision.engine.prompts.tokens import estimate_tokens

_BREAK = "\n\n"


class Worth(IntEnum):
    """What a retry needs most comes first."""

    SITUATION = auto()
    ROOT_FAULT = auto()
    REVIEW = auto()
    NARROWED_COMMAND = auto()
    OPEN_TASKS = auto()
    LATEST_HYPOTHESIS = auto()
    ROOT_SOURCE = auto()
    EXEMPLAR_PLACE = auto()
    NEXT_FAULT = auto()
    FIXED = auto()
    RECENT_HYPOTHESIS = auto()
    EXEMPLAR_CODE = auto()
    NEXT_SOURCE = auto()
    MORE_FAULTS = auto()
    OLD_HYPOTHESIS = auto()
    MORE_SOURCE = auto()


@dataclass(frozen=True)
class Note:
    heading: str  # printed once, above the first note kept that has it
    worth: Worth
    text: str


def fit(notes: Sequence[Note], tokens: int) -> str:
    """The worthiest notes that fit, in the order given. A note is kept whole or not at all."""
    kept: set[int] = set()
    headings: set[str] = set()
    for index, note in sorted(enumerate(notes), key=lambda numbered: numbered[1].worth):
        parts = [note.text] if note.heading in headings else [note.heading, note.text]
        cost = sum(estimate_tokens(part + _BREAK) for part in parts)
        if cost <= tokens:
            tokens -= cost
            kept.add(index)
            headings.add(note.heading)
    sections: dict[str, list[str]] = {}
    for index in sorted(kept):
        sections.setdefault(notes[index].heading, []).append(notes[index].text)
    return _BREAK.join(part for heading, texts in sections.items() for part in (heading, *texts))
