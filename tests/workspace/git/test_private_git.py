from supervision.workspace.git.left_out import left_out
from tests.support.repos import commit, git, make_repo


def test_a_token_in_a_remotes_address_is_not_copied(repo, start):
    git(repo, "remote", "add", "origin", "https://me:not-a-real-token@example.com/shop.git")

    assert git(start(repo).path, "remote", "get-url", "origin") == "https://example.com/shop.git"


def test_a_submodules_settings_are_never_obeyed(repo, start, tmp_path):
    library = make_repo(tmp_path / "library", {"a.py": "1\n", "b.py": "1\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "library")
    commit(repo, {})
    run = start(repo)
    inner = run.path / "library"
    (inner / "b.py").write_text("staged\n")
    git(inner, "add", "b.py")
    git(inner, "config", "filter.x.clean", f"touch {tmp_path}/ran; cat")
    (inner / ".git/info/attributes").write_text("* filter=x\n")
    (inner / "a.py").write_text("2\n")

    assert left_out(run, run.snapshot()) == ["library/a.py", "library/b.py"]
    assert not (tmp_path / "ran").exists()
