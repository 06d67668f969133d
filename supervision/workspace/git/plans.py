"""A run's work beside its target. The plan's files, under openspec/, land only where they are wanted."""

import hashlib
from dataclasses import dataclass

from supervision.workspace.files.paths import is_under
from supervision.workspace.git.command import Git, nul_separated
from supervision.workspace.git.trees import (
    MergedTree,
    changed_paths,
    graft,
    merge_three_way,
    tree_entries,
)

PLANS = "openspec"


def keeps_plans(git: Git, target: str, setting: bool | None) -> bool:
    """Says whether plans land. Without the setting they do where the target already tracks the folder."""
    if setting is not None:
        return setting
    return bool(git("ls-tree", target, "--", PLANS))


@dataclass(frozen=True)
class CodeId:
    """This names a tree in two parts, so that ticks and archiving leave the name of its code as it was."""

    code: str
    plans: str


def code_id_of(git: Git, tree: str) -> CodeId:
    code = []
    plans = "none"
    for entry in git.names("ls-tree", "-z", tree):
        details, _, name = entry.partition("\t")
        if name == PLANS:
            plans = details.split()[2]
        else:
            code.append(entry)
    return CodeId(hashlib.sha256("\0".join(code).encode(errors="replace")).hexdigest(), plans)


def with_plans_of(git: Git, tree: str, other: str) -> str:
    """Returns `tree` with openspec/ as `other` has it: there, or absent."""
    code = [entry for entry in git.names("ls-tree", "-z", tree) if not entry.endswith(f"\t{PLANS}")]
    plans = git.names("ls-tree", "-z", other, "--", PLANS)
    return git("mktree", "-z", "--missing", stdin=nul_separated([*code, *plans]))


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
