import json
from collections.abc import Callable
from difflib import unified_diff
from functools import partial
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.access import Role, actor_of, role_of
from dashboards.changes.lookups import find_change
from dashboards.configuration.controls import form_sections
from dashboards.configuration.documents import naming_problems
from dashboards.configuration.editor import Editor, FormReview, InvalidFile
from dashboards.configuration.fields import Values, fields_in
from dashboards.configuration.harness import HarnessEditor
from dashboards.configuration.posted import after_button, opened_values, typed_values
from dashboards.configuration.three_way import ThreeWayMerge
from dashboards.configuration.toml import TomlEditor
from dashboards.projects.pages import project_page
from supervision.engine.errors import Refused
from supervision.models import Project
from supervision.workspace.files.save import ChangedOnDisk

Context = dict[str, Any]


@project_page(posting=Role.ADMIN)
def project_settings(request: HttpRequest, project: Project) -> HttpResponse:
    return _edit(request, partial(TomlEditor, project), {"project": project})


@project_page(posting=Role.ADMIN)
def global_harness(request: HttpRequest, project: Project) -> HttpResponse:
    return _edit(request, partial(HarnessEditor, project, None), {"project": project})


@project_page(posting=Role.OPERATOR)
def change_harness(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    change = find_change(project, name)
    if change.is_open:
        return _edit(request, partial(HarnessEditor, project, name), {"project": project, "change": change})
    gone = f"{name} is archived or not in the checkout, so it has no harness to edit."
    if request.method == "POST":
        raise Refused(gone)
    messages.warning(request, gone)
    return redirect("changes:detail", project.pk, name)


def _edit(request: HttpRequest, open_editor: Callable[[], Editor], context: Context) -> HttpResponse:
    try:
        return _answer(request, open_editor(), context)
    except ChangedOnDisk:  # Another save won the race, so this one is judged against what that wrote.
        return _answer(request, open_editor(), context)


def _answer(request: HttpRequest, editor: Editor, context: Context) -> HttpResponse:
    context = context | {"editor": editor, "can_save": (role_of(request.user) or 0) >= editor.role}
    if request.method == "POST":
        return (_post_text if "text" in request.POST else _post_form)(request, editor, context)
    try:
        values = editor.values()
    except InvalidFile as invalid:
        return _text_page(request, editor, context | {"text": editor.text(), "problem": str(invalid)})
    if "text" in request.GET:
        return _text_page(request, editor, context | {"text": editor.text()})
    context |= {"fingerprint": editor.fingerprint}
    return _form_page(request, editor, values, values, _review(editor, values), context)


def _post_form(request: HttpRequest, editor: Editor, context: Context) -> HttpResponse:
    """Every edit comes here to be judged and drawn again. Until Save, the form holds only the person's."""
    intent = request.POST.get("intent", "")
    seen = request.POST.get("fingerprint", "")
    on_disk = editor.values()
    opened = opened_values(request.POST, editor.sections, on_disk)
    typed = typed_values(request.POST, editor.sections, opened)
    if intent != "save":
        values = editor.settled(after_button(intent, editor.sections, typed))
        return _form_page(
            request, editor, opened, values, _review(editor, values), context | {"fingerprint": seen}
        )

    merge = ThreeWayMerge(editor.sections, opened, typed, on_disk)
    review = _review(editor, merge.values)
    if seen != editor.fingerprint or merge.has_conflict:
        if merge.values == on_disk:  # The file has these edits already, as after a Save that was sent twice.
            return _saved(request, editor)
        context |= {"is_stale": True, "disk_edits": merge.disk_edits}
    elif not review.problems:
        if not (problem := _refusal_of(partial(editor.save, merge.values, actor_of(request)))):
            return _saved(request, editor)
        review.problems.append(("", problem))
    context |= {"fingerprint": editor.fingerprint, "was_refused": True}
    return _form_page(request, editor, on_disk, merge.values, review, context)


def _review(editor: Editor, values: Values) -> FormReview:
    review = editor.review(values)
    review.problems[:0] = naming_problems(editor.sections, values)
    return review


def _form_page(
    request: HttpRequest, editor: Editor, opened: Values, values: Values, review: FormReview, context: Context
) -> HttpResponse:
    """`values` are `opened` with the person's edits, and nothing else."""
    context |= review.context | {
        "opened": json.dumps(opened),
        "cards": form_sections(review, values),
        "undrawn": sorted(values.keys() - {field.key for field in fields_in(review.sections)}),
        "problems": [message for _, message in review.problems],
        "unsaved": sum(values[key] != opened[key] for key in values),
    }
    status = HTTPStatus.UNPROCESSABLE_ENTITY if context.get("was_refused") else HTTPStatus.OK
    return render(request, editor.template, context, status=status)


def _post_text(request: HttpRequest, editor: Editor, context: Context) -> HttpResponse:
    text = request.POST["text"].replace("\r\n", "\n")
    if request.POST.get("fingerprint") != editor.fingerprint and not editor.says(text):
        lines = unified_diff(editor.text().splitlines(), text.splitlines(), "on disk", "yours", lineterm="")
        context |= {"is_stale": True, "difference": "\n".join(lines)}
    elif problem := _refusal_of(partial(editor.save_text, text, actor_of(request))):
        context |= {"problem": problem}
    else:
        return _saved(request, editor)
    return _text_page(request, editor, context | {"text": text}, HTTPStatus.UNPROCESSABLE_ENTITY)


def _refusal_of(save: Callable[[], None]) -> str:
    """Saves, and returns why that was refused, if it was."""
    try:
        save()
    except ChangedOnDisk:
        raise
    except Refused as refusal:
        return str(refusal)
    return ""


def _text_page(request: HttpRequest, editor: Editor, context: Context, status: int = 200) -> HttpResponse:
    return render(request, "configuration/text.html", context, status=status)


def _saved(request: HttpRequest, editor: Editor) -> HttpResponse:
    messages.success(
        request, f"Saved {editor.path.name}. It applies to runs that start or are retried from now on."
    )
    return redirect(request.get_full_path().partition("?")[0])
