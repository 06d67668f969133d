"""The concerns that the changed files show with no test run."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from supervision.engine.ci_files import is_ci_file
from supervision.engine.outcomes import Case
from supervision.proof.change import Change, holds_only_values
from supervision.proof.edited_tests import TestEdits
from supervision.proof.manifests import is_manifest
from supervision.proof.result import Concern, ConcernKind
from supervision.proof.roles import SOURCE, FileRole
from supervision.proof.syntax import ASSERTION, Token, is_subsequence, literals, written
from supervision.workspace.changes.read import CHANGES
from supervision.workspace.config.project_settings import SETTINGS_FILE

_LEFT_BEHIND = (
    r"\.(?:orig|rej|bak|swp|swo|tmp|log|pyc|pid)$|~$|(?:^|/)(?:\.DS_Store|nohup\.out|\.coverage|core\.\d+)$"
    r"|(?:^|/)(?:__pycache__|node_modules|\.pytest_cache|\.mypy_cache|\.venv|htmlcov)/"
)
_LOOKS_FOR_A_FILE = {
    *("exists", "lexists", "isfile", "is_file", "listdir", "stat", "access"),
    *("existsSync", "statSync", "accessSync", "Stat", "Lstat", "FileExists", "metadata"),
}
_SCRATCH = (
    r"(?i)(?:^|/)(?:scratch|tmp|temp|debug|repro|reproduce|untitled|out|output)(?:[_-][\w-]*|\d*)\.\w+$"
)


def for_changed_files(change: Change) -> Iterator[Concern]:
    for path in change.all_paths:
        is_harness = posixpath.basename(path) == "agent-harness.json"
        # A run brings its own change's folder with it, and archiving moves that.
        if is_harness and path.startswith(f"{CHANGES}/") and not change.is_modified(path):
            continue
        if path == SETTINGS_FILE or is_harness:
            text = f"{path} was changed. It sets what agents may do, and how their work is checked."
            yield Concern(ConcernKind.CHANGED_RULES, text, path)
        elif is_ci_file(path):
            yield Concern(ConcernKind.CHANGED_CI, f"The CI file {path} was changed.", path)
        elif path in change.roles and path not in change.base.entries and _is_stray(change, path):
            yield Concern(ConcernKind.STRAY_FILE, f"{path} looks like a leftover temporary file.", path)


def _is_stray(change: Change, path: str) -> bool:
    if re.search(_LEFT_BEHIND, path):
        return change.roles[path] is not FileRole.TEST or bool(
            re.search(r"\.(?:orig|rej|bak|sw.|pyc)$", path)
        )
    if not re.search(_SCRATCH, path) or change.roles[path] is not FileRole.CODE:
        return False
    if path.endswith(".go") and b"package main" not in change.tip.source(path).content:
        return False  # a Go package uses its files without naming them
    stem = posixpath.splitext(posixpath.basename(path))[0]
    mentions = set(change.tip.files_that_mention(stem)) & set(change.paths)
    return not mentions - {path}


def for_changed_data(change: Change) -> Iterator[Concern]:
    """Data that only tests read may be what is tested, or what the tests expect. Nothing tells which."""
    for path in change.changed_code[:50]:
        is_data = not re.search(SOURCE, path) and not is_manifest(path)
        if path.endswith((".py", ".js", ".ts")) and not re.search(r"(?i)conf|setting|version|index|__", path):
            is_data = holds_only_values(change.base.source(path)) and holds_only_values(
                change.tip.source(path)
            )
        if (
            is_data
            and change.is_modified(path)
            and change.is_used_by_tests(path)
            and not change.is_used_by_code(path)
        ):
            text = f"{path} was changed. Only tests use it, so it may hold their expected results."
            yield Concern(ConcernKind.CHANGED_FIXTURE, text, path)


def for_marker_tests(edits: TestEdits, shown: Sequence[Case]) -> Iterator[Concern]:
    """A test that looks for a file which the change adds fails without the change, whatever the code does."""
    change = edits.change
    added = {
        posixpath.basename(path): path for path in change.changed_code if path not in change.base.entries
    }
    concerns = []
    for case in shown:
        test = edits.after.test(case)
        if test is None:
            return
        words = {token.text for token in test.body if token.kind == "name"}
        shared = (one.tokens for one in edits.after.outline(test.file).rest if one.declares in words)
        named = {
            posixpath.basename(token.text) for token in literals(test.body).union(*map(literals, shared))
        }
        markers = sorted(named & added.keys())
        if not markers or words.isdisjoint(_LOOKS_FOR_A_FILE) or words & change.stubs.changed_names:
            return  # This test shows something real, so the proof doesn't rest on a marker.
        text = f"{case.function} only shows that {added[markers[0]]} was added. It calls no changed code."
        concerns.append(Concern(ConcernKind.SPECIAL_CASING, text, test.file, test.line))
    yield from concerns


def for_lost_assertions(edits: TestEdits) -> Iterator[Concern]:
    """A test that lost checks and gained nothing, where they turn up in no other test."""
    after = {(test.file, test.key): test for test in edits.added_or_changed}
    for old in sorted(edits.removed_or_changed, key=lambda test: (test.file, test.line)):
        new = after.get((old.file, old.key))
        if new is None or _checks(new.body) >= _checks(old.body):
            continue
        others = [test.tokens for test in edits.added_or_changed if test is not new]
        elsewhere = edits.added_beside_tests.union(*others)
        lost = literals(old.body) - literals(new.tokens)
        has_moved = lost <= elsewhere and _checks(tuple(elsewhere))
        is_cut = is_subsequence(written(new.body), written(old.body)) or not literals(new.tokens)
        if is_cut and not has_moved:
            yield Concern(
                ConcernKind.WEAKENED_TEST,
                f"{new.file}::{new.name} checks less than it did.",
                new.file,
                new.line,
            )


def _checks(tokens: tuple[Token, ...]) -> int:
    return sum(1 for token in tokens if token.kind in ("name", "word") and ASSERTION.search(token.text))
