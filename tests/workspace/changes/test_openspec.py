"""Changes as the real `openspec` program reads and archives them."""

import json
import os
import subprocess
from datetime import date
from itertools import product

import pytest

from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.prompts import ProjectGuidance
from supervision.processes.masking import Masker
from supervision.workspace.changes.archive import archive_change
from supervision.workspace.changes.create import write_change
from supervision.workspace.changes.openspec_config import guidance_warnings, read_guidance
from supervision.workspace.changes.read import list_changes, read_change, read_spec_deltas, set_tasks
from supervision.workspace.commands.shell import Shell
from tests.support.needs import TOOLS, missing, program
from tests.support.repos import make_repo, write_files

DELTA = """## ADDED Requirements

### Requirement: Total
The cart SHALL show its total.

#### Scenario: Two items
- **WHEN** it holds two items
- **THEN** it shows their sum
"""
CONFIG = """
schema: spec-driven
context: |
  Prices are in cents.
rules:
  tasks:
    - Keep each task under an hour
operations:
  apply:
    guidance:
      - Run the linter first
"""


@pytest.fixture
def root(tmp_path):
    return make_repo(tmp_path / "repo", {"a.txt": "a"})


@pytest.fixture
def environment(tmp_path):
    links = tmp_path / "bin"
    links.mkdir()
    (links / "node").symlink_to(program("node"))
    (links / "openspec").symlink_to(TOOLS / "agents/node_modules/.bin/openspec")
    if not (links / "openspec").exists():
        missing("openspec is not installed for the tests; docs/testing.md says how")
    quiet = {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1", "OPENSPEC_NO_UPDATE_CHECK": "1"}
    return {"PATH": f"{links}:{os.defpath}", "HOME": str(tmp_path), **quiet}


@pytest.fixture
def openspec(root, environment):
    def run(*words):
        command = ["openspec", *words, "--json"]
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.slow
def test_tasks_are_counted_as_openspec_counts_them(root, openspec):
    bullets = ("- ", "*", "\t+ ", "1. ", "20) ", "", "> - ", "1.1 ")
    boxes = ("[ ]", "[x]", "[X]", "[]", "[~]", "[ x ]", "[  ]", "[a]", "[xx]", "[✓]")
    endings = (" Do it", "", "(link)", "[ref]", " Do it\r")
    for number, parts in enumerate(product(bullets, boxes, endings)):
        write_files(root, {f"openspec/changes/c{number}/tasks.md": f"# Tasks\n{''.join(parts)}\n"})
    theirs = {
        each["name"]: (each["completedTasks"], each["totalTasks"]) for each in openspec("list")["changes"]
    }
    assert {each.name: (each.tasks_done, each.tasks_total) for each in list_changes(root)} == theirs
    assert set(theirs.values()) == {(0, 0), (0, 1), (1, 1)}


@pytest.mark.slow
def test_openspec_accepts_a_change_that_zqk_wrote(root, openspec):
    write_change(root, "Fix the total", "", {}, BUILT_IN_PROFILES, "plain")
    write_change(
        root, "Fix the tax", "## Steps\n\n- [ ] Find it\n- [ ] Fix it", {}, BUILT_IN_PROFILES, "headed"
    )
    assert [item["valid"] for item in openspec("validate", "--changes", "--strict")["items"]] == [True, True]
    assert openspec("show", "headed")["id"] == "headed"


@pytest.mark.slow
def test_a_dated_change_is_archived_with_a_delta_that_was_added_later(root, environment):
    name = "2026-12-01-add-total"
    change = write_change(root, "Add the total", "", {}, BUILT_IN_PROFILES, name)
    write_files(change.folder, {"specs/cart/spec.md": DELTA})
    set_tasks(root, name, {change.tasks[0].line: True})
    archived = archive_change(Shell(root, environment, Masker()), name, date(2027, 1, 1))
    assert archived.folder == root / "openspec/changes/archive" / name
    assert "SHALL show its total" in (root / "openspec/specs/cart/spec.md").read_text()
    assert read_spec_deltas(root, read_change(root, name)) == {"specs/cart/spec.md": DELTA}


@pytest.mark.slow
def test_the_guidance_is_what_openspec_gives_its_own_agents(root, openspec):
    write_files(root, {"openspec/config.yaml": CONFIG})
    write_change(root, "Fix the total", "", {}, BUILT_IN_PROFILES, "a")
    ours = read_guidance(root)
    assert ours.rules["tasks"] == openspec("instructions", "tasks", "--change", "a")["rules"]
    theirs = openspec("instructions", "apply", "--change", "a")
    assert (ours.context, ours.apply) == (theirs["context"].strip(), theirs["operationGuidance"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(root, encoding):
    (root / "openspec").mkdir()
    (root / "openspec/config.yml").write_text(CONFIG, encoding=encoding, newline="\r\n")
    assert read_guidance(root) == ProjectGuidance(
        path="openspec/config.yml",
        context="Prices are in cents.",
        rules={"tasks": ["Keep each task under an hour"]},
        apply=["Run the linter first"],
    )


BAD_CONFIGS = {
    "line 1: this is not valid YAML": "context: [",
    "line 2: this is not valid YAML": "rules:\n\ttasks:\n",
    "has no keys": "- a list",
    "`context` must be text": "context:\n  Stack: Django",
    "`rules` needs a key": "rules:\n  - Be brief",
    "`rules.tasks` must be a list": "rules:\n  tasks: Be brief",
    "item 2 of `rules.tasks` is not plain text": "rules:\n  tasks:\n    - Be brief\n    - Note: a mapping",
    "over 100,000 characters": "context: " + "x" * 100_000,
    "nested too deeply": "- " * 5000,
    "over 1,000 rules": f"a: &a [{'x,' * 100}]\nrules:\n" + "".join(f"  r{n}: *a\n" for n in range(11)),
}


@pytest.mark.parametrize("cause", BAD_CONFIGS)
def test_a_bad_config_gets_a_warning_with_its_cause_and_is_left_for_the_agent_to_read(tmp_path, cause):
    write_files(tmp_path, {"openspec/config.yaml": BAD_CONFIGS[cause]})
    [warning] = guidance_warnings(tmp_path)
    assert warning.startswith("openspec/config.yaml") and cause in warning
    assert read_guidance(tmp_path).path == "openspec/config.yaml"


@pytest.mark.parametrize("text", ["", "# context: x", "context: ~\nrules: null", "context:\nrules:\n"])
def test_a_config_with_empty_keys_gives_no_guidance_and_no_warning(tmp_path, text):
    write_files(tmp_path, {"openspec/config.yaml": text})
    assert read_guidance(tmp_path) == ProjectGuidance(path="openspec/config.yaml", apply=[])
