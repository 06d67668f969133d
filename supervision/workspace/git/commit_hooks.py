"""Putting a commit that is about to land through the user's commit hooks.

The hooks run in a scratch checkout with a git of its own, where the commit's files are staged on the
target. A hook that the repository tracks runs as the target has it, so a run can't switch it off.
"""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.processes.sandbox.grants import Purpose
from supervision.processes.stopping import Stopped
from supervision.workspace.commands.environment import folder_environment
from supervision.workspace.commands.sandbox import TOOL_FOLDERS, for_folder
from supervision.workspace.commands.shell import PROGRAM_SECONDS, Shell
from supervision.workspace.files.paths import inside, listed
from supervision.workspace.files.remove import remove_path
from supervision.workspace.git.command import Git, GitFailed, run_program
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import entry_of, index_entries, tree_entries
from supervision.workspace.git.worktree import Worktree

_HOOKS = ("pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg")


class HookFailed(Refused):
    def __init__(self, problem: str, output: str) -> None:
        super().__init__(problem)
        self.output = output


@dataclass(frozen=True)
class _Hook:
    name: str
    path: Path
    # Where the hook is a file of the checkout, or a link to one, this is that file's path there.
    in_checkout: Path | None


def run_commit_hooks(
    repository: Repository,
    shell: Shell,
    *,
    branch: str,
    tree: str,
    parents: Sequence[str],
    message: str,
    copy: Sequence[str] = (),
) -> str:
    """Returns the message as the hooks leave it. Raises HookFailed or Stopped.

    The shell's folder is scratch space, which is made here and removed again.
    """
    hooks = _hooks_of(repository, parents[0], is_merge=len(parents) > 1)
    if not hooks:
        return message
    scratch = shell.worktree
    remove_path(scratch)
    try:
        result = _stage(repository, scratch / "result", branch, tree, parents, copy)
        programs = _programs(repository, hooks, scratch, parents[0])
        message_file = result.private_git.folder / "COMMIT_EDITMSG"
        message_file.write_text(message, encoding="utf-8")
        arguments = {
            "prepare-commit-msg": [str(message_file), "merge" if len(parents) > 1 else "message"],
            "commit-msg": [str(message_file)],
        }
        env = folder_environment(shell.env, repo=repository.root, folder=result.folder, setup=None)
        env |= {"GIT_EDITOR": ":", "GIT_INDEX_FILE": str(result.private_git.index)}
        links = [path for path in result.path.glob("*/*/node_modules") if path.is_symlink()]
        sandbox = for_folder(shell.sandbox, result.folder)
        sandbox = sandbox.running(*(hook.path for hook in hooks), *(link.resolve() for link in links))
        sandbox = replace(sandbox, read=(*sandbox.read, scratch))
        in_result = replace(shell, worktree=result.path, env=env, sandbox=sandbox)
        for name, program in programs.items():
            _run_hook(in_result, result, name, [str(program), *arguments.get(name, [])], tree)
        written = inside(result.path, message_file).read_bytes()  # A hook may have made it a link.
        message = repository.git("stripspace", stdin=os.fsdecode(written).replace("\0", ""))
    finally:
        remove_path(scratch)
    if not message:
        raise HookFailed("A hook left the commit's message empty.", "")
    return message


def _run_hook(shell: Shell, checkout: Worktree, name: str, argv: list[str], tree: str) -> None:
    result = shell.run_command(shlex.join(argv), purpose=Purpose.HOOK, timeout=PROGRAM_SECONDS)
    if result.stopped:
        raise Stopped(f"Stopped during the {name} hook.")
    if not result.passed:
        raise HookFailed(f"The {name} hook {result.ending}", result.tail)
    if changed := _changed_by_hook(checkout, tree):
        raise HookFailed(
            f"The {name} hook changed {listed(changed)}, and only what was tested may land. "
            "Commit that change on the run's branch, or have its agent make it, then merge again.",
            result.tail,
        )


def _changed_by_hook(checkout: Worktree, tree: str) -> set[str]:
    """The checkout's own git is not asked, since the hook could have given it any settings."""
    git = checkout.repository.git
    staged = index_entries(git.with_variables(GIT_INDEX_FILE=checkout.private_git.index))
    edited = [
        each.path for each in checkout.changed_files(tree, checkout.snapshot()) if each.status != "added"
    ]
    return {*edited, *(path for path, _ in staged.items() ^ tree_entries(git, tree).items())}


def _hooks_of(repository: Repository, target: str, *, is_merge: bool) -> list[_Hook]:
    """Lists the hooks that the commit must pass, in the order in which git runs them."""
    # `Git` itself turns hooks off, so it can't be asked where they are.
    asked = run_program(["git", "rev-parse", "--git-path", "hooks"], repository.top, repository.git.variables)
    if asked.code:
        raise GitFailed(
            f"Git can't say where the hooks of {repository.top} are: {one_line(asked.errors, 500)}"
        )
    folder = repository.top / asked.output.removesuffix("\n")
    found = {}
    for name in _HOOKS:
        hook = _Hook(name, folder / name, _in_checkout(repository, folder / name))
        if _is_active(repository, hook, target):
            found[name] = hook
    # The run's own commits met no hook, so a merge commit that has no hook of its own takes pre-commit.
    if is_merge and "pre-merge-commit" in found:
        found.pop("pre-commit", None)
    else:
        found.pop("pre-merge-commit", None)
    return list(found.values())


def _in_checkout(repository: Repository, path: Path) -> Path | None:
    real = Path(os.path.realpath(path))
    if real.is_relative_to(repository.top) and not real.is_relative_to(repository.git_dir):
        return real.relative_to(repository.top)
    return None


def _is_active(repository: Repository, hook: _Hook, target: str) -> bool:
    if hook.in_checkout:
        git = repository.git.at_top.with_variables(GIT_LITERAL_PATHSPECS="1")
        if entry := entry_of(git, target, str(hook.in_checkout)):
            return entry.startswith(("100755", "120000"))
        if git("ls-files", "--", str(hook.in_checkout)):
            return False  # Only the branch that is checked out has it.
    return hook.path.is_file() and os.access(hook.path, os.X_OK)


def _programs(repository: Repository, hooks: list[_Hook], scratch: Path, target: str) -> dict[str, Path]:
    """Returns the file to start for each hook. Those of the checkout come from a copy of the target."""
    # Husky generates untracked hooks, which start the tracked ones in the folder above.
    generated = [f"/{hook.in_checkout.parent / '*'}" for hook in hooks if hook.in_checkout]
    copy_of_target = scratch / "target"
    if generated:
        _check_out(repository.whole, copy_of_target, target, [each for each in generated if each != "/*"])
    programs = {}
    for hook in hooks:
        program = hook.path
        if hook.in_checkout:
            program = copy_of_target / hook.in_checkout
        if program.name != hook.name:  # One script may serve several hooks, and tell them by its name.
            link = scratch / hook.name
            link.symlink_to(program)
            program = link
        programs[hook.name] = program
    return programs


def _stage(
    repository: Repository, folder: Path, branch: str, tree: str, parents: Sequence[str], copy: Sequence[str]
) -> Worktree:
    """Makes a checkout of the target in which `tree` is staged, as it is just before `git commit`."""
    checkout = _check_out(repository, folder, parents[0], copy)
    checkout.stage(tree)
    git = Git(folder)
    git("update-ref", f"refs/heads/{branch}", parents[0])
    git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    if len(parents) > 1:
        (checkout.private_git.folder / "MERGE_HEAD").write_text(f"{parents[1]}\n")
    return checkout


def _check_out(repository: Repository, folder: Path, commit: str, copy: Sequence[str]) -> Worktree:
    """The user's own commits find their linters in the tool folders, so this checkout links to them."""
    worktree = Worktree(repository, folder)
    worktree.create(commit)
    worktree.copy(copy)
    with (folder / ".git/info/exclude").open("a") as exclude:
        exclude.write("".join(f"\n{name}" for name in TOOL_FOLDERS))  # `node_modules/` matches no link.
    untracked = repository.git.at_top.names(
        "ls-files", "-z", "--others", "--directory", "--no-empty-directory"
    )
    for path in map(Path, untracked):
        if (
            path.name in TOOL_FOLDERS
            and (folder / path).parent.is_dir()
            and not os.path.lexists(folder / path)
        ):
            (folder / path).symlink_to(repository.top / path)
    return worktree
