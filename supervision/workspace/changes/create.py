"""Writing a change from a person's words, ready for the apply stage."""

import re
import secrets
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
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
TITLE_CHARS = 120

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
    files = documents(title, description, tests) | settings_files(root, harness, profiles)
    if name is not None and change_folder(root, name).exists():
        raise Refused(f'{root} already has a change "{name}". Choose another name.')
    with writing_changes(root) as changes:
        name = name or free_name(root, title)
        write_folder(changes / name, files)
    return read_change(root, name)


@contextmanager
def writing_changes(root: Path) -> Iterator[Path]:
    """Gives the folder of changes to one writer at a time."""
    changes = inside(root, CHANGES)
    try:
        changes.mkdir(parents=True, exist_ok=True)
        with locked_folder(changes):
            yield changes
    except OSError as error:
        raise Refused(
            f"Can't write the change in {changes}: {error.strerror}. Check its permissions and free space."
        ) from error


def settings_files(root: Path, harness: RawHarness, profiles: Profiles) -> dict[str, str]:
    """Refuses a harness that is not valid over the global one."""
    files = {HARNESS: harness_text(harness), METADATA: metadata_without_deltas(root)}
    resolve(load_harness(root, None, profiles).raw, harness, profiles)
    return files


def free_name(root: Path, title: str, taken: Collection[str] = ()) -> str:
    return next(name for name in _names_for(title) if name not in taken and _is_free(root, name))


def documents(title: str, description: str, tests: Sequence[str] = ()) -> dict[str, str]:
    if len(title) + len(description) > MAX_WORDS_CHARS:
        raise Refused(
            f"The description is over {MAX_WORDS_CHARS:,} characters, the limit. "
            "Put the detail in a file of the repository, and name that file."
        )
    title, description = printable(title).strip(), printable(description).strip()
    if not title:
        raise Refused('A change needs a title. Say what is to be done, such as "Fix the cart total".')
    heading = one_line(title, TITLE_CHARS)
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


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    draft = folder.with_name(f".zqk-{secrets.token_hex(6)}")
    draft.mkdir()
    try:
        for name, text in files.items():
            (draft / name).write_text(text, encoding="utf-8")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
