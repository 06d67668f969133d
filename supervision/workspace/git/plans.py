"""A run's work beside its target. The plan's files, under openspec/, land only where they are wanted."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath

from supervision.workspace.files.paths import is_under
from supervision.workspace.git.command import Git, nul_separated
from supervision.workspace.git.trees import (
    MergedTree,
    changed_paths,
    entry_of,
    folder_entries,
    graft,
    merge_three_way,
    tree_entries,
)

PLANS = "openspec"

_FOLDER = "040000 tree"


def keeps_plans(git: Git, target: str, setting: bool | None) -> bool:
    """Says whether plans land. Without the setting they do where the target already tracks the folder."""
    if setting is not None:
        return setting
    return bool(entry_of(git, target, PLANS))


@dataclass(frozen=True)
class CodeId:
    """This names a tree in two parts, so that ticks and archiving leave the name of its code as it was."""

    code: str
    plans: str


def code_id_of(git: Git, tree: str) -> CodeId:
    folders, plans = _split_at_plans(git, tree)
    code = "\0\0".join("\0".join(entries) for entries in folders)
    digest = hashlib.sha256(code.encode(errors="replace")).hexdigest()
    return CodeId(digest, _object_id(plans) if plans else "none")


def with_plans_of(git: Git, tree: str, other: str) -> str:
    """Returns `tree` with openspec/ as `other` has it: there, or absent."""
    folders, _ = _split_at_plans(git, tree)
    _, inner = _split_at_plans(git, other)
    for name in reversed(["", *PurePosixPath(git.prefix).parts]):
        entries = [*folders.pop(), *filter(None, [inner])]
        tree = git("mktree", "-z", "--missing", stdin=nul_separated(entries))
        inner = f"{_FOLDER} {tree}\t{name}" if entries else None
    return tree


def without_ignored_plans(git: Git, tree: str, *committed: str) -> str:
    """Returns `tree` without the files in openspec/ that the user ignores, unless a commit has them."""
    plans = _plan_files(git, tree)
    asking = ("check-ignore", "--no-index", "-z", "--stdin")
    ignored = set(git.run(*asking, stdin=nul_separated(plans), ok=None).output.split("\0")[:-1])
    if not ignored:
        return tree
    return graft(git, tree, {}, ignored.difference(*(_plan_files(git, commit) for commit in committed)))


def _plan_files(git: Git, tree: str) -> list[str]:
    return git.names("ls-tree", "-r", "-z", "--name-only", tree, "--", PLANS)


def _split_at_plans(git: Git, tree: str) -> tuple[list[list[str]], str | None]:
    """Returns what else each folder on the way down to openspec/ holds, and the entry of openspec/ itself."""
    folders = []
    entries = folder_entries(git, tree)
    for name in PurePosixPath(git.prefix).parts:
        inner = _take_entry(entries, name)
        folders.append(entries)
        entries = []
        if inner and inner.startswith(_FOLDER):
            entries = folder_entries(git, _object_id(inner))
    plans = _take_entry(entries, PLANS)
    return [*folders, entries], plans


def _take_entry(entries: list[str], name: str) -> str | None:
    for number, entry in enumerate(entries):
        if entry.partition("\t")[2] == name:
            return entries.pop(number)
    return None


def _object_id(entry: str) -> str:
    return entry.split()[2]


def result_on(
    git: Git, target: str, *, base: str, work: str, start_tree: str, keep_plans: bool
) -> MergedTree:
    """Returns the target with the run's own work added, which is what changed from `base` to `work`."""
    if keep_plans:
        base = base_with_committed_plan(git, base, target, start_tree)
    else:
        work = with_plans_of(git, work, base)
    return merge_three_way(git, base=base, ours=target, theirs=work)


def base_with_committed_plan(git: Git, base: str, target: str, start_tree: str) -> str:
    """Returns the base, with the plan's files that the target has gained just as the run first had them.

    People commit a change's files after starting it. The run began from those very files, so its
    versions follow them, and are no conflict.
    """
    arrived = {path for path in changed_paths(git, base, target) if is_under(path, [PLANS])}
    if not arrived or not start_tree:
        return base
    at_start = tree_entries(git, start_tree)
    on_target = tree_entries(git, target)
    same = [path for path in arrived if path in at_start and at_start[path] == on_target.get(path)]
    if not same:
        return base
    return graft(git, base, at_start, same)
