import io
import json

import pytest

from supervision.engine.errors import Refused
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.models import AuditEntry, Project
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.changes.read import change_names, read_change
from tests.support.loop import keep_django_as_it_is
from tests.support.repos import git, make_repo, write_files
from zqk_site.cli import main


@pytest.fixture
def repo(tmp_path, monkeypatch, db):
    keep_django_as_it_is(monkeypatch)
    monkeypatch.chdir(make_repo(tmp_path / "my repo", {"a.py": ""}))
    return tmp_path / "my repo"


@pytest.mark.slow
def test_a_new_change_is_ready_to_apply(repo, capsys):
    assert main(["new", "Fix the café's total\nIt ignores tax."]) == 0
    change = read_change(repo, "fix-the-cafes-total")
    harness = load_harness(repo, change.name, BUILT_IN_PROFILES)
    assert (change.title, change.first_stage) == ("Fix the café's total", "apply")
    assert "It ignores tax." in change.proposal
    assert (harness.autonomy, harness.max_attempts, harness.policy.mode) == ("autonomous", 3, "advise")
    assert "zqk run fix-the-cafes-total\n" in capsys.readouterr().out


def test_a_new_change_is_audited_though_its_repository_is_no_project_yet(repo):
    main(["new", "Tidy"])
    entry = AuditEntry.objects.get()
    assert (entry.kind, entry.change, entry.project_path) == ("change-created", "tidy", str(repo))
    assert entry.actor.endswith("(terminal)")
    assert not Project.objects.exists()


def test_a_change_is_written_while_the_database_is_away(repo, monkeypatch, capsys):
    def refuse():
        raise Refused("Can't use the database.")

    monkeypatch.setattr("zqk_site.schema.migrate_database", refuse)
    assert (main(["new", "Tidy"]), change_names(repo)) == (0, ["tidy"])
    assert "the audit trail has no entry for it. Can't use the database." in capsys.readouterr().err


def test_overnight_acts_with_the_saved_fallbacks(repo, zqk_home):
    write_files(
        zqk_home, {"agents.toml": '[overnight]\nfallback = ["local-llm-acp"]\nallow_provider_change = true'}
    )
    assert main(["new", "Tidy", "--preset", "overnight", "--agent", "codex-cli"]) == 0
    harness = load_harness(repo, "tidy", BUILT_IN_PROFILES)
    policy = harness.policy
    assert (policy.mode, policy.fallbacks["apply"]) == ("act", ("local-llm-acp",))
    assert (policy.allow_provider_change, policy.allow_cost_increase) == (True, False)
    assert harness.agents["verify"].agent == "codex-cli"


def test_overnight_says_when_there_is_nowhere_to_move(repo, capsys):
    assert main(["new", "Tidy", "--preset", "overnight", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["change"] == "tidy"
    assert "[overnight]" in err


def test_any_title_gives_a_free_name_inside_the_repository(repo):
    for title in ("../../x", "x", "修复", "Archive", "404 page", "word " * 100):
        assert main(["new", title]) == 0
    assert change_names(repo) == [
        "change-404-page",
        "change-archive",
        "word-" * 8 + "word",
        "x",
        "x-2",
        "xiu-fu",
    ]


def test_a_checklist_on_standard_input_becomes_the_tasks(repo, monkeypatch):
    text = "# Plan\r\n\r\n- [ ] 1 Parse\r\n- [ ] 2 **Human-only** Look\r\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
    assert main(["new", "-"]) == 0
    assert [task.human_only for task in read_change(repo, "plan").tasks] == [False, True]


def test_a_title_is_never_a_marker(repo):
    main(["new", "Document **Human-only** and `check(lint)`", "--name", "docs"])
    [task] = read_change(repo, "docs").tasks
    assert not task.human_only and task.check is None


@pytest.mark.parametrize(
    "words", [[" "], ["x", "--name", "../x"], ["x", "--agent", "nobody"], ["x" * 200_001]]
)
def test_bad_input_writes_nothing(repo, words):
    assert main(["new", *words]) == 2
    assert not (repo / "openspec").exists()
    assert git(repo, "status", "--porcelain") == ""


def test_a_chosen_name_never_overwrites(repo):
    assert [main(["new", title, "--name", "a"]) for title in ("First", "Second")] == [0, 2]
    assert read_change(repo, "a").title == "First"
