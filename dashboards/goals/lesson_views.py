"""These pages list, search and edit a project's lessons."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from dashboards.access import Role, actor_of, require, requires
from dashboards.changes.forms import HypothesisForm
from dashboards.form_pages import form_page, posted
from dashboards.goals.forms import LessonForm, NewLessonForm
from dashboards.goals.lookups import chosen_project
from dashboards.refusals import refusals_on
from supervision.goals import lessons
from supervision.models import Hypothesis, Lesson, Project
from supervision.runs import actions

_PAGE_SIZE = 30


def lesson_list(request: HttpRequest) -> HttpResponse:
    if request.method not in ("GET", "HEAD"):
        require(request.user, Role.OPERATOR)
    projects = Project.objects.all()
    project = chosen_project(request) or projects.first()
    if project is None:
        return render(request, "goals/lessons.html")
    search = request.GET.get("q", "")
    page = Paginator(lessons.search_lessons(project, search), _PAGE_SIZE).get_page(request.GET.get("page"))
    return _save_or_show(
        request,
        NewLessonForm(posted(request), project),
        lambda **values: lessons.add_note(project=project, **values),
        "goals/lessons.html",
        {"project": project, "projects": projects, "search": search, "page": page},
    )


@requires(Role.OPERATOR)
def edit_lesson(request: HttpRequest, lesson_id: int) -> HttpResponse:
    lesson = get_object_or_404(Lesson, pk=lesson_id)
    return _save_or_show(
        request,
        LessonForm(posted(request), initial=vars(lesson)),
        lambda **values: lessons.edit_lesson(lesson=lesson, **values),
        "goals/lesson_form.html",
        {"project": lesson.project},
    )


@requires(Role.OPERATOR)
def edit_hypothesis(request: HttpRequest, hypothesis_id: int) -> HttpResponse:
    hypothesis = get_object_or_404(Hypothesis, pk=hypothesis_id)
    return _save_or_show(
        request,
        HypothesisForm(posted(request), initial=vars(hypothesis)),
        lambda **values: actions.edit_hypothesis(hypothesis=hypothesis, **values),
        "goals/lesson_form.html",
        {"project": hypothesis.change.project},
    )


@require_POST
@requires(Role.OPERATOR)
def delete_lesson(request: HttpRequest, lesson_id: int) -> HttpResponse:
    lesson = get_object_or_404(Lesson, pk=lesson_id)
    lessons.delete_lesson(lesson=lesson, actor=actor_of(request))
    return _back_to_lessons(request, lesson.project, "Deleted. The audit trail keeps its text.")


def _save_or_show(
    request: HttpRequest, form: Form, save: Callable[..., object], template: str, context: dict[str, Any]
) -> HttpResponse:
    if form.is_valid():
        with refusals_on(form):
            save(actor=actor_of(request), **form.cleaned_data)
            return _back_to_lessons(request, context["project"], "Saved the lesson.")
    return form_page(request, template, context | {"form": form})


def _back_to_lessons(request: HttpRequest, project: Project, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(reverse("goals:lessons", query={"project": project.pk}))
