"""Real git repositories for tests."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]


def git(repo, *args):
    done = subprocess.run(["git", *IDENTITY, *args], cwd=repo, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)


def commit(repo, files, message="Change"):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "--allow-empty", "-m", message)
    return git(repo, "rev-parse", "HEAD")


def make_repo(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "-b", "main")
    commit(folder, files, "Start")
    return folder


def commit_on(repo, branch, files, message="By hand"):
    """Commits on a branch as a person would, in a worktree of their own, and returns the commit."""
    with TemporaryDirectory() as folder:
        git(repo, "worktree", "add", "--quiet", folder, branch)
        made = commit(Path(folder), files, message)
        git(repo, "worktree", "remove", "--force", folder)
    return made
