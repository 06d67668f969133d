import json
import subprocess
import sys

import pytest

from tests.support.needs import ROOT
from zqk_site.cli import main

LIMITED = "Starting…\nAPI Error: 429 rate limit exceeded. Try again in 20s.\n"


@pytest.fixture
def log(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.log"
        path.write_bytes(text.encode(encoding))
        return str(path)

    return write


@pytest.fixture
def answers(capsys):
    def run(*words):
        assert main(["diagnose", "--json", *words]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_each_file_gets_a_line_in_order(log, answers):
    quota = log("Usage limit reached · resets 3pm (UTC)")
    found = answers("--now", "2026-03-10T12:00:00Z", log(LIMITED), quota, log(""))
    assert [(each["cause"], each["retry_after_seconds"], each["resets_at"]) for each in found] == [
        ("rate-limited", 20, None),
        ("quota-exhausted", None, "2026-03-10T15:00:00Z"),
        ("unknown", None, None),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_log_saved_on_windows_in_colour_reads_the_same(log, answers, encoding):
    text = LIMITED.replace("429", "\x1b[31m429\x1b[0m").replace("\n", "\r\n")
    (found,) = answers(log(text, encoding))
    assert found["evidence"] == "API Error: 429 rate limit exceeded. Try again in 20s."


def test_a_person_is_shown_the_fix(log, capsys):
    main(["diagnose", "--agent", "codex-cli", log("Not logged in")])
    assert "codex login" in capsys.readouterr().out


def test_an_agents_own_signals_are_used(log, answers, zqk_home):
    (zqk_home / "agents.toml").write_text(
        '[agents.acme]\ncommand = ["acme"]\nprovider = "acme"\n'
        '[[agents.acme.signals]]\ncause = "quota-exhausted"\npattern = "no seats"\nfix = "Buy one."\n'
    )
    (found,) = answers("--agent", "acme", log("acme: no seats"))
    assert (found["cause"], found["fix"]) == ("quota-exhausted", "Buy one.")


def test_an_unknown_agent_is_noted_and_still_diagnosed(log, capsys):
    assert main(["diagnose", "--agent", "nobody", log(LIMITED)]) == 0
    out, err = capsys.readouterr()
    assert "rate-limited" in out
    assert '"nobody"' in err


@pytest.mark.parametrize(("words", "told"), [(["absent.log"], "absent.log"), (["--now", "noon"], "--now")])
def test_bad_input_is_refused_before_anything_is_printed(log, capsys, words, told):
    assert main(["diagnose", log(LIMITED), *words]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert told in err


def test_standard_input_is_read_without_django_or_pydantic():
    script = (
        "import sys; from zqk_site.cli import main;"
        "main(['diagnose', '--agent', 'claude-cli', '-']); "
        "sys.exit('django' in sys.modules or 'pydantic' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=LIMITED.encode(), capture_output=True, cwd=ROOT
    )
    assert done.returncode == 0
    assert done.stdout.startswith(b"-: rate-limited")
