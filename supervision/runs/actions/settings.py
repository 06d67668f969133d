"""Writing a project's own files: changes, harnesses and zqk.toml.

`expected_fingerprint` is the file's as the person saw it; None saves over whatever is there.
Saves return the new fingerprint, and one that changes nothing is not audited.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.db import transaction
from tomlkit import TOMLDocument

from supervision.engine.errors import Refused
from supervision.engine.harness import RawHarness
from supervision.engine.harness.presets import Preset
from supervision.engine.key_changes import key_changes
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import counted
from supervision.models import Project
from supervision.processes.masking import Masker
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import masker_for, registry_for
from supervision.workspace.changes.create import write_change
from supervision.workspace.changes.defaults import with_defaults
from supervision.workspace.changes.harness_files import harness_path, save_harness_file
from supervision.workspace.changes.read import ChangeFiles
from supervision.workspace.config.detect import detect
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings, parse_settings
from supervision.workspace.config.starter_settings import detected_keys
from supervision.workspace.files.json_files import parse_json
from supervision.workspace.files.save import edit_toml, fingerprint, save_text
from supervision.workspace.files.text import read_text
from supervision.workspace.files.toml_files import parse_toml
from supervision.workspace.git.repository import open_project
from supervision.workspace.project_secrets import project_masker

_MOST_CHANGES_TOLD = 100


def create_change(
    *,
    project: Project,
    title: str,
    actor: str,
    description: str = "",
    preset: Preset | None = None,
    agent: str | None = None,
    name: str | None = None,
) -> ChangeFiles:
    """Writes a new change. With no `agent` or `preset`, it gets the project's defaults."""
    root = _root(project)
    registry = registry_for(project)
    chosen = with_defaults(root, registry.profiles, agent, preset)
    harness = chosen.preset.harness(chosen.agent, registry.overnight)
    with transaction.atomic():
        change = write_change(root, title, description, harness, registry.profiles, name)
        record_new_change(root=root, change=change.name, harness=harness, actor=actor)
    return change


def record_new_change(*, root: Path, change: str, harness: RawHarness, actor: str) -> None:
    """The repository need not be a project yet, since an entry holds only its path."""
    record(
        actor,
        AuditKind.CHANGE_CREATED,
        f"{actor} wrote the change {change}.",
        project=Project(path=str(root)),
        change=change,
        data={"harness": harness},
    )


def save_harness(
    *, project: Project, change: str | None, raw: RawHarness, expected_fingerprint: str | None, actor: str
) -> str:
    """Replaces a change's own file or, with no change, the global one."""
    root = _root(project)
    profiles = registry_for(project).profiles
    return _save_and_audit(
        lambda: save_harness_file(root, change, raw, profiles, expected_fingerprint),
        project=project,
        path=harness_path(root, change),
        kind=AuditKind.HARNESS_SAVED,
        change=change or "",
        actor=actor,
    )


def edit_settings(
    *,
    project: Project,
    mutate: Callable[[TOMLDocument], object],
    expected_fingerprint: str | None,
    actor: str,
) -> str:
    """Changes zqk.toml in place, keeping its other keys and comments. A new file keeps what was detected."""
    path = _root(project) / SETTINGS_FILE
    detected = {} if path.exists() else detected_keys(detect(project.root))

    def edit(document: TOMLDocument) -> None:
        document.update(detected)
        mutate(document)

    return _save_and_audit(
        lambda: edit_toml(path, expected_fingerprint, edit, parse_settings),
        project=project,
        path=path,
        kind=AuditKind.SETTINGS_SAVED,
        actor=actor,
    )


def replace_settings(*, project: Project, text: str, expected_fingerprint: str | None, actor: str) -> str:
    """Replaces the whole of zqk.toml, which also fixes one that can't be parsed."""
    path = _root(project) / SETTINGS_FILE
    parse_settings(text, path)
    return _save_and_audit(
        lambda: save_text(path, text, expected_fingerprint),
        project=project,
        path=path,
        kind=AuditKind.SETTINGS_SAVED,
        actor=actor,
    )


def _root(project: Project) -> Path:
    """Refuses a repository that has gone, because saving must not make its folder again."""
    open_project(project.root)
    return project.root


@transaction.atomic
def _save_and_audit(
    save: Callable[[], object], *, project: Project, path: Path, kind: AuditKind, actor: str, change: str = ""
) -> str:
    before = _text_of(path)
    save()
    after = _text_of(path)
    if after != before:
        file = f"the harness of {change}" if change else path.name
        # A key that was pasted into a command could never be taken out of the audit trail again.
        masker = _masker(project)
        data = {
            "file": str(path),
            "before": before and masker.mask(before),
            "after": after and masker.mask(after),
        }
        reason = f"{actor} saved {file}. {_what_changed(path, before, after, masker)}"
        record(actor, kind, reason, project=project, change=change, data=data)
    return fingerprint(path)


def _masker(project: Project) -> Masker:
    """A save is audited even while zqk.toml or agents.toml is broken."""
    try:
        return masker_for(project, load_settings(project.root))
    except Refused:
        return project_masker(open_project(project.root), ProjectSettings())


def _what_changed(path: Path, before: str | None, after: str | None, masker: Masker) -> str:
    """These words go into the entry's reason, which is what people read and search."""
    old, new = _keys_of(before, path), _keys_of(after, path)
    changes = [str(each) for each in key_changes(old or {}, new or {}, masker.mask)]
    if rest := changes[_MOST_CHANGES_TOLD:]:
        changes[_MOST_CHANGES_TOLD:] = [f"and {counted(len(rest), 'more key')}"]
    told = "; ".join(changes) or "No key has a new value."
    return f"It could not be read before. {told}" if old is None else told


def _keys_of(text: str | None, path: Path) -> dict[str, Any] | None:
    """Returns None for a file that is broken."""
    if text is None:
        return {}
    try:
        keys = parse_toml(text, path) if path.name == SETTINGS_FILE else parse_json(text, path)
    except Refused:
        return None
    return keys if isinstance(keys, dict) else None


def _text_of(path: Path) -> str | None:
    try:
        return read_text(path)
    except Refused:
        return None
