import json
from difflib import unified_diff
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.access import Role, actor_of, role_of
from dashboards.changes.lookups import find_change
from dashboards.configuration.controls import lay_out
from dashboards.configuration.documents import naming_problems
from dashboards.configuration.editor import Broken, Editor, Review
from dashboards.configuration.fields import Values, fields_in
from dashboards.configuration.harness import HarnessEditor
from dashboards.configuration.posted import after_button, disk_edits, edits_in, opened_values
from dashboards.configuration.toml import TomlEditor
from dashboards.projects.pages import project_page
from supervision.engine.errors import Refused
from supervision.models import Project

Context = dict[str, Any]


@project_page(posting=Role.ADMIN)
def project_settings(request: HttpRequest, project: Project) -> HttpResponse:
    return _edit(request, TomlEditor(project), {"project": project})


@project_page(posting=Role.ADMIN)
def global_harness(request: HttpRequest, project: Project) -> HttpResponse:
    return _edit(request, HarnessEditor(project, None), {"project": project})


@project_page(posting=Role.OPERATOR)
def change_harness(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    change = find_change(project, name)
    if change.is_open:
        return _edit(request, HarnessEditor(project, name), {"project": project, "change": change})
    gone = f"{name} is archived or not in the checkout, so it has no harness to edit."
    if request.method == "POST":
        raise Refused(gone)
    messages.warning(request, gone)
    return redirect("changes:detail", project.pk, name)


def _edit(request: HttpRequest, editor: Editor, context: Context) -> HttpResponse:
    context |= {"editor": editor, "can_save": (role_of(request.user) or 0) >= editor.role}
    if request.method == "POST":
        return (_post_text if "text" in request.POST else _post_form)(request, editor, context)
    try:
        values = editor.values()
    except Broken as broken:
        return _text_page(request, editor, context | {"text": editor.text(), "problem": str(broken)})
    if "text" in request.GET:
        return _text_page(request, editor, context | {"text": editor.text()})
    context |= {"opened": json.dumps(values), "fingerprint": editor.fingerprint}
    return _form_page(request, editor, values, editor.review(values), context)


def _post_form(request: HttpRequest, editor: Editor, context: Context) -> HttpResponse:
    """Every edit comes here to be judged and drawn again. Only the Save button writes."""
    intent = request.POST.get("intent", "")
    seen = request.POST.get("fingerprint", "")
    on_disk = editor.values()
    opened = opened_values(request.POST, on_disk)
    values = on_disk | edits_in(request.POST, editor.sections, opened)
    if intent != "save":
        values = editor.settled(after_button(intent, editor.sections, values))
    review = editor.review(values)
    review.problems[:0] = naming_problems(editor.sections, values)
    if intent == "save" and seen != editor.fingerprint:
        context |= {"is_stale": True, "disk_edits": disk_edits(editor.sections, opened, on_disk, values)}
        opened = on_disk
        seen = editor.fingerprint
    elif intent == "save" and not review.problems:
        try:
            editor.save(values, actor_of(request))
            return _saved(request, editor)
        except Refused as refusal:
            review.problems.append(("", str(refusal)))
    context |= {"opened": json.dumps(opened), "fingerprint": seen, "was_refused": intent == "save"}
    return _form_page(request, editor, values, review, context)


def _form_page(
    request: HttpRequest, editor: Editor, values: Values, review: Review, context: Context
) -> HttpResponse:
    on_disk = editor.values()
    context |= review.context | {
        "cards": lay_out(review, values),
        "undrawn": sorted(values.keys() - {field.key for field in fields_in(review.sections)}),
        "problems": [message for _, message in review.problems],
        "unsaved": sum(values[key] != on_disk[key] for key in values),
    }
    status = HTTPStatus.UNPROCESSABLE_ENTITY if context.get("was_refused") else HTTPStatus.OK
    return render(request, editor.template, context, status=status)


def _post_text(request: HttpRequest, editor: Editor, context: Context) -> HttpResponse:
    text = request.POST["text"].replace("\r\n", "\n")
    if request.POST.get("fingerprint") != editor.fingerprint:
        lines = unified_diff(editor.text().splitlines(), text.splitlines(), "on disk", "yours", lineterm="")
        context |= {"is_stale": True, "difference": "\n".join(lines)}
    else:
        try:
            editor.save_text(text, actor_of(request))
            return _saved(request, editor)
        except Refused as refusal:
            context |= {"problem": str(refusal)}
    return _text_page(request, editor, context | {"text": text}, HTTPStatus.UNPROCESSABLE_ENTITY)


def _text_page(request: HttpRequest, editor: Editor, context: Context, status: int = 200) -> HttpResponse:
    return render(request, "configuration/text.html", context, status=status)


def _saved(request: HttpRequest, editor: Editor) -> HttpResponse:
    messages.success(request, f"Saved {editor.path.name}. Runs read it when they start, and on Retry.")
    return redirect(request.get_full_path().partition("?")[0])
