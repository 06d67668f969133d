"""A run's work beside its target. The plan's files, under openspec/, land only where they are wanted."""

import hashlib
from dataclasses import dataclass
from pathlib import PurePosixPath

from supervision.workspace.files.paths import is_under
from supervision.workspace.git.command import Git, nul_separated
from supervision.workspace.git.objects import Entries, id_in, kind_of, read_folder
from supervision.workspace.git.trees import (
    MergedTree,
    changed_paths,
    entries_of,
    entry_of,
    files_under,
    graft,
    merge_three_way,
    with_entries,
)

PLANS = "openspec"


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
    """The code is all else that each folder on the way down to openspec/ holds."""
    listings = []
    entry: str | None = None
    entries = read_folder(git, tree)
    for name in (*PurePosixPath(git.prefix).parts, PLANS):
        listings.append(_listing(entries, but=name))
        entry = entries.get(name)
        entries = read_folder(git, id_in(entry)) if entry and kind_of(entry) == "tree" else {}
    digest = hashlib.sha256("\0\0".join(listings).encode(errors="replace")).hexdigest()
    return CodeId(digest, id_in(entry) if entry else "none")


def _listing(entries: Entries, *, but: str) -> str:
    return "\0".join(f"{entry}\t{name}" for name, entry in entries.items() if name != but)


def with_plans_of(git: Git, tree: str, other: str) -> str:
    """Returns `tree` with openspec/ as `other` has it: there, or absent."""
    return with_entries(git, tree, {PLANS: entry_of(git, other, PLANS)})


def without_ignored_plans(git: Git, tree: str, *committed: str) -> str:
    """Returns `tree` without the files in openspec/ that the user ignores, unless a commit has them."""
    new = _plan_files(git, tree).difference(*(_plan_files(git, commit) for commit in committed))
    if not new:
        return tree
    asking = ("check-ignore", "--no-index", "-z", "--stdin")
    ignored = git.run(*asking, stdin=nul_separated(new), ok=None).output.split("\0")[:-1]
    return graft(git, tree, {}, ignored)


def _plan_files(git: Git, tree: str) -> set[str]:
    return {f"{PLANS}/{path}" for path in files_under(git, tree, PLANS)}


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
    at_start = entries_of(git, start_tree, arrived)
    on_target = entries_of(git, target, arrived)
    same = [path for path in arrived if path in at_start and at_start[path] == on_target.get(path)]
    if not same:
        return base
    return graft(git, base, at_start, same)
