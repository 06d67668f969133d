"""The built-in checks that a task may name. tasks.md chooses among them; it never supplies a command."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache

from supervision.engine.errors import Refused
from supervision.engine.spelling import correction
from supervision.engine.tasklist import TESTS_PASS, Check, Task
from supervision.engine.text import one_line
from supervision.workspace.changes.archive import PROGRAM, has_spec_deltas
from supervision.workspace.changes.read import PROPOSAL, read_change, set_tasks
from supervision.workspace.commands.shell import Shell
from supervision.workspace.files.paths import inside, is_under, listed
from supervision.workspace.files.text import is_present, read_text

_Answer = tuple[bool, str]  # whether it passed, and why

# Words in a gate's name that make it the project's answer to a check.
_GATE_WORDS = {
    "test": {"test", "tests", "pytest"},
    "lint": {"lint", "ruff", "eslint", "clippy", "vet"},
    "typecheck": {"typecheck", "types", "mypy", "pyright", "tsc"},
}


@dataclass(frozen=True)
class Work:
    """What the checks judge."""

    shell: Shell
    change: str
    changed_paths: Collection[str]  # since the run's base, with both names of a renamed file
    gates: Mapping[str, bool]  # whether each gate passed on this tree, by name
    unmet_tests: Collection[str] = ()  # The proof has a sentence for each named test that did not pass.


@dataclass(frozen=True)
class CheckResult:
    task: Task
    passed: bool
    reason: str

    def __str__(self) -> str:
        verdict = "passed" if self.passed else "failed"
        return f'Check {verdict} for "{one_line(self.task.text, 120)}": {self.reason}'


def run_checks(work: Work) -> list[CheckResult]:
    """Run the checks that tasks.md names, and set or clear each task's box by its result."""
    root = work.shell.worktree
    judge = cache(lambda check: _judge(work, check))
    tasks = read_change(root, work.change).tasks
    results = [CheckResult(task, *judge(task.check)) for task in tasks if task.check]
    set_tasks(root, work.change, {result.task.line: result.passed for result in results})
    return results


def _judge(work: Work, check: Check) -> _Answer:
    if check.name not in _CHECKS:
        return False, f'"{one_line(check.name, 60)}" is not a check. {correction(check.name, _CHECKS)}'
    try:
        return _CHECKS[check.name](work, check)
    except Refused as refusal:
        return False, str(refusal)


def _path_unchanged(work: Work, check: Check) -> _Answer:
    if not check.param or check.param.startswith("/"):
        return False, "It needs a path from the repository's root, as in `check(path-unchanged, src/api)`."
    path = posixpath.normpath(check.param.replace("\\", "/"))
    real = inside(work.shell.worktree, path)
    names = [path, real.relative_to(work.shell.worktree.resolve()).as_posix()]
    changed = [each for each in work.changed_paths if path == "." or is_under(each, names)]
    if changed:
        return False, f"The run changed {listed(changed)}."
    return True, f"{one_line(path)} is unchanged." if real.exists() else f"{one_line(path)} is still absent."


def _gate_or_script(work: Work, check: Check) -> _Answer:
    words = _GATE_WORDS[check.name]
    if gates := [name for name in work.gates if words.intersection(re.findall("[a-z]+", name.lower()))]:
        failed = [name for name in gates if not work.gates[name]]
        return not failed, f"The gate {listed(failed or gates)} {'failed' if failed else 'passed'}."
    if not _has_npm_script(work, check.name):
        return False, f'Nothing can run it. Add a gate named "{check.name}" to zqk.toml, or an npm script.'
    ran = work.shell.run("npm", "run", check.name)
    return ran.passed, ran.summary


def _tests_pass(work: Work, check: Check) -> _Answer:
    if not check.tests:
        return False, "It needs a test's id, as in `check(tests-pass, tests/test_cart.py::test_total)`."
    if unmet := [
        each for each in work.unmet_tests if any(f" {one_line(test)} " in each for test in check.tests)
    ]:
        return False, " ".join(unmet)
    return True, f"{listed(map(one_line, check.tests))} passed."


def _has_npm_script(work: Work, name: str) -> bool:
    path = inside(work.shell.worktree, "package.json")
    try:
        return is_present(path) and name in json.loads(read_text(path))["scripts"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _validate_change(work: Work, check: Check) -> _Answer:
    root = work.shell.worktree
    # The program fails any change without spec deltas, which a repository without OpenSpec never has.
    if work.shell.find(PROGRAM) and has_spec_deltas(root, work.change):
        ran = work.shell.run(PROGRAM, "validate", work.change, "--type", "change", "--strict")
        return ran.passed, ran.summary
    if not read_change(root, work.change).proposal.strip():
        return False, f"{PROPOSAL} is missing or empty."
    return True, f"It has a proposal and tasks. Spec deltas are validated only by the `{PROGRAM}` program."


def _changeset_present(work: Work, check: Check) -> _Answer:
    folder = inside(work.shell.worktree, ".changeset")
    pending = [each.name for each in folder.glob("*.md") if each.name.lower() != "readme.md"]
    if not pending:
        return False, "There is no changeset in .changeset/. Add one, as `npx changeset` does."
    return True, f".changeset/ holds {listed(pending)}."


_CHECKS: dict[str, Callable[[Work, Check], _Answer]] = {
    "path-unchanged": _path_unchanged,
    **dict.fromkeys(_GATE_WORDS, _gate_or_script),
    TESTS_PASS: _tests_pass,
    "validate-change": _validate_change,
    "changeset-present": _changeset_present,
}
