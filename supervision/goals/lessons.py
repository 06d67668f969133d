"""A project's lessons are its invalidated hypotheses, what earlier tasks did, and people's notes."""

from django.db import transaction
from django.db.models import Q

from supervision.engine.errors import Refused
from supervision.engine.goals.lessons import LessonSource, RecalledLesson, relevant_lessons
from supervision.engine.text import one_line, printable
from supervision.models import CorrectiveTask, Goal, Hypothesis, Lesson, Project
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind

MAX_LESSON_CHARS = 4000

_MAX_CONSIDERED = 2000


def lessons_for_goal(goal: Goal) -> list[RecalledLesson]:
    return relevant_lessons(goal.spec, search_lessons(goal.project))


def search_lessons(project: Project, search: str = "") -> list[RecalledLesson]:
    """Returns the latest lessons of each kind that hold every word of `search`, newest first."""
    lessons = project.lessons.select_related("goal")
    hypotheses = Hypothesis.objects.filter(change__project=project, struck=False).select_related("change")
    for word in printable(search).split()[:10]:
        lessons = lessons.filter(Q(text__icontains=word) | Q(goal__name__icontains=word))
        hypotheses = hypotheses.filter(
            Q(invalidated_approach__icontains=word)
            | Q(failure_reason__icontains=word)
            | Q(change__name__icontains=word)
        )
    goal_of = dict(CorrectiveTask.objects.filter(goal__project=project).values_list("change", "goal__name"))
    found = [as_recalled(lesson) for lesson in lessons.order_by("-pk")[:_MAX_CONSIDERED]]
    found += [
        _from_hypothesis(each, goal_of.get(each.change.name, ""))
        for each in hypotheses.order_by("-pk")[:_MAX_CONSIDERED]
    ]
    return sorted(found, key=lambda lesson: lesson.at, reverse=True)


def as_recalled(lesson: Lesson) -> RecalledLesson:
    source = LessonSource.TASK if lesson.task_id else LessonSource.NOTE
    return RecalledLesson(
        source, lesson.pk, lesson.text, lesson.created_at, lesson.goal.name if lesson.goal else ""
    )


@transaction.atomic
def add_note(*, project: Project, text: str, actor: str, goal: Goal | None = None) -> Lesson:
    """A note on a goal is always offered for that goal; any other, where its words fit."""
    lesson = project.lessons.create(text=_validate_text(text), goal=goal, author=printable(actor))
    _audit_lesson(lesson, actor, AuditKind.LESSON_ADDED, after=lesson.text)
    return lesson


@transaction.atomic
def edit_lesson(*, lesson: Lesson, text: str, actor: str) -> None:
    before = lesson.text
    lesson.text = _validate_text(text)
    lesson.save(update_fields=["text"])
    _audit_lesson(lesson, actor, AuditKind.LESSON_EDITED, before=before, after=lesson.text)


@transaction.atomic
def delete_lesson(*, lesson: Lesson, actor: str) -> None:
    Lesson.objects.filter(pk=lesson.pk).delete()
    _audit_lesson(lesson, actor, AuditKind.LESSON_DELETED, before=lesson.text)


def _from_hypothesis(hypothesis: Hypothesis, goal: str) -> RecalledLesson:
    text = (
        f"Tried on {hypothesis.change.name}: {one_line(hypothesis.invalidated_approach, 320)} "
        f"Why it failed: {one_line(hypothesis.failure_reason, 280)}"
    )
    return RecalledLesson(LessonSource.HYPOTHESIS, hypothesis.pk, text, hypothesis.created_at, goal)


def _validate_text(text: str) -> str:
    if not text.strip():
        raise Refused("The lesson is empty. Write it, then save.")
    if len(text) > MAX_LESSON_CHARS:
        raise Refused(
            f"A lesson has at most {MAX_LESSON_CHARS:,} characters. Shorten it, or split it in two."
        )
    return printable(text).strip()


def _audit_lesson(lesson: Lesson, actor: str, kind: AuditKind, **data: str) -> None:
    verb = kind.verb
    reason = f"{actor} {verb} a lesson: {one_line(lesson.text)}"
    record(actor, kind, reason, project=lesson.project, data=data)
