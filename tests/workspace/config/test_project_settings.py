import json
from datetime import UTC, datetime

import pytest

from supervision.engine.errors import Refused
from supervision.engine.settings import Gate, ProjectSettings
from supervision.workspace.config.project_settings import load_settings

WHOLE = """\
setup = "npm ci"  # once
copy = [".env"]
protected = ["tests/**"]

[[gates]]
name = "tests é"
command = "pytest -q"
timeout = "1h30m"

[watchdog]
idle = "20m"

[[exemplars]]
category = "cli"
paths = ["src/cli/build.py"]

[[goals]]
name = "coverage"
target = 0
deadline = 2026-03-01
role = "tester"

[roles.tester]
agent = "claude-cli"

[roles.sales]
person = true

[analysis]
base_url = "http://127.0.0.1:11434/v1"
model = "small"
"""
GATE = '[[gates]]\ncommand = "x"\n'
GOAL = '[[goals]]\nname = "g"\ntarget = 1\n'


def load(folder, text, encoding="utf-8"):
    (folder / "zqk.toml").write_bytes(text.encode(encoding))
    return load_settings(folder)


def test_every_table_is_read_and_survives_storage(tmp_path):
    settings = load(tmp_path, WHOLE)
    assert settings.gates == (Gate("tests é", "pytest -q", 5400),)
    assert (settings.watchdog.idle, settings.analysis.model) == (1200, "small")
    assert settings.goals[0].deadline == datetime(2026, 3, 1, tzinfo=UTC)
    assert (settings.role("tester").agent, settings.role("sales").person) == ("claude-cli", "sales")
    assert ProjectSettings.from_json(json.loads(json.dumps(settings.to_json()))) == settings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, WHOLE.replace("\n", "\r\n"), encoding) == load(tmp_path, WHOLE)


def test_gates_are_detected_unless_the_file_says_there_are_none(tmp_path):
    (tmp_path / "go.mod").write_text("module example.com/m\n")
    assert load_settings(tmp_path).gates == load(tmp_path, 'copy = [".env"]').gates != ()
    assert load(tmp_path, "gates = []").gates == ()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('\nprotect = ["a"]', 2, 'Did you mean "protected"?'),
        ('[[gate]]\ncommand = "x"', 1, 'Did you mean "gates"?'),
        (GATE + GATE + 'timout = "1m"', 5, 'Did you mean "timeout"?'),
        (GATE + 'copy = [".env"]', 3, "Move it above"),
        (GATE + "timeout = 600", 3, "with its unit"),
        (GATE + 'known_failures = "ignore"', 3, '"block" or "allow"'),
        (GATE + '[[gates]]\nname = "b"', 3, "`gates.command` is missing"),
        (GATE + 'command = "y"', 3, "not valid TOML"),
        ('[gates]\ncommand = "x"', 1, "[[gates]]"),
        ('copy = ".env"', 1, "a list of texts"),
        ('copy = ["../.env"]', 1, "leaves the repository"),
        ("setup = “npm ci”", 1, "straight quotes"),
        ("setup = npm ci", 1, "in quotes"),
        ('[watchdog]\nidle = "soon"', 2, "not a length of time"),
        ("[budget]\ndaily_usd = nan", 2, "a number above zero"),
        ("[[exemplars]]\npaths = []", 1, "category"),
        (GOAL + GOAL, 5, "used twice"),
        (GOAL + 'deadline = "01/02/2026"', 4, "a date such as"),
        (GOAL + "start = 2026-02-01\ndeadline = 2026-01-01", 5, "before `start`"),
        (GOAL + 'role = "nobody"', 4, "names no role"),
        ('[roles.dev]\nagent = "a"\nperson = true', 2, "only one"),
        ('[analysis]\nbase_url = "localhost"\nmodel = "m"', 2, "http://"),
        ('setup = """\n[watchdog]\nidle = 1\n"""\n[watchdog]\nidle = 2', 6, "with its unit"),
        ('gates = [\n{command = "x"},\n]\n[watchdog]\nidel = "1m"', 5, 'Did you mean "idle"?'),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, text, line, cause):
    with pytest.raises(Refused) as refusal:
        load(tmp_path, text)
    assert str(refusal.value).startswith(f"{tmp_path / 'zqk.toml'}, line {line}: ")
    assert cause in str(refusal.value)


def test_a_pasted_key_is_not_repeated(tmp_path):
    with pytest.raises(Refused, match="name of the variable") as refusal:
        load(tmp_path, '[analysis]\nagent = "a"\napi_key_env = "sk-12345"')
    assert "12345" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "text",
    ["a = " + "[" * 50_000, "a = " + "[" * 40 + "]" * 40, "a." * 50_000 + "a = 1", "#" * 5_000_000],
    ids=["endless list", "deep list", "deep key", "large"],
)
def test_past_a_limit_the_limit_is_named(tmp_path, text):
    with pytest.raises(Refused, match="the limit"):
        load(tmp_path, text)
