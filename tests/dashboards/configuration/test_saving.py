"""Saving neither loses nor invents an edit, whatever happens to the file while its form is open."""

import json
import tomllib

import pytest

from dashboards.configuration.toml import TomlEditor
from supervision.models import AuditEntry
from supervision.workspace.config.project_settings import load_settings
from tests.support.pages import Form, send, words_of
from tests.support.repos import write_files

TESTS = '# The tests.\n[[gates]]\nname = "tests"\ncommand = "make test"\n'
LINT = '# The linter.\n[[gates]]\nname = "lint"\ncommand = "make lint"\n'
TYPES = '# The types.\n[[gates]]\nname = "types"\ncommand = "make types"\n'
BOTH = f"{TESTS}\n{LINT}"


@pytest.fixture
def url(project):
    return f"/projects/{project.pk}/settings/"


@pytest.fixture
def file(project):
    path = project.root / "zqk.toml"
    path.write_text(BOTH)
    return path


def test_a_gate_is_known_by_its_name_when_another_is_put_above_it(client, url, file):
    drafted = send(client, url, {"gates.1.command": "ruff check"}, intent="")
    file.write_text(f"{TYPES}\n{BOTH}")

    asked = send(client, url, page=drafted)
    send(client, url, page=asked)

    assert "gates.types was not set, is now types, make types" in words_of(asked)
    assert "You changed this too" not in words_of(asked)
    assert file.read_text() == f"{TYPES}\n{BOTH}".replace("make lint", "ruff check")


def test_what_the_file_said_only_for_a_while_is_never_written(client, url, file):
    opened = client.get(url)
    file.write_text(BOTH.replace("make test", "true"))
    drafted = send(client, url, {"budget.daily_usd": "20"}, page=opened, intent="")
    file.write_text(BOTH)

    assert send(client, url, page=drafted).status_code == 302
    assert file.read_text() == f"{BOTH}\n[budget]\ndaily_usd = 20\n"


def test_a_save_that_is_sent_twice_is_saved_once_and_says_so_twice(client, url, file):
    added = send(client, url, page=send(client, url, intent="remove:gates:0"), intent="add:gates")
    edits = {
        "gates.0.name": "style",
        "gates.0.command": "ruff ",
        "gates.1.command": "a",
        "budget.daily_usd": "2.0",
    }

    assert [send(client, url, edits, page=added).status_code for _ in range(2)] == [302, 302]

    assert [gate["command"] for gate in tomllib.loads(file.read_text())["gates"]] == ["ruff", "a"]
    assert AuditEntry.objects.filter(kind="settings-saved").count() == 1


@pytest.mark.parametrize(
    ("page", "text"), [("settings", 'setup = "a"'), ("harness", '{"maxStageAttempts":2}')]
)
def test_a_text_that_is_sent_twice_is_saved_too(client, project, page, text):
    url = f"/projects/{project.pk}/{page}/"
    opened = client.get(f"{url}?text")
    assert [send(client, url, {"text": text}, page=opened).status_code for _ in range(2)] == [302, 302]


def test_a_save_that_loses_a_race_is_merged_with_the_winner(client, url, file, monkeypatch):
    save = TomlEditor.save

    def save_second(editor, *arguments):
        file.write_text(f"{TYPES}\n{BOTH}")
        save(editor, *arguments)

    monkeypatch.setattr(TomlEditor, "save", save_second)
    asked = send(client, url, {"gates.1.command": "ruff"})
    assert [Form(asked.text).values[f"gates.{n}.command"] for n in (0, 2)] == [["make types"], ["ruff"]]


def test_a_first_top_level_key_goes_above_the_first_gates_comment(client, url, file):
    send(client, url, {"setup": "make"})
    assert file.read_text() == f'setup = "make"\n\n{BOTH}'


def test_an_entry_left_blank_leaves_the_detected_gates_in_force(client, project, url):
    write_files(project.root, {"package.json": '{"scripts": {"test": "jest"}}'})
    send(client, url, page=send(client, url, intent="add:gates"))
    assert len(load_settings(project.root).gates) == 1


def test_a_harness_keeps_the_entries_that_each_side_added_or_edited(client, project):
    url, path = f"/projects/{project.pk}/harness/", project.root / "openspec/agent-harness.json"
    write_files(project.root, {"openspec/agent-harness.json": '{"budget": {"maxCost": {"b": 1, "c": 1}}}'})
    opened = client.get(url)
    path.write_text('{"budget": {"maxCost": {"a": 1, "b": 1, "c": 3}}}')

    send(client, url, page=send(client, url, {"budget.maxCost.0.amount": "2"}, page=opened))

    assert json.loads(path.read_text()) == {"budget": {"maxCost": {"a": 1, "b": 2, "c": 3}}}


@pytest.mark.parametrize("opened", ["[]", '{"gates": [1]}', '{"gates": "x"}', '{"setup": 1}'])
def test_a_damaged_form_is_refused(client, url, file, opened):
    assert "That form is damaged" in words_of(send(client, url, {"opened": opened}))
    assert file.read_text() == BOTH


def test_a_role_that_stands_apart_from_its_table_is_renamed_in_its_place(client, url, file):
    file.write_text(text := f"[roles]\n\n{BOTH}\n# Who helps.\n[roles.fixer]\nperson = true\n")
    send(client, url, {"roles.0.name": "on call"})
    assert file.read_text() == text.replace("fixer", '"on call"')
