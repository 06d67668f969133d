"""The global harness file and each change's own, on disk."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervision.engine.errors import Refused
from supervision.engine.harness import (
    Harness,
    InvalidHarness,
    Problem,
    RawHarness,
    Scope,
    check,
    errors_in,
    merge,
)
from supervision.engine.profiles import Profiles
from supervision.workspace.changes.read import HARNESS, change_folder
from supervision.workspace.files.json_files import parse_json
from supervision.workspace.files.paths import inside
from supervision.workspace.files.save import ABSENT, fingerprint, save_text
from supervision.workspace.files.text import is_present, read_text

GLOBAL_FILE = "openspec/agent-harness.json"
MAX_HARNESS_CHARS = 256 * 1024


@dataclass(frozen=True)
class HarnessFile:
    """One file as it is written, valid or not, so that a form can open it and fix it."""

    path: Path
    scope: Scope
    raw: Any  # {} where there is no file; an object unless `problems` says otherwise
    fingerprint: str
    problems: tuple[Problem, ...] = ()

    def valid_raw(self) -> RawHarness:
        if errors := errors_in(self.problems):
            raise InvalidHarness(errors, self.scope, str(self.path))
        return self.raw


def harness_path(root: Path, change: str | None = None) -> Path:
    """A change's own file or, with no change, the global one."""
    return inside(root, GLOBAL_FILE if change is None else change_folder(root, change) / HARNESS)


def load_harness(root: Path, change: str | None, profiles: Profiles) -> Harness:
    """The harness in force. Store its `raw` with a run, and get it back with `Harness.from_merged`."""
    below = _global_raw(root, profiles)
    above = {} if change is None else _read_optional(root, change, profiles, below).valid_raw()
    return Harness.from_merged(merge(below, above))


def read_harness_file(root: Path, change: str | None, profiles: Profiles) -> HarnessFile:
    """Refused only where the file isn't JSON, or where it is a change's and the global one is invalid."""
    return _read_optional(root, change, profiles, {} if change is None else _global_raw(root, profiles))


def harness_warnings(root: Path, change: str, profiles: Profiles) -> list[str]:
    """What in the two files probably doesn't do what was meant, such as a key that has no effect."""
    files = (read_harness_file(root, each, profiles) for each in (None, change))
    return [f"{file.path}, {each}" for file in files for each in file.problems if each.is_warning]


def save_harness_file(
    root: Path, change: str | None, raw: RawHarness, profiles: Profiles, expected_fingerprint: str | None
) -> str:
    """Returns the new fingerprint. Nothing is saved if `raw` is invalid or the file was edited meanwhile."""
    path = harness_path(root, change)
    if change is not None and not change_folder(root, change).is_dir():
        raise Refused(f"The change {change} is no longer in {root}, so nothing was saved. Reload the list.")
    below = {} if change is None else _global_raw(root, profiles)
    if errors := errors_in(check(raw, _scope(change), profiles, below)):
        raise InvalidHarness(errors, _scope(change), str(path))
    text = harness_text(raw)
    _parse(text, path)  # never write what can't be read back
    return save_text(path, text, expected_fingerprint)


def harness_text(raw: RawHarness) -> str:
    return json.dumps(raw, indent=2, ensure_ascii=False) + "\n"


def check_file(path: Path, scope: Scope, profiles: Profiles, below: RawHarness) -> HarnessFile:
    """A file that must exist, anywhere. `below` is the valid global harness that a change's lies over."""
    stamp = fingerprint(path) if path.is_file() else ""  # a pipe can be read only once
    raw = _parse(read_text(path), path)
    return HarnessFile(path, scope, raw, stamp, tuple(check(raw, scope, profiles, below)))


def global_raw_beside(path: Path, profiles: Profiles) -> RawHarness:
    """The global harness of the repository that a change's file is in; {} for a file anywhere else."""
    root = project_holding(path)
    return _global_raw(root, profiles) if root else {}


def project_holding(path: Path) -> Path | None:
    """Returns the project's folder, if the file is in one of its changes."""
    parents = Path(os.path.realpath(path)).parents
    in_a_change = len(parents) > 3 and (parents[2].name, parents[1].name) == ("openspec", "changes")
    return parents[3] if in_a_change else None


def _global_raw(root: Path, profiles: Profiles) -> RawHarness:
    return _read_optional(root, None, profiles, {}).valid_raw()


def _read_optional(root: Path, change: str | None, profiles: Profiles, below: RawHarness) -> HarnessFile:
    path = harness_path(root, change)
    if is_present(path):
        return check_file(path, _scope(change), profiles, below)
    return HarnessFile(path, _scope(change), {}, ABSENT)


def _parse(text: str, path: Path) -> Any:
    if len(text) > MAX_HARNESS_CHARS:
        raise Refused(f"{path} is over {MAX_HARNESS_CHARS >> 10} KB, the limit for a harness. Shorten it.")
    return parse_json(text, path)


def _scope(change: str | None) -> Scope:
    return Scope.GLOBAL if change is None else Scope.CHANGE
