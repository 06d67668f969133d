"""A small project, and what tests do to a run's worktree."""

from supervision.workspace.git.checkout import checkout_of
from tests.support.repos import git, write_files

CHANGE = "openspec/changes/fix"
TASKS = f"{CHANGE}/tasks.md"
CHANGE_FILES = {f"{CHANGE}/proposal.md": "Fix the cart\n", TASKS: "- [ ] 1 Fix\n"}
FILES = {"cart.py": "total = 0\n", "notes é.txt": "one\n", "src/a.py": "a\n", ".gitignore": ".env\n*.log\n"}


def work(worktree, files):
    """Edit and commit, as a passed stage does."""
    write_files(worktree.path, files)
    return worktree.commit(worktree.snapshot(), "Work", base=worktree.head)


def names_in(repo, tree):
    return set(git(repo, "ls-tree", "-r", "-z", "--name-only", tree).split("\0")[:-1])


def state_of(repo):
    """All that a person has in a checkout, to the index's bytes."""
    paths = (
        path for path in repo.rglob("*") if path.is_file() and ".git" not in path.relative_to(repo).parts
    )
    index = repo / git(repo, "rev-parse", "--git-path", "index")
    files = {path: path.read_bytes() for path in (*paths, index)}
    return files, git(repo, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"), git(repo, "stash", "list")


def discard(worktree):
    worktree.remove()
    worktree.branch.delete()


def land(worktree, target):
    """Moves the target and its checkout on to the run's commit."""
    repository = worktree.repository
    old = repository.tip(target)
    checkout_of(repository, target).advance(old, worktree.head, worktree.branch.copied_files())
    repository.git("update-ref", f"refs/heads/{target}", worktree.head, old)
