"""Updating a run from its target.

The merge is only in the files until the next commit, which records the target as a second parent. So an
agent that resolves conflicts just edits files, and its attempts are snapshots like any other.
"""

import re
import shlex

from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.models import Event, Run
from supervision.runs import states
from supervision.runs.events import add_event
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext
from supervision.workspace.files.paths import listed
from supervision.workspace.git import plans, trees
from supervision.workspace.git.command import Git
from supervision.workspace.git.run_branch import FORGES_TARGET

# Where a file meets a folder of the same name, git moves the file aside under such a name.
_MOVED_ASIDE = re.compile(r"~[0-9a-f]{40,64}$")


def merge_target(context: RunContext) -> None:
    """Puts the run's own work on the target's tip. What has left the target since then leaves the run too."""
    run = context.run
    if run.conflicts:
        return  # An earlier update is still being resolved.
    git = context.worktree.repository.git
    target = (
        context.branch.kept(FORGES_TARGET)
        if run.issue_id
        else context.worktree.repository.tip(run.base_branch)
    )
    if target is None:
        raise Refused(f"The branch {run.base_branch} is gone, so there is nothing to update from.")
    target = _with_earlier_runs(git, run, target)
    if target == run.base_commit:
        context.log("The run is up to date.")
        return

    base = plans.base_with_committed_plan(git, run.base_commit, target, run.start_tree)
    merged = trees.merge_three_way(git, base=base, ours=run.tree, theirs=target)
    context.branch.add_base(target)
    context.branch.keep_tree(run.tree, f"before-{target[:10]}")
    context.branch.keep_tree(merged.tree, f"on-{target[:10]}")
    conflicts = {
        "ours": run.tree,
        "theirs": target,
        "marked": [path for path in merged.conflicts if path not in merged.unmarked],
        "unmarked": {path: printable(_MOVED_ASIDE.sub("", path)) for path in merged.unmarked},
    }
    outcome = f"It conflicts in {listed(merged.conflicts)}." if merged.conflicts else "Nothing conflicts."
    with worktree.record_tree(context, merged.tree, target) as run:
        run.restore_to = merged.tree
        run.conflicts = conflicts if merged.conflicts else {}
        add_event(
            run, Event.Kind.PROGRESS, f"Merged {run.base_branch} ({target[:10]}) into the worktree. {outcome}"
        )
    worktree.restore_pending_tree(context)


def pause_for_unmarked_conflicts(context: RunContext) -> bool:
    """Applies the sides that a person has picked. Pauses the run if any is unpicked, and says if it did."""
    if context.run.conflicts.get("unmarked"):
        _apply_kept_sides(context)
    unpicked = context.run.unmarked_conflicts
    if not unpicked and not context.run.kept_sides:
        return False
    with context.fenced() as run:
        run.kept_sides = {}
        if unpicked:
            command = f"zqk update {run.pk} --keep run|target {shlex.quote(unpicked[0])}"
            reason = (
                f"The run and {run.base_branch} both changed {listed(unpicked)}, in a way that can't be "
                f"merged line by line. Pick a side for each file: `{command}`."
            )
            states.pause(run, Run.Need.CONFLICT, reason)
    return bool(unpicked)


def unresolved_conflicts(context: RunContext) -> list[str]:
    """Lists the conflicted files that still hold markers."""
    conflicts = context.run.conflicts
    if not conflicts:
        return []
    sides = [conflicts["ours"], conflicts["theirs"]]
    markers = trees.new_markers(context.worktree.repository.git, context.run.tree, sides, conflicts["marked"])
    return sorted({printable(path) for path, _ in markers})


def _apply_kept_sides(context: RunContext) -> None:
    conflicts = context.run.conflicts
    sides = {"run": conflicts["ours"], "target": conflicts["theirs"]}
    unpicked = {}
    tree = context.run.tree
    with context.locked_worktree() as files:
        for path, shown in conflicts["unmarked"].items():
            if side := context.run.kept_sides.get(shown):
                tree = files.restore_paths(sides[side], [path, _MOVED_ASIDE.sub("", path)])
            else:
                unpicked[path] = shown
    with worktree.record_tree(context, tree) as run:
        run.conflicts = conflicts | {"unmarked": unpicked}


def _with_earlier_runs(git: Git, run: Run, target: str) -> str:
    """Returns the target with the work of each run before this one that has yet to land."""
    earlier = run.after
    if earlier is None or earlier.disposition or not earlier.tip:
        return target
    below = _with_earlier_runs(git, earlier, target)
    if earlier.base_commit == below:
        return earlier.tip
    base = plans.base_with_committed_plan(git, earlier.base_commit, below, earlier.start_tree)
    merged = trees.merge_three_way(git, base=base, ours=below, theirs=earlier.tip)
    if merged.conflicts:
        raise Refused(
            f"Run {earlier.pk}, which this one follows, conflicts with {run.base_branch} in "
            f"{listed(merged.conflicts)}. Update that run first, then retry this one."
        )
    return trees.make_commit(
        git, merged.tree, [earlier.tip, below], f"Add {earlier.branch} to {run.base_branch}"
    )
