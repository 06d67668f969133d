"""Taking over what release 0.1.0 stored: refs keyed by a path, and one of git's linked worktrees."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from supervision.workspace.files.paths import key_of
from supervision.workspace.files.remove import remove_path
from supervision.workspace.files.save import save_text
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.run_branch import HIDDEN_REFS
from supervision.workspace.git.snapshots import Snapshots
from supervision.workspace.git.worktree import OWNER, READY, SET_UP, Worktree


def find_stored_uid(
    repository: Repository,
    folder: Path,
    *,
    start_tree: str,
    tips: Collection[str | None],
    taken: Collection[str],
) -> str | None:
    """Finds a stored run's hidden refs by what they hold, since its home may have moved."""
    refs: dict[str, dict[str, str]] = defaultdict(dict)
    for line in repository.git("for-each-ref", "--format=%(objectname) %(refname)", HIDDEN_REFS).splitlines():
        object_id, ref = line.split()
        uid, _, name = ref.removeprefix(f"{HIDDEN_REFS}/").partition("/")
        refs[uid][name] = object_id
    by_path = key_of(folder)
    if start_tree and refs[by_path].get("copied") == start_tree:
        return by_path
    for uid in sorted(refs, key=lambda uid: uid != by_path):
        began_alike = refs[uid].get("copied") == start_tree if start_tree else uid == by_path
        if began_alike and refs[uid].get("tip", "") in tips and uid not in taken:
            return uid
    return None


def convert_linked_worktree(worktree: Worktree) -> None:
    """Gives the folder a private git folder, with every file as it was. It is safe to repeat."""
    branch = worktree.branch
    if branch is None:
        return
    repository = worktree.repository
    for folder, record in repository.worktree_records().items():
        if not (record / "zqk-rules.json").exists():
            continue  # It is one of the user's own.
        if folder == Path(os.path.realpath(worktree.path)):
            if (record / READY).exists() and folder.is_dir() and branch.kept("tip"):
                _convert(worktree, record, branch.uid, branch.claim("HEAD"))
            remove_path(record)
        elif (record / "HEAD").read_text().strip() == f"ref: {branch.ref}" and branch.kept("tip"):
            # This is the same run's folder in the home that a backup was made from. It gives up the branch.
            save_text(record / "HEAD", f"{branch.claim('HEAD')}\n", None)


def _convert(worktree: Worktree, record: Path, uid: str, tip: str) -> None:
    save_text(worktree.state / OWNER, uid, None)
    for name in ("zqk-index", "zqk-rules.json", SET_UP, READY):
        if (record / name).exists():
            shutil.copy2(record / name, worktree.state / name)
    files = Snapshots(worktree.path, worktree.state, worktree.repository.git_dir)
    files.set_head(tip)
    worktree.private_git.create()
    with files.index_of(tip) as index:
        worktree.private_git.move_to(tip, index)
