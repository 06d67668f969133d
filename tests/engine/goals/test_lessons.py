from datetime import UTC, datetime, timedelta

from supervision.engine.goals.lessons import MAX_LESSONS, LessonSource, RecalledLesson, relevant_lessons
from supervision.engine.settings import Goal

GOAL = Goal("coverage", 90, "Line coverage of the parser", "scripts/measure")


def lessons(*texts, goal=""):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    return [
        RecalledLesson(LessonSource.TASK, n, text, start + timedelta(days=n), goal)
        for n, text in enumerate(texts)
    ]


def texts(found):
    return [lesson.text for lesson in found]


def test_an_old_lesson_that_fits_beats_many_new_ones_that_do_not():
    known = lessons("Mocking the parsers left it uncovered", *(f"The logo is shade {n}" for n in range(50)))
    assert texts(relevant_lessons(GOAL, known)) == ["Mocking the parsers left it uncovered"]


def test_a_rare_shared_word_counts_for_more_than_a_common_one():
    known = lessons("The parser hides branches", *(f"Line {n} is too long" for n in range(20)))
    found = relevant_lessons(GOAL, known)
    assert (found[0].text, len(found)) == ("The parser hides branches", MAX_LESSONS)


def test_the_goals_own_latest_lessons_come_first_and_leave_room_for_others():
    known = lessons(*"abcdefgh", goal="coverage") + lessons("Coverage skips generated code", "h")
    assert texts(relevant_lessons(GOAL, known)) == ["h", "g", "f", "e", "Coverage skips generated code", "d"]
