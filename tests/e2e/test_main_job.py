import json
import sys
import venv

import pytest

from tests.support.repos import git, make_repo, write_files
from tests.support.scripted_model import Call, Say, ScriptedModel
from tests.support.shop import FIX
from tests.support.zqk import acting, add_change


@pytest.mark.both_set_ups
def test_a_missing_agent_moves_past_a_paid_fallback_to_the_local_model(zqk, repo):
    agents = {"apply": "gemini-cli", "verify": "local-llm-acp"}
    add_change(repo, stepAgents=agents, **acting("copilot-cli-acp", "local-llm-acp"))
    steps = [
        Call("write", {"path": "app.txt", "content": "fixed\n"}),
        Call("edit", {"path": "openspec/changes/fix/tasks.md", "old": "[ ]", "new": "[x]"}),
        Say("Done."),
    ]
    with ScriptedModel(*steps) as model:
        zqk.add_agent("local-llm-acp", base_url=model.url + "/v1", model="scripted")
        ran = zqk("run", "fix", cwd=repo)

    assert ran.code == 0, ran.out + ran.err
    story = [
        "gemini-cli is not installed",
        "Skipped the fallback copilot-cli-acp: it may cost money",
        "Switching to local-llm-acp",
        "apply completed",
    ]
    assert [ran.out.index(words) for words in story] == sorted(ran.out.index(words) for words in story)
    assert "Failed" not in ran.out
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed"
    (decision,) = [entry for entry in zqk.audit() if entry["outcome"] == "message"]
    assert decision["agent"] == "supervisor"
    assert decision["supervisorDecision"] == {
        "action": "move",
        "stage": "apply",
        "from": "gemini-cli",
        "to": "local-llm-acp",
        "because": decision["reason"],
    }
    started = zqk.python("import json; print(json.dumps(Event.objects.filter(kind='stageStarted')[1].data))")
    assert json.loads(started) == {
        "stage": "apply",
        "agentId": "local-llm-acp",
        "attempt": 2,
        "previousAttemptReason": decision["reason"],
    }


@pytest.mark.both_set_ups
def test_the_result_is_a_branch_that_can_be_checked_out(zqk, repo):
    zqk.actor(apply=FIX)
    add_change(repo)
    git(repo, "branch", "zqk/fix")

    ran = zqk.run(repo)

    assert (ran.code, ran.json["outcome"], ran.json["branch"]) == (0, "completed", "zqk/fix-2")
    assert ran.attempts == [("apply", "actor", "completed"), ("verify", "actor", "completed")]
    assert git(repo, "rev-parse", "zqk/fix") == git(repo, "rev-parse", "main")
    git(repo, "checkout", "-q", "zqk/fix-2")
    assert (repo / "app.txt").read_text() == "fixed\n"
    assert list(repo.glob("openspec/changes/archive/*-fix/tasks.md"))


def test_a_repository_as_people_have_one(zqk, tmp_path):
    check = (
        "import os, pathlib, shop\n"
        "assert 'TOKEN=' in pathlib.Path('.env').read_text()\n"
        "assert not [name for name in os.environ if name in ('ZQK_HOME', 'DJANGO_SETTINGS_MODULE')]\n"
        "assert shop.PRICE == 2, shop.__file__\n"
    )
    settings = 'copy = [".env"]\n[[gates]]\nname = "tests"\ncommand = "python scripts/check.py"\n'
    files = {
        "src/shop.py": "PRICE = 1\n",
        "scripts/check.py": check,
        "zqk.toml": settings,
        "notes.txt": "old\n",
    }
    repo = make_repo(tmp_path / "my shop", files | {".gitignore": ".env\n.venv\n"})
    venv.create(repo / ".venv")
    packages = repo / f".venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    write_files(packages, {"_shop.pth": f"{repo / 'src'}\n"})
    write_files(repo, {".env": "TOKEN=correct-horse-battery\n", "notes.txt": "edited\n"})
    add_change(repo)
    zqk.actor(apply="cat .env; echo 'PRICE = 2' > src/shop.py; tick; git add -f .env")
    theirs = tmp_path / "theirs.sqlite3"
    shell = {
        "VIRTUAL_ENV": str(repo / ".venv"),
        "PATH": f"{repo / '.venv/bin'}:{zqk.env['PATH']}",
        "DATABASE_URL": f"sqlite:///{theirs}",
        "CELERY_BROKER_URL": f"sqla+sqlite:///{theirs}",
    }
    before = (
        git(repo, "status", "--porcelain", "--ignored"),
        git(repo, "diff"),
        git(repo, "rev-parse", "HEAD"),
    )

    ran = zqk("run", "fix", "--json", "--verbose", cwd=repo, env=shell)

    assert (ran.code, ran.json["verified"]) == (0, True), ran.err
    assert "1 uncommitted file (notes.txt)" in ran.err
    assert "TOKEN=" in ran.err and "correct-horse-battery" not in ran.err
    assert ".env" not in git(repo, "log", "--name-only", "--format=", "zqk/fix").split()
    assert git(repo, "show", "zqk/fix:notes.txt") == "old"
    assert (
        git(repo, "status", "--porcelain", "--ignored"),
        git(repo, "diff"),
        git(repo, "rev-parse", "HEAD"),
    ) == before
    assert not theirs.exists()
