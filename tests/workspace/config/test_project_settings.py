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
    ("text", "place", "cause"),
    [
        ('\nprotect = ["a"]', ": `protect`", 'Did you mean "protected"?'),
        ('[[gate]]\ncommand = "x"', ": `gate`", 'Did you mean "gates"?'),
        (GATE + GATE + 'timout = "1m"', ", entry 2 of [[gates]]: `gates.timout`", 'Did you mean "timeout"?'),
        (GATE + 'copy = [".env"]', ", entry 1 of [[gates]]: `gates.copy`", "Move it above"),
        (GATE + "timeout = 600", ", entry 1 of [[gates]]: `gates.timeout`", "with its unit"),
        (GATE + 'timeout = "0s"', ", entry 1 of [[gates]]: `gates.timeout`", "above zero"),
        (GATE + 'known_failures = "ignore"', ", entry 1 of [[gates]]: ", '"block" or "allow"'),
        (GATE + '[[gates]]\nname = "b"', ", entry 2 of [[gates]]: ", "`gates.command` is missing"),
        (GATE + 'command = "y"', ", line 3: ", "not valid TOML"),
        ('[gates]\ncommand = "x"', ": `gates`", "[[gates]]"),
        ('gates = ["x"]', ", entry 1 of [[gates]]: `gates`", "a table, under [[gates]]"),
        ("gates_detected = true", ": `gates_detected`", "not a known key"),
        ('copy = ".env"', ": `copy`", "a list of texts"),
        ('copy = ["../.env"]', ": `copy`", "leaves the repository"),
        ("setup = “npm ci”", ", line 1: ", "straight quotes"),
        ("setup = npm ci", ", line 1: ", "in quotes"),
        ('setup = "a\\u0000"', ": `setup`", "text in quotes"),
        ("daily_usd = 5", ": `daily_usd`", "Move it under [budget]."),
        ("[merge]\nports = [5432]", ": `merge.ports`", "Move it under [sandbox]."),
        ('escalate_after = "2"', ": `escalate_after`", "without quotes"),
        ('pass_env = ["A, B"]', ": `pass_env`", "names of variables"),
        (GATE + 'report = "/tmp/junit.xml"', ", entry 1 of [[gates]]: `gates.report`", "from the root"),
        ('[sandbox]\nports = ["5432"]', ": `sandbox.ports`", "without quotes"),
        ('[sandbox]\nhosts = "a.com"', ": `sandbox.hosts`", "a list of texts"),
        ('[sandbox]\nhosts = ["a.com, b.com"]', ": `sandbox.hosts`", "not a host"),
        ("[sandbox]\nmode = false", ": `sandbox.mode`", '"off"'),
        ('[Merge]\nauto = "proven"', ": `Merge`", 'Did you mean "merge"?'),
        ("[merge]\nkeep-plans = true", ": `merge.keep-plans`", 'Did you mean "keep_plans"?'),
        ('[merge]\nsubject = "feat: {Title}"', ": `merge.subject`", "Only {title}"),
        ('[proof]\nrequire = "true"', ": `proof.require`", "Leave out the quotes"),
        ('[defaults]\npreset = "Overnight"', ": `defaults.preset`", '"overnight"'),
        ("watchdog = 3", ": `watchdog`", "a table, under [watchdog]"),
        ('[watchdog]\nidle = "soon"', ": `watchdog.idle`", "not a length of time"),
        ("[budget]\ndaily_usd = nan", ": `budget.daily_usd`", "a number above zero"),
        ("[budget]\ndaily_usd = 0", ": `budget.daily_usd`", "a number above zero"),
        ("[budget]\ndaily_usd = true", ": `budget.daily_usd`", "not true"),
        ('[budget]\ndaily_tokens = "5"', ": `budget.daily_tokens`", "a whole number"),
        ("[[exemplars]]\npaths = []", ", entry 1 of [[exemplars]]: ", "category"),
        (GOAL + GOAL, ", entry 2 of [[goals]]: `goals.name`", "used twice"),
        (GOAL + 'deadline = "01/02/2026"', ", entry 1 of [[goals]]: `goals.deadline`", "a date such as"),
        (GOAL + "start = 2026-02-01\ndeadline = 2026-01-01", ", entry 1 of [[goals]]: ", "before `start`"),
        (GOAL + 'role = "nobody"', ", entry 1 of [[goals]]: `goals.role`", "names no role"),
        (GOAL + 'auto_start = "yes"', ", entry 1 of [[goals]]: `goals.auto_start`", "true or false"),
        ('[roles.dev]\nagent = "a"\nperson = true', ": `roles.dev.agent`", "only one"),
        ('[roles.dev]\nagnet = "a"', ": `roles.dev.agnet`", 'Did you mean "agent"?'),
        ('[roles]\nagent = "a"', ": `roles.agent`", "[roles.NAME]"),
        ('[analysis]\nbase_url = "localhost"\nmodel = "m"', ": `analysis.base_url`", "http://"),
        ('gates = [\n{command = "x"},\n]\n[watchdog]\nidel = "1m"', ": `watchdog.idel`", 'mean "idle"?'),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, text, place, cause):
    with pytest.raises(Refused) as refusal:
        load(tmp_path, text)
    assert str(refusal.value).startswith(f"{tmp_path / 'zqk.toml'}{place}")
    assert cause in str(refusal.value)


def test_stored_settings_keep_their_spelling(tmp_path):
    goal = load(tmp_path, WHOLE).to_json()["goals"][0]
    assert json.dumps([goal["target"], goal["deadline"]]) == '[0, "2026-03-01T00:00:00+00:00"]'


def test_stored_settings_are_not_held_to_the_rules_for_files():
    stored = {"gates": [{"name": "a", "command": "x", "timeout": 5, "later": 1}] * 2, "copy": ["../a"]}
    assert ProjectSettings.from_json(stored) == ProjectSettings(
        gates=(Gate("a", "x", 5),) * 2, copy=("../a",)
    )


def test_a_pasted_key_is_not_repeated(tmp_path):
    with pytest.raises(Refused, match="name of the variable") as refusal:
        load(tmp_path, '[analysis]\nagent = "a"\napi_key_env = "sk-12345"')
    assert "12345" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "text",
    [
        "a = " + "[" * 50_000,
        "a = " + "[" * 40 + "]" * 40,
        "a." * 50_000 + "a = 1",
        "#" * 5_000_000,
        "[sandbox]\nread = [" + '"a",' * 1001 + "]",
        GATE * 1001,
    ],
    ids=["endless list", "deep list", "deep key", "large", "long list", "many tables"],
)
def test_past_a_limit_the_limit_is_named(tmp_path, text):
    with pytest.raises(Refused, match="the limit"):
        load(tmp_path, text)
