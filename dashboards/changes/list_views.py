"""Making changes from a pasted list. The person sees how it was read before anything is written."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from dashboards.access import Role, actor_of, requires
from dashboards.changes.forms import ListForm
from dashboards.form_pages import form_page, posted
from dashboards.projects.pages import project_page
from dashboards.refusals import refusals_on
from supervision.engine.harness.presets import Preset
from supervision.engine.text import counted
from supervision.engine.work_list import Item, LeftOut, read_list
from supervision.models import Project
from supervision.runs.actions import lists
from supervision.workspace.changes.listed import ListedChange

_TEMPLATE = "changes/list.html"


@dataclass(frozen=True)
class Row:
    """An item, with the orders that its buttons ask for. An order is the items' line numbers."""

    change: ListedChange
    up: str
    down: str
    without: str


@requires(Role.OPERATOR)
@project_page(posting=Role.OPERATOR)
def new_list(request: HttpRequest, project: Project) -> HttpResponse:
    form = ListForm(project, posted(request))
    context: dict[str, object] = {"project": project, "form": form}
    if form.is_valid():
        with refusals_on(form, "text"):
            found = read_list(form.cleaned_data["text"], "The list")
            items = _in_order(found.items, form.chosen_order())
            if "create" in request.POST and form.was_shown():
                return _create(request, project, form, items)
            changes = lists.preview_changes(project, items)
            dropped = [LeftOut(item.line, item.title, "by you") for item in found.items if item not in items]
            context |= {
                "rows": [_row(changes, index) for index in range(len(changes))],
                "left_out": [*found.left_out, *dropped],
                "order": _order_of(changes),
                "new": sum(each.is_new for each in changes),
                "is_read": True,
            }
            return render(request, _TEMPLATE, context)
    return form_page(request, _TEMPLATE, context)


def _create(request: HttpRequest, project: Project, form: ListForm, items: list[Item]) -> HttpResponse:
    listed = lists.create_changes(
        project=project,
        items=items,
        actor=actor_of(request),
        agent=form.cleaned_data["agent"] or None,
        preset=Preset(form.cleaned_data["preset"] or form.initial["preset"]),
    )
    if made := sum(each.is_new for each in listed):
        messages.success(request, f"Wrote {counted(made, 'change')}. Nothing runs until you start it.")
    waiting = lists.never_run(project)
    names = [each.name for each in listed if each.name in waiting]
    if not names:
        messages.info(request, "No item of the list is waiting for its first run.")
        return redirect("projects:detail", project.pk)
    return redirect(
        f"{reverse('changes:queue', args=[project.pk])}?{urlencode({'change': names}, doseq=True)}"
    )


def _in_order(items: list[Item], lines: list[str] | None) -> list[Item]:
    if lines is None:
        return items
    by_line = {str(item.line): item for item in items}
    return [by_line[line] for line in dict.fromkeys(lines) if line in by_line]


def _row(changes: list[ListedChange], index: int) -> Row:
    change = changes[index]
    others = changes[:index] + changes[index + 1 :]

    def placed_at(place: int) -> str:
        return _order_of([*others[:place], change, *others[place:]])

    return Row(change, placed_at(max(index - 1, 0)), placed_at(index + 1), _order_of(others))


def _order_of(changes: list[ListedChange]) -> str:
    return ",".join(str(each.item.line) for each in changes)
