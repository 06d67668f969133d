"""This module chooses the few lessons that bear on a goal."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from supervision.engine.settings import Goal

MAX_LESSONS = 6

_MAX_OWN_LESSONS = 4  # leaves room for what was learned elsewhere
_STEM_LETTERS = 6
_WORD = re.compile(r"[^\W\d_]{2,}")
_IDEOGRAPHS = re.compile("[\u3040-\u9fff]+")
_ENDING = re.compile(r"(?<=...)(?:ing|age|ed|es|s|e)$")
_COMMON = re.compile(
    "a[nst]|and|are|all|any|be|but|by|for|from|ha[sd]|have|i[nfst]|its|no|not|o[fnr]|per|than|that|the|this"
    "|to|was|we|were|with|least|most|number|count|goal|task|sh|bash|cat|echo|grep|wc|py|python|txt|scripts?"
)


class LessonSource(StrEnum):
    HYPOTHESIS = "hypothesis"
    TASK = "task"
    NOTE = "note"


@dataclass(frozen=True)
class RecalledLesson:
    source: LessonSource
    id: int
    text: str
    at: datetime
    goal: str = ""  # the goal that it was learned on, if any


def relevant_lessons(goal: Goal, lessons: Sequence[RecalledLesson]) -> list[RecalledLesson]:
    """Returns the goal's own latest lessons, then those that share the rarest words with it."""
    by_text = {lesson.text: lesson for lesson in sorted(lessons, key=lambda each: each.goal == goal.name)}
    distinct = sorted(by_text.values(), key=lambda lesson: lesson.at, reverse=True)
    own = [lesson for lesson in distinct if lesson.goal == goal.name]
    own.sort(key=lambda lesson: lesson.source is not LessonSource.NOTE)  # a person's word comes first
    others = [lesson for lesson in distinct if lesson.goal != goal.name]
    related = _rank_by_similarity(f"{goal.name} {goal.description} {goal.command or ''}", others)
    return [*own[:_MAX_OWN_LESSONS], *related, *own[_MAX_OWN_LESSONS:]][:MAX_LESSONS]


def _rank_by_similarity(query: str, lessons: Sequence[RecalledLesson]) -> list[RecalledLesson]:
    """A rare word counts for more than a common one, and a long lesson's words for less."""
    wanted = _stems(query)
    stems = [_stems(lesson.text) for lesson in lessons]
    holders = Counter(stem for each in stems for stem in each & wanted)
    scores = [
        sum(math.log(1 + len(lessons) / holders[stem]) for stem in each & wanted) / math.log(20 + len(each))
        for each in stems
    ]
    ranked = sorted(zip(scores, lessons, strict=True), key=lambda pair: -pair[0])
    return [lesson for score, lesson in ranked if score > 0]


def _stems(text: str) -> set[str]:
    words = _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    pairs = {run[at : at + 2] for run in _IDEOGRAPHS.findall(text) for at in range(len(run) - 1)}
    return pairs | {_ENDING.sub("", word)[:_STEM_LETTERS] for word in words if not _COMMON.fullmatch(word)}
