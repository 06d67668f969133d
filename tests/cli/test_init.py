from dataclasses import replace

from supervision.engine.settings import Watchdog
from supervision.workspace.config.project_settings import load_settings
from tests.support.repos import make_repo
from zqk_site.cli import main


def test_the_starter_file_says_what_was_detected_and_sets_an_idle_limit(tmp_path, monkeypatch):
    package = {'web "é"/package.json': '{"scripts": {"test": "jest"}}', 'web "é"/package-lock.json': ""}
    repo = make_repo(tmp_path, package | {"api/go.mod": "", ".gitignore": ".env", ".env": ""})
    detected = load_settings(repo)
    monkeypatch.chdir(repo / "api")
    assert main(["init"]) == 0
    assert (len(detected.gates), detected.copy) == (2, (".env",))
    assert load_settings(repo) == replace(detected, gates_detected=False, watchdog=Watchdog(idle=1200))


def test_a_repository_without_tests_is_told_so(tmp_path, capsys):
    assert main(["init", "--repo", str(make_repo(tmp_path, {}))]) == 0
    assert "unverified" in capsys.readouterr().out
    assert load_settings(tmp_path).gates == ()


def test_an_existing_file_is_never_overwritten(tmp_path, capsys):
    assert main(["init", "--repo", str(make_repo(tmp_path, {"zqk.toml": "# mine"}))]) == 2
    assert "left as it is" in capsys.readouterr().err
    assert (tmp_path / "zqk.toml").read_text() == "# mine"
