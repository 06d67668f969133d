"""A change's files, under openspec/changes/ of a checkout or a worktree."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.spelling import near_names
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, open_tasks, parse_tasks, set_box
from supervision.engine.text import one_line
from supervision.workspace.files.paths import inside, listed
from supervision.workspace.files.save import fingerprint, save_text
from supervision.workspace.files.text import is_present, read_text

CHANGES = "openspec/changes"
ARCHIVE = "archive"
PROPOSAL, DESIGN, TASKS, HARNESS = "proposal.md", "design.md", "tasks.md", "harness.json"
MAX_NAME_BYTES = 200  # leaves room in a file name for the archive's date

DATE_PREFIX = r"\d{4}-\d\d-\d\d-"
_HEADING = re.compile(r"^(#+)[ \t]+(?:(?:change|proposal):[ \t]*)?(\S.*)", re.MULTILINE | re.IGNORECASE)
_SECTIONS = ("why", "proposal", "summary", "overview")


@dataclass(frozen=True)
class ChangeFiles:
    """What a change's folder holds. The text of a missing file is empty."""

    name: str
    folder: Path
    proposal: str
    design: str
    tasks_text: str

    @property
    def tasks(self) -> list[Task]:
        return parse_tasks(self.tasks_text)

    @property
    def title(self) -> str:
        heading = _HEADING.search(self.proposal)
        title = one_line(heading[2]) if heading and heading[1] == "#" else ""
        return self.name if title.lower() in ("", *_SECTIONS) else title

    @property
    def first_stage(self) -> StageName:
        tasks = self.tasks
        if not self.proposal.strip() or not tasks:
            return StageName.PROPOSE
        return StageName.APPLY if open_tasks(tasks) else StageName.VERIFY


@dataclass(frozen=True)
class ChangeSummary:
    name: str
    title: str
    tasks_done: int = 0
    tasks_total: int = 0
    problem: str = ""  # why its files can't be read


def validate_name(name: str) -> str:
    """The name, if it is one folder's and can't be taken for a flag or for the archive."""
    if not _is_name(name):
        raise Refused(
            f'"{one_line(name, 80)}" can\'t be the name of a change. Use the name of a folder in {CHANGES}, '
            f"such as fix-cart: no slash, no leading dot or dash, {MAX_NAME_BYTES} bytes at most, "
            f'and not "{ARCHIVE}".'
        )
    return name


def change_path(name: str) -> str:
    """The change's folder as git spells it."""
    return f"{CHANGES}/{validate_name(name)}"


def change_folder(root: Path, name: str) -> Path:
    """It need not exist. Refused where a link leads out of `root`."""
    return inside(root, change_path(name))


def is_dated(name: str) -> bool:
    """OpenSpec archives a change whose name starts with a date under that very name."""
    return re.match(DATE_PREFIX, name) is not None


def archived_folder(root: Path, name: str) -> Path | None:
    """Where the latest change of this name lies in the archive."""
    prefix = f"(?:{DATE_PREFIX})?" if is_dated(name) else DATE_PREFIX
    dated = re.compile(prefix + re.escape(validate_name(name)))
    archive = f"{CHANGES}/{ARCHIVE}"
    found = [each for each in _folders_in(inside(root, archive)) if dated.fullmatch(each)]
    return inside(root, f"{archive}/{max(found)}") if found else None


def change_names(root: Path) -> list[str]:
    return sorted(filter(_is_name, _folders_in(inside(root, CHANGES))))


def list_changes(root: Path) -> list[ChangeSummary]:
    """One change with unreadable files doesn't hide the others."""
    return [_summary(root, name) for name in change_names(root)]


def name_in(typed: str) -> str:
    """A person gives a change's name, or its folder as a shell completes it."""
    return typed.removeprefix("./").removeprefix(f"{CHANGES}/").rstrip("/")


def find_change(root: Path, typed: str) -> ChangeFiles:
    """The change that a person means, or a refusal that names the nearest."""
    name = validate_name(name_in(typed) or typed)
    names = change_names(root)
    if name in names:
        return read_change(root, name)
    if archived_folder(root, name):
        fix = 'It has been archived. Write another with `zqk new "what to do"`.'
    elif near := near_names(name, names):
        fix = f"Did you mean {' or '.join(near)}?"
    elif names:
        fix = f"Its changes are: {listed(names)}."
    else:
        fix = 'It has none yet. Write one with `zqk new "what to do"`.'
    raise Refused(f'{root} has no change "{one_line(name)}". {fix}')


def read_change(root: Path, name: str) -> ChangeFiles:
    """From any checkout or worktree, and from its archive once the change has moved there."""
    folder = _present_folder(root, name)
    proposal, design, tasks = (_text(root, folder / file) for file in (PROPOSAL, DESIGN, TASKS))
    return ChangeFiles(name, folder, proposal, design, tasks)


def spec_delta_paths(folder: Path) -> list[Path]:
    return sorted(path for path in (folder / "specs").rglob("*.md") if path.is_file())


def read_spec_deltas(root: Path, change: ChangeFiles) -> dict[str, str]:
    """Return the text of each spec delta, by its path in the change's folder."""
    paths = spec_delta_paths(change.folder)
    return {path.relative_to(change.folder).as_posix(): _text(root, path) for path in paths}


def set_tasks(root: Path, name: str, boxes: Mapping[int, bool]) -> None:
    """Tick or clear tasks by `Task.line`, keeping the file's encoding and line endings."""
    if not boxes:
        return
    path = inside(root, _present_folder(root, name) / TASKS)
    before = fingerprint(path)
    text = read_text(path)
    try:
        for line, done in boxes.items():
            text = set_box(text, line, done)
    except ValueError as error:
        raise Refused(f"{path} has changed: {error}. Reload it and try again.") from error
    save_text(path, text, before)


def _present_folder(root: Path, name: str) -> Path:
    folder = change_folder(root, name)
    return folder if folder.is_dir() else archived_folder(root, name) or folder


def _is_name(name: str) -> bool:
    return (
        name.isprintable()
        and re.fullmatch(r"[^\s./\\-][^/\\]*(?<!\s)", name) is not None
        and len(name.encode()) <= MAX_NAME_BYTES
        and name.casefold() != ARCHIVE
    )


def _folders_in(folder: Path) -> list[str]:
    try:
        return [each.name for each in folder.iterdir() if each.is_dir()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Refused(f"Can't list {folder}: {error.strerror}. Check its permissions.") from error


def _summary(root: Path, name: str) -> ChangeSummary:
    try:
        change = read_change(root, name)
    except Refused as refusal:
        return ChangeSummary(name, name, problem=str(refusal))
    tasks = change.tasks
    return ChangeSummary(name, change.title, sum(task.done for task in tasks), len(tasks))


def _text(root: Path, path: Path) -> str:
    real = inside(root, path)
    return read_text(real) if is_present(real) else ""
