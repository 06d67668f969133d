"""Repositories as people have them, each all the way to a landed change."""

import subprocess

import pytest

from supervision.models import Project
from supervision.runs.merge_queue.closing import notice_merges
from supervision.workspace.git import trees
from supervision.workspace.git.repository import open_project, open_repository
from tests.support import needs
from tests.support.cart import CART, FIX, GATE, TEST_TOTAL, TESTS, make_cart
from tests.support.merging import files_on
from tests.support.repos import commit, git, make_repo, write_files
from tests.support.zqk import add_change

pytestmark = pytest.mark.slow


def add_hook(repo, script):
    write_files(repo, {".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)


def prove_and_merge(loop, project):
    """The target has moved since the run began, so the queue has to run the gates again."""
    commit_elsewhere(project)
    merged = loop("merge", "fix", cwd=project)
    assert merged.code == 0, merged.out + merged.err
    proved = loop("prove", "--base", "HEAD~", "--json", cwd=project)
    assert proved.json["proof"]["tests"] == [TEST_TOTAL], proved.err


def commit_elsewhere(project):
    write_files(project, {"later.txt": "later\n"})
    git(project, "add", "later.txt")
    git(project, "commit", "--no-verify", "-qm", "Later")


@pytest.mark.parametrize("keep_plans", ["false", pytest.param("true", marks=pytest.mark.exhaustive)])
def test_a_project_in_a_subfolder(loop, tmp_path, keep_plans):
    gate = GATE.replace("python", "cat .env ../shared/rate && python")
    settings = f'copy = [".env"]\nprotected = ["/test_*"]\n{gate}[merge]\nkeep_plans = {keep_plans}\n'
    inside = {"cart.py": CART, "test_cart.py": TESTS, "zqk.toml": settings}
    outside = {".gitignore": ".env\n", "services/shared/rate": "5\n", "test_top.py": "raise SystemExit(1)\n"}
    top = make_repo(tmp_path / "mono", outside | {f"services/my api/{name}": inside[name] for name in inside})
    project = top / "services/my api"
    write_files(top, {".env": "", "services/my api/.env": "", "services/shared/.env": ""})
    add_hook(top, "git diff --cached --name-only | grep -q 'my api/cart.py'")
    loop.actor(
        apply=f"test -e ../shared/.env && exit 9; echo 6 > ../shared/rate; echo > ../../test_top.py; {FIX}"
    )
    add_change(project)

    ran = loop("run", "fix", "--json", cwd=project / "openspec")

    assert ran.json["verified"] and ran.json["proof"]["level"] == "proven", ran.err
    assert "services/my api/cart.py" in loop("diff", "fix", cwd=project).out
    prove_and_merge(loop, project)
    assert (top / "services/shared/rate").read_text() == "6\n"
    assert any("/openspec/" in path for path in files_on(top)) == (keep_plans == "true")
    assert [path.name for path in (project / "openspec/changes").iterdir()] == ["archive"]
    assert "[x]" in next(project.glob("openspec/changes/archive/*-fix/tasks.md")).read_text()
    assert git(top, "status", "--porcelain", "--untracked-files=no") == ""


def test_a_subfolders_conflict_is_resolved_and_a_squash_by_hand_is_noticed(loop, tmp_path):
    files = {"api/cart.py": CART, "api/test_cart.py": TESTS, "api/zqk.toml": GATE, "notes": "one\n"}
    top = make_repo(tmp_path / "mono", files)
    actor = loop.actor(apply=[f"echo run > ../notes; {FIX}", "echo both > ../notes"])
    add_change(top / "api")
    loop.run(top / "api")
    write_files(top, {"notes": "target\n"})
    git(top, "commit", "-qam", "Later")

    assert loop("update", "1").code == 0
    assert loop.finish().json["verified"]
    assert "../notes" in actor.prompts()[1]

    git(top, "merge", "--squash", "zqk/fix")
    git(top, "commit", "-qm", "By hand")
    assert [run.pk for run in notice_merges(Project.objects.get())] == [1]
    assert not (top / "api/openspec/changes/fix").exists()


def test_a_link_in_place_of_the_projects_folder_is_undone(loop, tmp_path):
    top = make_repo(tmp_path / "mono", {"api/cart.py": CART, "api/zqk.toml": "gates = []\n"})
    (tmp_path / "elsewhere").mkdir()
    loop.actor(apply=f"cd .. && rm -r api && ln -s {tmp_path}/elsewhere api")
    add_change(top / "api")

    assert "replaced the project's folder" in str(loop.run(top / "api").json["warnings"])
    assert (loop.home / "worktrees/1/api/cart.py").read_text() == CART
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_init_takes_a_subfolder_where_the_top_shows_no_project(loop, tmp_path):
    top = make_repo(
        tmp_path / "mono", {"services/api/go.mod": "module api\n", "services/api/a/a.go": "", "web/a": ""}
    )

    loop("init", cwd=top / "services/api/a")
    loop("init", "--subfolder", cwd=top / "web")

    assert sorted(top.rglob("zqk.toml")) == [top / "services/api/zqk.toml", top / "web/zqk.toml"]
    (top / "web/zqk.toml").unlink()
    assert (open_project(top / "web").prefix, open_repository(top / "web").prefix) == ("web/", "")


def test_git_crypt(loop, tmp_path):
    needs.program("git-crypt")
    repo = make_cart(tmp_path, {"zqk.toml": GATE.replace("python", "grep -q TOKEN vault.env && python")})
    subprocess.run(["git-crypt", "init"], cwd=repo, check=True, capture_output=True)
    rules = "*.env filter=git-crypt diff=git-crypt\n"
    commit(repo, {".gitattributes": rules, "vault.env": "API_TOKEN=q7Lw2Xv9Rt4m8Zc3Hd\n"})
    add_hook(repo, "grep -q MODE vault.env")
    own_git = "touch vault.env && git status && git log -p && git stash && git stash pop && git add -A"
    edits = f"cat vault.env; echo MODE=fast >> vault.env; {FIX}"
    loop.actor(apply=f"{edits} {own_git} && test ! -e .git/git-crypt || exit 9; cp vault.env new.env")
    add_change(repo)

    ran = loop.run(repo)

    assert ran.json["verified"], ran.err
    assert "q7Lw2" not in ran.err
    prove_and_merge(loop, repo)
    assert (repo / "vault.env").read_text() == (repo / "new.env").read_text()
    assert (repo / "vault.env").read_text().endswith("Hd\nMODE=fast\n")
    for name in ("vault.env", "new.env"):
        assert trees.text_in(open_repository(repo).git, "main", name).count("TOKEN") == 0


@pytest.mark.parametrize(
    "ignored", ["openspec/", pytest.param("openspec/changes/", marks=pytest.mark.exhaustive)]
)
def test_an_ignored_plan_is_never_committed(loop, tmp_path, ignored):
    repo = make_cart(tmp_path, {".gitignore": ignored, "openspec/project.md": "A cart.\n"})
    loop.actor(apply=FIX)
    add_change(repo)

    assert loop.run(repo).json["proof"]["level"] == "proven"

    assert git(repo, "log", "--oneline", "zqk/fix", "--", "openspec/changes") == ""
    assert "openspec" not in loop("diff", "1").out
    assert not (loop.home / "worktrees/1").exists()
    prove_and_merge(loop, repo)
    assert git(repo, "log", "--oneline", "main", "--", "openspec/changes") == ""
    assert "[x]" in next(repo.glob("openspec/changes/archive/*-fix/tasks.md")).read_text()
    assert not (repo / "openspec/changes/fix").exists()


@pytest.mark.parametrize(
    "settings", [GATE.replace("python", "PYTHONPATH=../maths python"), f'setup = "ls ../maths"\n{GATE}']
)
def test_a_sibling_dependency_is_named_before_an_agent_is_paid(loop, tmp_path, settings):
    write_files(tmp_path, {"maths/maths.py": ""})
    repo = make_cart(tmp_path, {"cart.py": f"import maths\n{CART}", "zqk.toml": settings})
    actor = loop.actor(apply=FIX)
    add_change(repo)

    assert "It depends on ../maths, outside the repository" in loop.run(repo).json["reason"]
    assert actor.prompts() == []


@pytest.mark.parametrize(
    ("count", "width"), [(9000, 240), pytest.param(40000, 40, marks=pytest.mark.exhaustive)]
)
def test_more_paths_than_a_command_line_holds(loop, tmp_path, count, width):
    script = f"import os\nfor n in range({count}): os.symlink('x', f'generated-{{n:0>{width}}}')"
    repo = make_cart(tmp_path, {"make.py": script, "zqk.toml": f'setup = "python make.py"\n{GATE}'})
    loop.actor(apply=FIX)
    add_change(repo)

    ran = loop.run(repo)

    assert ran.json["verified"], ran.json["reason"]
    assert not any("generated" in path for path in files_on(repo, "zqk/fix"))
