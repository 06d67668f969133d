import re
import tomllib
from dataclasses import fields

import pytest

from supervision.engine import settings
from supervision.models import AuditEntry
from supervision.workspace.config.project_settings import load_settings
from tests.support.pages import Form, send, words_of
from tests.support.repos import write_files

COMMENTED = """\
# Ours.
setup = 'make deps'  # slow

# The tests.
[[gates]]
name = "tests"
command = "make test"
# timeout = "1h"

# The linter.
[[gates]]
command = "make lint"

# Patience.
[watchdog]
idle = "20m"

# Who helps.
[roles.fixer]
agent = "codex-cli"

# Where we are going.
[[goals]]
name = "coverage"
target = 90
"""
EVERY_KEY = """\
setup = "a\\nb"
teardown = "c"
copy = [".env", "a, b"]
protected = ["tests/**"]
wait_for_network = "30m"
main_branch = "trunk"
max_concurrent_runs = 2
escalate_after = 2
defaults = {agent = "codex-cli", preset = "overnight"}
gates = [{name = "t", command = "make", timeout = "5m", known_failures = "allow"}]
pass_env = ["TEST_DATABASE_URL"]
sandbox = {mode = "full", read = ["~/a"], write = ["/b"], hosts = ["example.com"], ports = [5432, 6379]}
watchdog = {idle = "20m"}
budget = {daily_usd = 2.5, daily_tokens = 1000}
merge = {strategy = "merge", keep_plans = false, subject = "feat: {title}"}
exemplars = [{category = "cli", keywords = ["flag", "sub command"], paths = ["a.py"]}]
analysis = {base_url = "http://127.0.0.1:1/v1", model = "m", api_key_env = "KEY"}
roles."on call" = {person = true, description = "Answers"}
[forge]
kind = "gitea"
url = "https://git.example.com"
repository = "team/shop"
token_env = "SHOP_FORGE"
label = "zqk"
agent = "codex-cli"
preset = "overnight"
every = "5m"
merge = "approved"
bots = ["helper"]
rounds = 0
[roles.fixer]
agent = "codex-cli"
fallback = ["gemini-cli", "local-llm"]
attempts = 2
allow_cost_increase = true
allow_provider_change = true
"""


@pytest.fixture
def url(project):
    return f"/projects/{project.pk}/settings/"


@pytest.fixture
def file(project):
    path = project.root / "zqk.toml"
    path.write_text(COMMENTED)
    return path


def test_every_key_but_the_goals_has_a_field(client, url, file):
    file.write_text(EVERY_KEY)
    tables = {
        "": settings.ProjectSettings,
        "gates.0.": settings.Gate,
        "defaults.": settings.Defaults,
        "watchdog.": settings.WatchdogSettings,
        "budget.": settings.Budget,
        "sandbox.": settings.SandboxSettings,
        "proof.": settings.ProofSettings,
        "merge.": settings.Merge,
        "forge.": settings.ForgeSettings,
        "exemplars.0.": settings.ExemplarSettings,
        "roles.0.": settings.Role,
        "analysis.": settings.Analysis,
    }
    keys = {prefix + field.name for prefix, record in tables.items() for field in fields(record)}
    missing = keys - set(Form(client.get(url).text).offered)
    assert missing == {
        "defaults",
        "goals",
        "gates_detected",
        "watchdog",
        "budget",
        "proof",
        "merge",
        "forge",
        "sandbox",
        "analysis",
    }


def test_the_form_can_write_every_key(client, url, file):
    file.write_text(EVERY_KEY)
    filled = Form(client.get(url).text).values
    file.unlink()
    blank = Form(client.get(url).text).values

    client.post(url, filled | {key: blank[key] for key in ("opened", "fingerprint")} | {"intent": "save"})

    assert tomllib.loads(file.read_text()) == tomllib.loads(EVERY_KEY)


@pytest.mark.parametrize("text", [COMMENTED, EVERY_KEY])
def test_saving_an_untouched_form_changes_nothing(client, url, file, text):
    file.write_text(text)
    assert send(client, url).status_code == 302
    assert file.read_text() == text
    assert not AuditEntry.objects.filter(kind="settings-saved")


def test_edits_leave_comments_where_they_were_and_are_audited(client, url, file):
    added = send(client, url, intent="add:gates")
    edits = {"gates.1.timeout": "2m", "gates.2.command": "make types", "roles.0.attempts": "2"}

    send(client, url, edits, page=added)

    assert file.read_text() == COMMENTED.replace(
        '"make lint"\n', '"make lint"\ntimeout = "2m"\n\n[[gates]]\ncommand = "make types"\n'
    ).replace('"codex-cli"\n', '"codex-cli"\nattempts = 2\n')
    data = AuditEntry.objects.get(kind="settings-saved").data
    assert (data["before"], data["after"]) == (COMMENTED, file.read_text())


@pytest.mark.parametrize(
    ("removals", "gone"),
    [
        (["gates:0"], {"# The tests.", '# timeout = "1h"'}),
        (["gates:1"], {"# The linter."}),
        (["gates:0", "gates:0"], {"# The tests.", '# timeout = "1h"', "# The linter."}),
        (["roles:0"], set()),
    ],
)
def test_removing_an_entry_keeps_its_neighbours_comments(client, project, url, file, removals, gone):
    page = None
    for removal in removals:
        page = send(client, url, page=page, intent=f"remove:{removal}")
    send(client, url, page=page)

    assert set(re.findall("#.*", COMMENTED)) - set(re.findall("#.*", file.read_text())) == gone
    saved = load_settings(project.root)
    assert (len(saved.gates) + len(saved.roles), saved.gates_detected) == (3 - len(removals), False)


def test_tables_written_inline_can_be_edited(client, project, url, file):
    file.write_text(EVERY_KEY)
    page = send(client, url, page=send(client, url, intent="add:gates"), intent="add:roles")
    new = {"gates.1.command": "lint", "roles.2.name": "lead", "roles.2.person": "true"}

    send(client, url, new | {"roles.0.attempts": "5", "watchdog.idle": ""}, page=page)

    saved = load_settings(project.root)
    assert [gate.command for gate in saved.gates] == ["make", "lint"]
    assert {role.name: role.attempts for role in saved.roles} == {"on call": 5, "fixer": 2, "lead": 3}
    assert saved.watchdog.idle is None


def test_the_first_save_keeps_what_was_detected(client, project, url):
    package = {"package.json": '{"scripts": {"test": "jest"}}', "package-lock.json": "{}"}
    write_files(project.root, package | {".gitignore": ".env\n", ".env": "A=1\n"})
    detected = load_settings(project.root)
    assert "Detected in the repository" in words_of(client.get(url))

    send(client, url, {"budget.daily_usd": "20"})

    saved = load_settings(project.root)
    assert (saved.setup, saved.copy, saved.gates) == (detected.setup, (".env",), detected.gates)
    assert (saved.budget.daily_usd, saved.gates_detected) == (20, True)
    send(client, url, {"gates.0.timeout": "1m"})
    assert load_settings(project.root).gates == (settings.Gate("tests", detected.gates[0].command, 60),)


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        ("gates.1.timeout", "10", "not a length of time"),
        ("gates.1.name", "tests", "is used twice"),
        ("copy", "../secrets", "leaves the repository"),
        ("roles.0.name", "", "This is empty"),
        ("budget.daily_tokens", "1.5", "a whole number"),
    ],
)
def test_a_bad_value_is_refused_beside_its_field(client, url, file, field, typed, cause):
    refused = send(client, url, {field: typed})

    assert (refused.status_code, file.read_text()) == (422, COMMENTED)
    assert cause in words_of(refused)
    assert re.search(rf'name="{field}"[^>]*aria-invalid', refused.text)


def test_an_edit_on_disk_is_noticed_and_both_edits_survive(client, url, file):
    opened = client.get(url)
    file.write_text(theirs := COMMENTED.replace("20m", "5m") + "# Later.\n")

    refused = send(client, url, {"setup": "make all"}, page=opened)

    assert (refused.status_code, file.read_text()) == (422, theirs)
    assert "was 20m, is now 5m" in words_of(refused)
    send(client, url, page=refused)
    assert file.read_text() == theirs.replace("make deps", "make all")


def test_a_broken_file_is_mended_as_text_but_never_over_another_edit(client, url, file):
    file.write_text("setup = make\n")
    opened = client.get(url)
    assert "Write text in quotes" in words_of(opened)
    file.write_text("setup = make\n# theirs\n")

    refused = send(client, url, {"text": 'setup = "make"\r\n'}, page=opened)

    assert "-# theirs" in words_of(refused)
    send(client, url, page=refused)
    assert file.read_text() == 'setup = "make"\n'


def test_a_key_in_a_command_stays_out_of_the_audit_trail(client, url, file):
    key = "ghp_" + "a1B2c3" * 6
    password = "shapeless-but-known"
    file.with_name(".env").write_text(f"DB_PASSWORD={password}\n")
    send(client, url, {"setup": f"TOKEN={key} make {password}"})
    assert key in file.read_text() and password in file.read_text()
    audited = str(AuditEntry.objects.values().get(kind="settings-saved"))
    assert key not in audited and password not in audited
