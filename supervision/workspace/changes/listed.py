"""Changes that are made from a list. Each keeps a record of its item, so that no item is made twice."""

import hashlib
import json
import re
import shutil
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.harness import RawHarness
from supervision.engine.profiles import Profiles
from supervision.engine.text import one_line
from supervision.engine.work_list import Item, same_words
from supervision.workspace.changes.create import (
    TITLE_CHARS,
    documents,
    free_name,
    settings_files,
    write_folder,
    writing_changes,
)
from supervision.workspace.changes.read import ARCHIVE, CHANGES, DATE_PREFIX, PROPOSAL, list_changes
from supervision.workspace.files.paths import inside
from supervision.workspace.files.save import save_text
from supervision.workspace.files.text import is_present, read_text

RECORD = ".zqk-item.json"


@dataclass(frozen=True)
class ListedChange:
    item: Item
    name: str  # It is blank for a new item until that is written.
    is_new: bool
    is_closed: bool = False
    has_other_notes: bool = False

    @property
    def remark(self) -> str:
        if self.is_new:
            return ""
        if self.is_closed:
            return f"Already done, as {self.name}. Reword the item to have it done again."
        edit = " Its notes have changed since, so edit its proposal.md." if self.has_other_notes else ""
        return f"Already made, as {self.name}.{edit}"


@dataclass(frozen=True)
class _Known:
    """This is a change that exists. Its heading and notes are None where it didn't come from a list."""

    name: str
    title: str
    is_closed: bool
    heading: str | None = None
    notes: str | None = None


def match_items(root: Path, items: Sequence[Item], landed: Mapping[str, str]) -> list[ListedChange]:
    """Finds the change that each item already has. `landed` has the titles of merged changes, by name.

    An item is known by its title and heading or, once it has moved to another heading, its title and notes.
    """
    unmatched = _known_changes(root, landed)
    matches: dict[Item, _Known] = {}
    for has_moved in (False, True):
        for item in items:
            known = next((each for each in unmatched if _is_same(item, each, has_moved)), None)
            if known and item not in matches:
                matches[item] = known
                unmatched.remove(known)
    return [_listed(item, matches.get(item)) for item in items]


def write_changes(
    root: Path,
    items: Sequence[Item],
    harness: RawHarness,
    profiles: Profiles,
    *,
    started: Collection[str],
    landed: Mapping[str, str],
) -> list[ListedChange]:
    """Writes every new item's change, or none. Those not yet `started` take the order of the list."""
    common = settings_files(root, harness, profiles)
    now = time.time()
    listed = []
    with writing_changes(root) as changes, ExitStack() as undo:
        for position, each in enumerate(match_items(root, items, landed)):
            if each.is_new:
                files = documents(each.item.title, _description(each.item)) | common
                files[RECORD] = json.dumps(_identity(each.item) | {"order": [now, position]}) + "\n"
                name = free_name(root, each.item.title, taken=started)
                write_folder(changes / name, files)
                undo.callback(shutil.rmtree, changes / name, ignore_errors=True)
                listed.append(ListedChange(each.item, name, is_new=True))
            else:
                listed.append(each)
        waiting = [each.name for each in listed if not each.is_closed and each.name not in started]
        if in_written_order(root, waiting) != waiting:
            _reorder(root, [each for each in listed if each.name in waiting], now)
        undo.pop_all()
    return listed


def in_written_order(root: Path, names: Iterable[str]) -> list[str]:
    """The oldest change comes first, and those of one list keep its order."""
    return sorted(names, key=lambda name: (_order(root, root / CHANGES / name), name))


def _order(root: Path, folder: Path) -> tuple[float, float]:
    match _record(root, folder).get("order"):
        case [int() | float() as moment, int() as position]:
            return moment, position
    with suppress(OSError):
        return (folder / PROPOSAL).stat().st_mtime, 0
    return 0, 0


def _reorder(root: Path, listed: Sequence[ListedChange], now: float) -> None:
    for position, each in enumerate(listed):
        folder = root / CHANGES / each.name
        record = _identity(each.item) | _record(root, folder) | {"order": [now, position]}
        save_text(inside(root, folder / RECORD), json.dumps(record) + "\n", None)


def _known_changes(root: Path, landed: Mapping[str, str]) -> list[_Known]:
    known = []
    for change in list_changes(root):
        record = _record(root, root / CHANGES / change.name)
        known.append(_from_record(change.name, record, False) or _Known(change.name, change.title, False))
    for path in sorted(inside(root, f"{CHANGES}/{ARCHIVE}").glob(f"*/{RECORD}")):
        name = re.sub(f"^{DATE_PREFIX}", "", path.parent.name)
        if closed := _from_record(name, _record(root, path.parent), True):
            known.append(closed)
    names = {each.name for each in known}
    return known + [_Known(name, title, True) for name, title in landed.items() if name not in names]


def _from_record(name: str, record: Mapping[str, object], is_closed: bool) -> _Known | None:
    match record:
        case {"title": str(title), "heading": str(heading), "notes": str(notes)}:
            return _Known(name, title, is_closed, heading, notes)
    return None


def _record(root: Path, folder: Path) -> dict[str, object]:
    """A change whose record is missing or damaged is still known by its title."""
    with suppress(Refused, ValueError, RecursionError):
        path = inside(root, folder / RECORD)
        if is_present(path) and isinstance(record := json.loads(read_text(path)), dict):
            return record
    return {}


def _identity(item: Item) -> dict[str, object]:
    return {"title": item.title, "heading": item.heading, "notes": _digest(item.notes)}


def _is_same(item: Item, known: _Known, has_moved: bool) -> bool:
    title = item.title if known.heading is not None else one_line(item.title, TITLE_CHARS)
    if same_words(title) != same_words(known.title):
        return False
    return known.notes in (None, _digest(item.notes)) if has_moved else known.heading == item.heading


def _listed(item: Item, known: _Known | None) -> ListedChange:
    if known is None:
        return ListedChange(item, "", is_new=True)
    has_other_notes = known.notes != _digest(item.notes) if known.notes else bool(item.notes)
    return ListedChange(item, known.name, False, known.is_closed, has_other_notes)


def _digest(notes: str) -> str:
    return hashlib.sha256(same_words(notes).encode()).hexdigest()[:16]


def _description(item: Item) -> str:
    """The heading often says what the item is about."""
    if not item.heading:
        return item.notes
    return f'{item.notes or item.title}\n\nIn its list, this was under the heading "{item.heading}".'
