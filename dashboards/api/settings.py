"""These routes read and save the harness files and zqk.toml.

A save names the fingerprint that it read, so it overwrites no one's edit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema

from dashboards.access import actor_of
from dashboards.api.auth import ADMIN_ONLY
from dashboards.api.bodies import Body
from dashboards.api.errors import ApiError
from dashboards.api.lookups import project_with_change, readable_project
from supervision.engine.errors import Refused
from supervision.engine.harness import errors_in
from supervision.models import Project
from supervision.runs import actions
from supervision.runs.config import registry_for
from supervision.workspace.changes.harness_files import harness_path, load_harness, read_harness_file
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings
from supervision.workspace.files.save import fingerprint
from supervision.workspace.files.text import is_present, read_text

router = Router(tags=["settings"])

_FINGERPRINT_FIELD = Field(
    description="As GET gave it; `absent` for no file. 409 where the file has been edited since."
)


class HarnessProblem(Schema):
    field: str
    message: str
    severity: str = Field(description="error, warning or note")


class HarnessFile(Schema):
    harness: Any = Field(description="As it is written; {} where there is no file.")
    in_force: dict[str, Any] | None = Field(description="With what it inherits; null where it is invalid.")
    problems: list[HarnessProblem]
    fingerprint: str


class NewHarness(Body):
    harness: dict[str, Any] = Field(description="The whole file.")
    fingerprint: str = _FINGERPRINT_FIELD


class SettingsFile(Schema):
    text: str = Field(description="zqk.toml, comments and all; empty where there is none.")
    problem: str | None = Field(description="Why it is invalid.")
    fingerprint: str


class NewSettings(Body):
    text: str = Field(description="The whole file.")
    fingerprint: str = _FINGERPRINT_FIELD


@router.get("/projects/{int:project_id}/harness", response=HarnessFile)
def get_global_harness(request: HttpRequest, project_id: int) -> HarnessFile:
    return _read_harness(readable_project(project_id), None)


@router.put("/projects/{int:project_id}/harness", response=HarnessFile, auth=ADMIN_ONLY)
def save_global_harness(request: HttpRequest, project_id: int, body: NewHarness) -> HarnessFile:
    """Admins only."""
    return _save_harness(readable_project(project_id), None, body, actor_of(request))


@router.get("/projects/{int:project_id}/changes/{change}/harness", response=HarnessFile)
def get_change_harness(request: HttpRequest, project_id: int, change: str) -> HarnessFile:
    return _read_harness(project_with_change(project_id, change), change)


@router.put("/projects/{int:project_id}/changes/{change}/harness", response=HarnessFile)
def save_change_harness(request: HttpRequest, project_id: int, change: str, body: NewHarness) -> HarnessFile:
    return _save_harness(project_with_change(project_id, change), change, body, actor_of(request))


@router.get("/projects/{int:project_id}/settings", response=SettingsFile)
def get_settings(request: HttpRequest, project_id: int) -> SettingsFile:
    return _read_settings(readable_project(project_id))


@router.put("/projects/{int:project_id}/settings", response=SettingsFile, auth=ADMIN_ONLY)
def save_settings(request: HttpRequest, project_id: int, body: NewSettings) -> SettingsFile:
    """Admins only."""
    project = readable_project(project_id)
    with _reporting_edit_conflicts(project.root / SETTINGS_FILE, body.fingerprint):
        actions.replace_settings(
            project=project, text=body.text, expected_fingerprint=body.fingerprint, actor=actor_of(request)
        )
    return _read_settings(project)


def _read_harness(project: Project, change: str | None) -> HarnessFile:
    profiles = registry_for(project).profiles
    file = read_harness_file(project.root, change, profiles)
    return HarnessFile(
        harness=file.raw,
        in_force=None if errors_in(file.problems) else load_harness(project.root, change, profiles).raw,
        problems=[
            HarnessProblem(field=each.key, message=str(each), severity=each.severity)
            for each in file.problems
        ],
        fingerprint=file.fingerprint,
    )


def _save_harness(project: Project, change: str | None, body: NewHarness, actor: str) -> HarnessFile:
    with _reporting_edit_conflicts(harness_path(project.root, change), body.fingerprint):
        actions.save_harness(
            project=project,
            change=change,
            raw=body.harness,
            expected_fingerprint=body.fingerprint,
            actor=actor,
        )
    return _read_harness(project, change)


def _read_settings(project: Project) -> SettingsFile:
    path = project.root / SETTINGS_FILE
    stamp = fingerprint(path)
    text = read_text(path) if is_present(path) else ""
    problem = None
    try:
        load_settings(project.root)
    except Refused as refusal:
        problem = str(refusal)
    return SettingsFile(text=text, problem=problem, fingerprint=stamp)


@contextmanager
def _reporting_edit_conflicts(path: Path, expected: str) -> Iterator[None]:
    """The save makes the check. This gives its refusal a code of its own, since the cure is to read again."""
    try:
        yield
    except Refused as refusal:
        if fingerprint(path) == expected:
            raise
        message = (
            f"{path.name} is not as you read it, so nothing was saved. GET it again, and redo your edit."
        )
        raise ApiError(HTTPStatus.CONFLICT, "edited-meanwhile", message) from refusal
