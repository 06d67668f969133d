from supervision.workspace.git.command import Git
from tests.support.merging import complete, make_library


def test_a_passing_run_starts_at_most_seventy_git_processes(loop, tmp_path, monkeypatch):
    """Starting git is the cost of a question, so a new one on every run's way must not slip in unseen."""
    repo = make_library(tmp_path / "library")
    started = []
    build = Git.command
    monkeypatch.setattr(Git, "command", lambda git, *args: started.append(args[0]) or build(git, *args))

    run = complete(loop, repo, "fix")

    assert run.verified
    assert 20 < len(started) <= 70, started
