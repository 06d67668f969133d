"""The untouched files of a finished run's worktree, kept so that the next run need not write them again.

In a large repository, writing and deleting every file is most of what a run costs. Only a file that git
checked out, and that nothing has changed in any way since, is ever handed on.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path, PurePosixPath

from supervision.workspace.files.remove import remove_path
from supervision.workspace.git.command import GitFailed, nul_separated
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.snapshots import Snapshots
from supervision.workspace.git.trees import changed_paths

_RECORD = "as-checked-out"


def note_checkout(files: Snapshots, names: list[str], recipe: str) -> None:
    """Records a worktree that git has just filled. `recipe` names the settings that shape its files."""
    record = files.state / _RECORD
    record.mkdir()
    shutil.copy2(files.index, record / "index")
    (record / "commit").write_text(files.head)
    (record / "recipe").write_text(recipe)
    (record / "names").write_bytes(os.fsencode(nul_separated(names)))  # Its time is that of the checkout.


def keep_spare(files: Snapshots, spare: Path) -> None:
    """Moves what can be used again out of a worktree that is about to be removed, unless there is a spare."""
    record = files.state / _RECORD
    if spare.exists() or files.folder.is_symlink() or not (record / "names").exists():
        return
    with suppress(OSError):  # The next run then checks every file out.
        _remove_what_was_touched(files.folder, record)
        _move_contents(files.folder, record / "files")
        spare.parent.mkdir(parents=True, exist_ok=True)
        record.rename(spare)


def take_spare(repository: Repository, files: Snapshots, spare: Path, commit: str, recipe: str) -> None:
    """Fills an empty worktree and its index from the spare, if that suits. Git then adds what is missing."""
    taken = files.state / "spare"
    try:
        spare.rename(taken)
    except OSError:
        return  # There is none, or another run was quicker.
    if _suits(repository, taken, commit, recipe) and _is_made_clean(taken):
        (taken / "index").rename(files.index)
        _move_contents(taken / "files", files.folder)
    remove_path(taken)


def _is_made_clean(record: Path) -> bool:
    """A damaged spare only costs a full checkout."""
    try:
        _remove_what_was_touched(record / "files", record)
    except OSError:
        return False
    return (record / "index").is_file()


def _suits(repository: Repository, record: Path, commit: str, recipe: str) -> bool:
    """Other attributes or settings would have git write the same content differently."""
    try:
        changed = changed_paths(repository.git, (record / "commit").read_text(), commit)
        is_same_recipe = (record / "recipe").read_text() == recipe
    except (GitFailed, OSError):
        return False
    return is_same_recipe and not any(path.endswith(".gitattributes") for path in changed)


def _remove_what_was_touched(top: Path, record: Path) -> None:
    """A program can set a file's other times, but any write, link or change of mode moves its ctime on."""
    names = set(os.fsdecode((record / "names").read_bytes()).split("\0"))
    parents = {PurePosixPath(folder) for folder in {name.rpartition("/")[0] for name in names}}
    folders = {str(each) for parent in parents for each in (parent, *parent.parents)}
    checked_out_at = (record / "names").stat().st_mtime_ns
    usual_mode = record.stat().st_mode
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        for entry in list(os.scandir(top / prefix)):
            name = prefix + entry.name
            status = entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                if name in folders and status.st_mode == usual_mode:
                    waiting.append(f"{name}/")
                else:
                    remove_path(Path(entry.path))
            elif name not in names or status.st_ctime_ns >= checked_out_at:
                os.unlink(entry.path)


def _move_contents(source: Path, target: Path) -> None:
    """The folder itself stays, so that a shell which a person left in it never lands in another run's."""
    target.mkdir(exist_ok=True)
    for name in os.listdir(source):
        (source / name).rename(target / name)
