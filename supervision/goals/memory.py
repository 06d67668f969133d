"""A project's lessons: its invalidated hypotheses, what earlier tasks did, and people's notes."""

from django.db import transaction
from django.db.models import Q

from supervision.engine.errors import Refused
from supervision.engine.goals.lessons import Recalled, Source, relevant
from supervision.engine.text import one_line, printable
from supervision.models import CorrectiveTask, Goal, Hypothesis, Lesson, Project
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind

MAX_LESSON_CHARS = 4000

_MOST_CONSIDERED = 2000


def recall(goal: Goal) -> list[Recalled]:
    return relevant(goal.spec, lessons_of(goal.project))


def lessons_of(project: Project, search: str = "") -> list[Recalled]:
    """Those that hold every word of `search`, newest first: the latest of each kind."""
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
    found = [as_recalled(lesson) for lesson in lessons.order_by("-pk")[:_MOST_CONSIDERED]]
    found += [
        _from_hypothesis(each, goal_of.get(each.change.name, ""))
        for each in hypotheses.order_by("-pk")[:_MOST_CONSIDERED]
    ]
    return sorted(found, key=lambda lesson: lesson.at, reverse=True)


def as_recalled(lesson: Lesson) -> Recalled:
    source = Source.TASK if lesson.task_id else Source.NOTE
    return Recalled(
        source, lesson.pk, lesson.text, lesson.created_at, lesson.goal.name if lesson.goal else ""
    )


@transaction.atomic
def add_note(*, project: Project, text: str, actor: str, goal: Goal | None = None) -> Lesson:
    """A note on a goal is always offered for that goal; any other, where its words fit."""
    lesson = project.lessons.create(text=_written(text), goal=goal, author=printable(actor))
    _record(lesson, actor, AuditKind.LESSON_ADDED, after=lesson.text)
    return lesson


@transaction.atomic
def edit_lesson(*, lesson: Lesson, text: str, actor: str) -> None:
    before = lesson.text
    lesson.text = _written(text)
    lesson.save(update_fields=["text"])
    _record(lesson, actor, AuditKind.LESSON_EDITED, before=before, after=lesson.text)


@transaction.atomic
def delete_lesson(*, lesson: Lesson, actor: str) -> None:
    Lesson.objects.filter(pk=lesson.pk).delete()
    _record(lesson, actor, AuditKind.LESSON_DELETED, before=lesson.text)


def _from_hypothesis(hypothesis: Hypothesis, goal: str) -> Recalled:
    text = (
        f"Tried on {hypothesis.change.name}: {one_line(hypothesis.invalidated_approach, 320)} "
        f"Why it failed: {one_line(hypothesis.failure_reason, 280)}"
    )
    return Recalled(Source.HYPOTHESIS, hypothesis.pk, text, hypothesis.created_at, goal)


def _written(text: str) -> str:
    if not text.strip():
        raise Refused("The lesson is empty. Write it, then save.")
    if len(text) > MAX_LESSON_CHARS:
        raise Refused(
            f"A lesson has at most {MAX_LESSON_CHARS:,} characters. Shorten it, or split it in two."
        )
    return printable(text).strip()


def _record(lesson: Lesson, actor: str, kind: AuditKind, **data: str) -> None:
    verb = kind.verb
    reason = f"{actor} {verb} a lesson: {one_line(lesson.text)}"
    record(actor, kind, reason, project=lesson.project, data=data)
