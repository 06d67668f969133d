"""A corrective task's change is written into the user's checkout, and may be removed again."""

import hashlib
import shutil
from itertools import count
from pathlib import Path

from supervision.engine.harness import RawHarness
from supervision.engine.harness.presets import overnight_harness
from supervision.engine.harness.values import MIN_ATTEMPTS_TO_ACT
from supervision.engine.settings import Role
from supervision.engine.tasklist import parse_tasks
from supervision.engine.text import printable
from supervision.goals.context import GoalContext
from supervision.goals.task_agents import stand_in_for_default
from supervision.models import CorrectiveTask, Project
from supervision.runs.config import registry_for
from supervision.workspace.changes.create import write_change
from supervision.workspace.changes.defaults import with_defaults
from supervision.workspace.changes.names import slug
from supervision.workspace.changes.read import archived_folder, change_folder, change_path
from supervision.workspace.config.project_settings import declared_settings
from supervision.workspace.files.save import fingerprint
from supervision.workspace.git.repository import open_repository


def unused_change_name(task: CorrectiveTask) -> str:
    """The task's number keeps it apart from every other validator's choice."""
    project = task.goal.project
    stem = "-".join(filter(None, ["goal", slug(task.goal.name, 40), str(task.pk)]))
    names = (stem if number == 1 else f"{stem}-again-{number}" for number in count(1))
    return next(name for name in names if _is_free(project, name))


def write_task_change(context: GoalContext, task: CorrectiveTask, role: Role) -> str:
    """Returns the folder's digest. Safe to repeat after a crash: the folder comes whole or not at all."""
    root = context.project.root
    if not change_folder(root, task.change).exists():
        text = _without_checklist(task.proposal)
        if role.person:
            text += "\n\n- [ ] 1.1 **Human-only**: do what the proposal asks"
        write_change(
            root,
            task.name,
            text,
            _harness(context.project, role),
            registry_for(context.project).profiles,
            task.change,
        )
    return _digest(change_folder(root, task.change))


def remove_task_change(task: CorrectiveTask) -> str:
    """Removes the change if no one has touched it. Returns a sentence on what was left, if anything."""
    root = task.goal.project.root
    path = change_path(task.change)
    folder = change_folder(root, task.change)
    if not folder.is_dir():
        return ""
    is_edited = task.files_digest and _digest(folder) != task.files_digest
    if is_edited or open_repository(root).git("ls-files", "--", path):
        return f" {path} was edited or committed, so it stays."
    shutil.rmtree(folder, ignore_errors=True)
    return ""


def _is_free(project: Project, name: str) -> bool:
    is_on_disk = change_folder(project.root, name).exists() or archived_folder(project.root, name)
    return not is_on_disk and not project.changes.filter(name=name).exists()


def _harness(project: Project, role: Role) -> RawHarness:
    """A role with no agent takes the project's defaults, and leaves the rest to the global harness."""
    attempts: RawHarness = {"maxStageAttempts": role.attempts}
    if role.agent:
        return overnight_harness(role.agent, role) | attempts
    registry = registry_for(project)
    chosen = with_defaults(project.root, registry.profiles, None, None)
    harness = chosen.preset.harness(chosen.agent or stand_in_for_default(project), registry.overnight)
    if declared_settings(project.root).defaults.preset is None or role.attempts < MIN_ATTEMPTS_TO_ACT:
        del harness["supervisor"]
    return harness | attempts


def _without_checklist(text: str) -> str:
    """A checklist would become the change's tasks, whose markers choose agents and checks."""
    lines = printable(text).split("\n")
    return "\n".join(f"> {line}" if parse_tasks(line) else line for line in lines)


def _digest(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return hashlib.sha256(ascii([(path.name, fingerprint(path)) for path in files]).encode()).hexdigest()
