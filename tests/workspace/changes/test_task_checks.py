import json
import os

import pytest

from supervision.processes.masking import Masker
from supervision.workspace.changes.read import read_change
from supervision.workspace.changes.task_checks import Work, run_checks
from supervision.workspace.commands.shell import Shell
from tests.support import needs
from tests.support.repos import write_files


def checked(root, check, box=" "):
    files = {"proposal.md": "# A", "tasks.md": f"- [{box}] 1 It holds `check({check})`\n- [ ] 2 Other\n"}
    write_files(root / "openspec/changes/a", files)
    shell = Shell(root, {"PATH": os.environ["PATH"], "HOME": str(root), "NO_UPDATE_NOTIFIER": "1"}, Masker())
    [result] = run_checks(Work(shell, "a", ["src/api/x.py"], {"web npm tests": True, "mypy": False}))
    assert [task.done for task in read_change(root, "a").tasks] == [result.passed, False]
    return result


@pytest.mark.parametrize(
    ("check", "passes", "words"),
    [
        ("path-unchanged, src/ap", True, "src/ap"),
        ("path-unchanged, ./src/api/", False, "changed src/api/x.py"),
        ("path-unchanged, ../x", False, "leads outside"),
        ("path-unchanged", False, "needs a path"),
        ("test", True, "web npm tests passed"),
        ("typecheck", False, "mypy failed"),
        ("lint", False, 'Add a gate named "lint"'),
        ("typechek", False, 'Did you mean "typecheck"?'),
        ("validate-change", True, "proposal"),
        ("changeset-present", False, "no changeset"),
    ],
)
def test_a_checks_result_sets_or_clears_its_box(tmp_path, check, passes, words):
    result = checked(tmp_path, check, box=" " if passes else "x")
    assert result.passed is passes
    assert words in str(result)


def test_a_changeset_is_any_note_but_the_readme(tmp_path):
    write_files(tmp_path, {".changeset/README.md": ""})
    assert not checked(tmp_path, "changeset-present").passed
    write_files(tmp_path, {".changeset/red-fox.md": ""})
    assert checked(tmp_path, "changeset-present").passed


@pytest.mark.toolchain
def test_with_no_such_gate_the_npm_script_runs(tmp_path):
    needs.program("npm")
    files = {"package.json": json.dumps({"scripts": {"lint": "exit 3"}}), ".npmrc": "update-notifier=false"}
    write_files(tmp_path, files)
    assert "`npm run lint` exited 3" in checked(tmp_path, "lint").reason


def test_a_named_test_is_not_failed_for_another_whose_name_starts_alike(tmp_path):
    tasks = "- [ ] One `check(tests-pass, test_tax)`\n- [ ] Two `check(tests-pass, test_tax_free)`\n"
    write_files(tmp_path / "openspec/changes/a", {"tasks.md": tasks})
    work = Work(Shell(tmp_path, {}, Masker()), "a", [], {}, ["The named test test_tax_free fails."])
    assert [result.passed for result in run_checks(work)] == [True, False]
