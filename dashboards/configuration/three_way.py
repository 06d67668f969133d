"""Merges a form with its file three ways, so that only what the person changed is written.

The three are the values that the form was opened with, those that it holds now, and the file's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dashboards.configuration.documents import PLACE
from dashboards.configuration.fields import Kind, Row, Section, Setting, Table, Values, fields_in

_NOT_SET = "not set"
_UNORDERED = (Kind.LINES, Kind.WORDS, Kind.NUMBERS)


@dataclass(frozen=True)
class DiskEdit:
    """A setting or an entry that changed in the file while the form was open."""

    key: str
    before: str
    now: str
    is_overruled: bool  # The person changed it too, and the merged values have theirs.


class ThreeWayMerge:
    """`values` are the file's with the person's edits on top. Their rows have their places in the file."""

    def __init__(self, sections: Sequence[Section], opened: Values, typed: Values, on_disk: Values) -> None:
        self.disk_edits: list[DiskEdit] = []
        self.values: Values = {}
        for field in fields_in(sections):
            sides = opened[field.key], typed[field.key], on_disk[field.key]
            if isinstance(field, Table):
                self.values[field.key] = self._rows(field, *sides)
            else:
                self.values[field.key] = self._text(field.key, field, *sides)

    @property
    def has_conflict(self) -> bool:
        return any(edit.is_overruled for edit in self.disk_edits)

    def _text(self, key: str, setting: Setting, opened: str, typed: str, on_disk: str) -> str:
        is_edited = not (setting.same(typed, opened) or setting.same(typed, on_disk))
        if setting.same(opened, on_disk):
            return typed if is_edited else on_disk
        is_overruled = is_edited and setting.kind not in _UNORDERED
        before, now = (setting.label_for(text) or _NOT_SET for text in (opened, on_disk))
        self.disk_edits.append(DiskEdit(key, before, now, is_overruled))
        if not is_edited:
            return on_disk
        return typed if is_overruled else _merged_items(setting, opened, typed, on_disk)

    def _rows(self, table: Table, opened: list[Row], typed: list[Row], on_disk: list[Row]) -> list[Row]:
        typed = table.filled(typed)
        if len(typed) == len(on_disk) and all(map(table.same, typed, on_disk)):
            return on_disk
        kept = {row[PLACE]: row for row in typed}
        origins = _pair(table, on_disk, opened, table.known_by)
        added = self._rows_to_put_back(table, [row for row in opened if row not in origins.values()], kept)
        added += [row for row in typed if row[PLACE] not in {each[PLACE] for each in opened}]
        new_on_disk = [row for row in on_disk if row[PLACE] not in origins]
        twins = _pair(table, new_on_disk, added, table.known_by[:1])

        rows = []
        for row in on_disk:
            key = _key_of(table, row)
            if twin := twins.get(row[PLACE]):
                added.remove(twin)
                rows.append(self._cells(table, table.blank_row, twin, row))
            elif (origin := origins.get(row[PLACE])) is None:
                self.disk_edits.append(DiskEdit(key, _NOT_SET, _words(table, row), False))
                rows.append(row)
            elif origin[PLACE] in kept:
                rows.append(self._cells(table, origin, kept[origin[PLACE]], row))
            elif not table.same(origin, row):  # The person removed it.
                self.disk_edits.append(DiskEdit(key, _words(table, origin), _words(table, row), True))
        return rows + [row | {PLACE: ""} for row in added]

    def _rows_to_put_back(self, table: Table, gone: list[Row], kept: dict[str, Row]) -> list[Row]:
        """Of the entries that have left the file, returns those that the person edited."""
        edited = []
        for row in gone:
            is_edited = not table.same(row, kept.get(row[PLACE], row))
            self.disk_edits.append(DiskEdit(_key_of(table, row), _words(table, row), "removed", is_edited))
            if is_edited:
                edited.append(kept[row[PLACE]])
        return edited

    def _cells(self, table: Table, opened: Row, typed: Row, on_disk: Row) -> Row:
        entry = _key_of(table, on_disk)
        return {PLACE: on_disk[PLACE]} | {
            each.key: self._text(
                f"{entry}.{each.key}", each, opened[each.key], typed[each.key], on_disk[each.key]
            )
            for each in table.columns
        }


def _pair(table: Table, on_disk: list[Row], others: list[Row], known_by: Sequence[str]) -> dict[str, Row]:
    """Finds the file's entries among the others: first the identical, then those that share a column."""
    pairs: dict[str, Row] = {}
    unpaired = list(others)
    for column in (None, *known_by):
        for row in on_disk:
            found = next((other for other in unpaired if _is_match(table, column, row, other)), None)
            if found and row[PLACE] not in pairs:
                pairs[row[PLACE]] = found
                unpaired.remove(found)
    return pairs


def _is_match(table: Table, column: str | None, row: Row, other: Row) -> bool:
    if column is None:
        return table.same(row, other)
    return row[column].strip() == other[column].strip() != ""


def _merged_items(setting: Setting, *texts: str) -> str:
    """Each side's additions and removals hold."""
    opened, typed, on_disk = (setting.value_of(text) or [] for text in texts)
    kept = [item for item in typed if item in on_disk or item not in opened]
    return setting.text_of(kept + [item for item in on_disk if item not in opened + typed])


def _key_of(table: Table, row: Row) -> str:
    return f"{table.key}.{row[table.known_by[0]] or int(row[PLACE]) + 1}"


def _words(table: Table, row: Row) -> str:
    return ", ".join(each.label_for(row[each.key]) for each in table.columns if row[each.key])
