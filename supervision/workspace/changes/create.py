"""Writing a change from a person's words, ready for the apply stage."""

import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.harness import RawHarness, resolve
from supervision.engine.profiles import Profiles
from supervision.engine.tasklist import check_for_test, open_tasks, parse_tasks
from supervision.engine.text import one_line, printable
from supervision.processes.locks import locked_folder
from supervision.workspace.changes.harness_files import harness_text, load_harness
from supervision.workspace.changes.names import slug
from supervision.workspace.changes.openspec_config import METADATA, metadata_without_deltas
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    HARNESS,
    PROPOSAL,
    TASKS,
    ChangeFiles,
    archived_folder,
    change_folder,
    read_change,
)
from supervision.workspace.files.paths import inside

MAX_WORDS_CHARS = 200_000

_TITLE_CHARS = 120
_NAME_CHARS = 48
_TEST_ID_CHARS = 1000
# OpenSpec requires this section, and a request is not divided into its reason and its substance.
_WHY = "This change was requested in the words below, with no separate reason."


def write_change(
    root: Path,
    title: str,
    description: str,
    harness: RawHarness,
    profiles: Profiles,
    name: str | None = None,
    tests: Sequence[str] = (),
) -> ChangeFiles:
    """The whole folder or nothing. Without `name`, one is made from the title, numbered if it is taken."""
    files = _documents(title, description, tests)
    files[HARNESS] = harness_text(harness)
    files[METADATA] = metadata_without_deltas(root)
    resolve(load_harness(root, None, profiles).raw, harness, profiles)
    if name is not None and change_folder(root, name).exists():
        raise Refused(f'{root} already has a change "{name}". Choose another name.')
    changes = inside(root, CHANGES)
    try:
        changes.mkdir(parents=True, exist_ok=True)
        with locked_folder(changes):
            name = name or next(each for each in _names_for(title) if _is_free(root, each))
            _write_folder(changes / name, files)
    except OSError as error:
        raise Refused(
            f"Can't write the change in {changes}: {error.strerror}. Check its permissions and free space."
        ) from error
    return read_change(root, name)


def _documents(title: str, description: str, tests: Sequence[str]) -> dict[str, str]:
    if len(title) + len(description) > MAX_WORDS_CHARS:
        raise Refused(
            f"The description is over {MAX_WORDS_CHARS:,} characters, the limit. "
            "Put the detail in a file of the repository, and name that file."
        )
    title, description = printable(title).strip(), printable(description).strip()
    if not title:
        raise Refused('A change needs a title. Say what is to be done, such as "Fix the cart total".')
    heading = one_line(title, _TITLE_CHARS)
    body = "\n\n".join(filter(None, [title if heading != title or not description else "", description]))
    if body.startswith(("#", "```", "~~~")):  # To OpenSpec, the section would look empty.
        body = f"- {heading}\n\n{body}"
    # A checklist in the description is the person's own plan, markers and all.
    tasks = [task.text for task in open_tasks(parse_tasks(description)) if task.text]
    tasks = tasks or [f"1.1 {_unmarked(heading)}"]
    tasks += [_task_for(test) for test in dict.fromkeys(test.strip() for test in tests)]
    return {
        PROPOSAL: f"# {heading}\n\n## Why\n\n{_WHY}\n\n## What Changes\n\n{body}\n",
        TASKS: "# Tasks\n\n" + "".join(f"- [ ] {task}\n" for task in tasks),
    }


def _task_for(test: str) -> str:
    if not test or "`" in test or not test.isprintable() or len(test) > _TEST_ID_CHARS:
        raise Refused(
            f'"{one_line(test)}" can\'t name a test: an id is one line of up to {_TEST_ID_CHARS:,} '
            "characters, with no backtick. Give it as the runner prints it, or give the test's file."
        )
    return f"Make this test pass: {check_for_test(test)}"


def _unmarked(heading: str) -> str:
    """A title that happens to hold a bold "Human-only" or a `check(…)` must not act as a marker."""
    return re.sub(r"`(check\([^`]*\))`$", r"\1", re.sub(r"\*\*([^*]+)\*\*", r"\1", heading))


def _names_for(title: str) -> Iterator[str]:
    stem = slug(title, _NAME_CHARS)
    if not stem[:1].isalpha() or stem == ARCHIVE:  # OpenSpec wants a letter first
        stem = f"change-{stem}".rstrip("-")
    return (stem if number == 1 else f"{stem}-{number}" for number in count(1))


def _is_free(root: Path, name: str) -> bool:
    path = root / CHANGES / name
    return not (path.is_symlink() or path.exists() or archived_folder(root, name))


def _write_folder(folder: Path, files: Mapping[str, str]) -> None:
    draft = folder.with_name(f".zqk-{secrets.token_hex(6)}")
    draft.mkdir()
    try:
        for name, text in files.items():
            (draft / name).write_text(text, encoding="utf-8")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
