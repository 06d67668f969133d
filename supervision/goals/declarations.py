"""These functions add, edit and remove a goal in zqk.toml, and leave the rest of the file as it was."""

from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit import TOMLDocument

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.goals.actions import goals_of
from supervision.goals.sync import REMOVED, withdraw_task
from supervision.models import Goal, Project
from supervision.runs.actions.settings import edit_settings


def save_goal(
    *,
    project: Project,
    name: str,
    values: Mapping[str, Any],
    is_new: bool,
    fingerprint: str | None,
    actor: str,
) -> Goal:
    """Sets the keys in `values`, and drops those that are None. `fingerprint` is the file's, as read."""

    def add(document: TOMLDocument) -> None:
        entry = {"name": name} | {key: value for key, value in values.items() if value is not None}
        if "goals" not in document:
            document["goals"] = tomlkit.aot()
        _entries(document).append(entry)

    def edit(document: TOMLDocument) -> None:
        entry = _entries(document)[_index_of(document, name)]
        for key, value in values.items():
            if value is None:
                entry.pop(key, None)
            else:
                entry[key] = value

    edit_settings(
        project=project, mutate=add if is_new else edit, expected_fingerprint=fingerprint, actor=actor
    )
    goals_of(project, actor)
    return project.goals.get(name=name)


def remove_goal(*, goal: Goal, actor: str) -> None:
    """Removes a goal and its pending task. Its history comes back with a goal of the same name."""

    goals_of(goal.project)  # refuses a file whose goals are malformed

    def remove(document: TOMLDocument) -> None:
        del _entries(document)[_index_of(document, goal.name)]
        if not _entries(document):
            del document["goals"]

    edit_settings(project=goal.project, mutate=remove, expected_fingerprint=None, actor=actor)
    goals_of(goal.project, actor)
    withdraw_task(goal, REMOVED, actor)


def _entries(document: TOMLDocument) -> Any:
    return document.get("goals", [])


def _index_of(document: TOMLDocument, name: str) -> int:
    names = [printable(entry.get("name", "").strip()) for entry in _entries(document)]
    if name not in names:
        raise Refused(
            f'zqk.toml no longer has the goal "{one_line(name)}". Add it again, or reload the page.'
        )
    return names.index(name)
