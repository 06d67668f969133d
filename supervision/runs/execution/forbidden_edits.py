"""Undoing what an attempt must not have done to the files."""

from contextlib import suppress
from dataclasses import dataclass

from supervision.engine.errors import Refused
from supervision.engine.tasklist import named_tests, parse_tasks, set_box
from supervision.engine.text import counted, printable
from supervision.models import Attempt
from supervision.runs.execution.context import RunContext
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    PROPOSAL,
    TASKS,
    ChangeFiles,
    change_path,
    set_tasks,
)
from supervision.workspace.files.paths import inside, is_under, listed, matching
from supervision.workspace.files.save import save_text
from supervision.workspace.git.trees import FileChange, text_in
from supervision.workspace.git.worktree import Worktree


@dataclass(frozen=True)
class EditRules:
    """What a stage lets its agent do to the files."""

    read_only: bool = False
    may_remove_tasks: bool = True  # This also lets it change which tests the tasks name.
    only_tasks: bool = False  # Any edit outside tasks.md is undone.


def revert_forbidden_edits(
    context: RunContext, attempt: Attempt, worktree: Worktree, rules: EditRules, tree: str
) -> tuple[str, list[str]]:
    """Returns the tree, and warnings of what was undone. Protected files are noted on the attempt."""
    before = attempt.tree_before
    if tree == before:
        return tree, []
    if rules.read_only:
        worktree.restore(before)
        return before, []
    if _has_lost_project_folder(worktree):
        worktree.restore(before)
        return before, [f"{attempt.agent} removed or replaced the project's folder, so its work was undone."]
    changes = worktree.changed_files(before, tree)
    warnings = []
    if rules.only_tasks and (others := _all_but_task_edits(context, changes)):
        tree = worktree.restore_paths(before, others)
        changes = worktree.changed_files(before, tree)
        context.log(
            f"{attempt.agent} may only read here, so its edits to {listed(others)} were undone.",
            attempt,
        )
    if protected := _protected_files_touched(context, attempt, changes):
        attempt.restored_files = sorted({*attempt.restored_files, *map(printable, protected)})
    if plan := _plan_deleted(context, changes):
        warnings.append(f"{attempt.agent} deleted the change's plan, which was put back.")
    if protected or plan:
        tree = worktree.restore_paths(before, [*protected, *plan])
    with suppress(Refused):  # A plan that can't be read is reported by the next step that needs it.
        if task_warnings := _check_task_list(context, attempt, rules):
            tree = worktree.snapshot()
            warnings += task_warnings
    return tree, warnings


def _has_lost_project_folder(worktree: Worktree) -> bool:
    try:
        return not worktree.folder.is_dir()
    except Refused:  # It is now a link that leads outside.
        return True


def _all_but_task_edits(context: RunContext, changes: list[FileChange]) -> list[str]:
    tasks = f"{context.path_of(context.change_files().folder)}/{TASKS}"
    return [change.path for change in changes if not (change.status == "modified" and change.path == tasks)]


def _protected_files_touched(context: RunContext, attempt: Attempt, changes: list[FileChange]) -> list[str]:
    """Only the base's files are protected: the run may edit its tasks, its new tests and conflicts."""
    if not context.settings.protected:
        return []
    so_far = context.worktree.changed_files(context.run.base_commit, attempt.tree_before)
    own = {change.path for change in so_far if change.status == "added"}
    own |= {f"{change_path(context.run.change.name)}/{TASKS}", *attempt.conflicts}
    edited = {change.path for change in changes if change.status != "added"}
    return matching(context.settings.protected, sorted(edited - own))


def _plan_deleted(context: RunContext, changes: list[FileChange]) -> list[str]:
    """`git clean` or `git stash -u` deletes a plan that isn't committed. To archive it is no loss."""
    folder = change_path(context.run.change.name)
    gone = [each.path for each in changes if each.status == "deleted" and is_under(each.path, [folder])]
    is_archived = any(is_under(each.path, [f"{CHANGES}/{ARCHIVE}"]) for each in changes)
    return gone if {f"{folder}/{PROPOSAL}", f"{folder}/{TASKS}"} & set(gone) and not is_archived else []


def _check_task_list(context: RunContext, attempt: Attempt, rules: EditRules) -> list[str]:
    """Unticks any human-only task that the agent ticked. Returns warnings of that, and of lost tasks."""
    files = context.change_files()
    earlier_text = _tasks_text_in(context, attempt.tree_before, files)
    earlier = parse_tasks(earlier_text)
    warnings = []
    if not rules.may_remove_tasks and set(named_tests(files.tasks)) != set(named_tests(earlier)):
        # Named tests decide what must pass and what is excused, which is not for the agent to choose.
        _put_tasks_back(context, files, earlier_text)
        files = context.change_files()
        warnings.append(f"{attempt.agent} changed which tests the tasks name, so {TASKS} was put back.")
    tasks = files.tasks
    done_before = {task.number or task.text for task in earlier if task.done}
    persons = [task for task in tasks if task.human_only and task.done]
    if ticked := [task for task in persons if (task.number or task.text) not in done_before]:
        set_tasks(context.folder, files.name, {task.line: False for task in ticked})
        warnings.append(f"{attempt.agent} ticked a human-only task, which was opened again.")
    if not rules.may_remove_tasks and len(tasks) < len(earlier):
        warnings.append(f"{attempt.agent} removed {counted(len(earlier) - len(tasks), 'task')} from {TASKS}.")
    return warnings


def _put_tasks_back(context: RunContext, files: ChangeFiles, text: str) -> None:
    """The agent's ticks are kept."""
    done = {task.text for task in files.tasks if task.done}
    for task in parse_tasks(text):
        text = set_box(text, task.line, task.text in done)
    save_text(inside(context.folder, files.folder / TASKS), text, None)


def _tasks_text_in(context: RunContext, tree: str, files: ChangeFiles) -> str:
    """Reads the tasks from where the change lies now, or lay before the agent archived it."""
    git = context.worktree.repository.git
    folders = (change_path(files.name), context.path_of(files.folder))
    texts = (text_in(git, tree, f"{folder}/{TASKS}") for folder in folders)
    return next(filter(None, texts), "")
