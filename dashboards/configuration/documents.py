"""Between a parsed file and a form's values. Only what differs is written, so the rest stays as it was."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from functools import partial
from typing import Any

from dashboards.configuration.fields import Row, Section, Setting, Table, Values, fields_in
from supervision.engine.text import one_line
from supervision.workspace.files.toml_lists import list_like

PLACE = "at"  # in a row: where its entry stands in the file; empty for a new one

Document = MutableMapping[str, Any]


def look_up(document: Mapping[str, Any], key: str) -> Any:
    value: Any = document
    for name in key.split("."):
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def read_values(document: Mapping[str, Any], sections: Sequence[Section]) -> Values:
    return {field.key: _read(look_up(document, field.key), field) for field in fields_in(sections)}


def write_values(document: Document, sections: Sequence[Section], before: Values, after: Values) -> None:
    for field in fields_in(sections):
        if isinstance(field, Table):
            if (rows := field.filled(after[field.key])) != before[field.key]:
                _write_table(document, field, rows)
        elif after[field.key] != before[field.key]:
            _put(document, field.key, field.value_of(after[field.key]))


def naming_problems(sections: Sequence[Section], values: Values) -> Iterator[tuple[str, str]]:
    """Two entries of one name would become one before the file's own rules could see them."""
    for table in fields_in(sections):
        if isinstance(table, Table) and table.is_named:
            column = table.columns[0].key
            names = [row[column].strip() for row in table.filled(values[table.key])]
            for index, name in enumerate(names):
                if not name:
                    yield f"{table.key}.{index}.{column}", "This is empty. Fill it in, or remove the entry."
                elif name in names[:index]:
                    yield f"{table.key}.{index}.{column}", f'"{one_line(name)}" is used twice. Change one.'


def _read(value: Any, field: Setting | Table) -> str | list[Row]:
    if isinstance(field, Setting):
        return field.text_of(value)
    if field.is_named:
        value = [{**entry, field.columns[0].key: name} for name, entry in (value or {}).items()]
    return [_row(entry, field, str(index)) for index, entry in enumerate(value or [])]


def _row(entry: Mapping[str, Any], table: Table, place: str) -> Row:
    return {PLACE: place} | {each.key: each.text_of(look_up(entry, each.key)) for each in table.columns}


def _put(document: Document, key: str, value: Any) -> None:
    """None removes the key."""
    name, _, rest = key.partition(".")
    if rest:
        if name not in document and value is not None:
            _put(document, name, {})
        _put(document.get(name, {}), rest, value)
    elif value is None:
        document.pop(name, None)
    elif isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        document[name] = list_like(document.get(name), value)
    else:
        document[name] = value


def _write_table(document: Document, table: Table, rows: list[Row]) -> None:
    entries = look_up(document, table.key)
    if not rows or not entries:
        _put(document, table.key, None)
        _put(document, table.key, _new_entries(table, rows) or None)
    elif table.is_named:
        _update_named(document, table, rows)
    else:
        _update_listed(entries, table, rows)


def _new_entries(table: Table, rows: list[Row]) -> Any:
    if table.is_named:
        name, *columns = table.columns
        return {row[name.key].strip(): _updated({}, columns, row) for row in rows}
    return [_updated({}, table.columns, row) for row in rows]


def _update_named(document: Document, table: Table, rows: list[Row]) -> None:
    """A renamed entry is moved to its new name, so that its comments go with it."""
    naming, *columns = table.columns
    # tomlkit's view of a table that is spread over the file goes stale with each removal, so it is not kept.
    entries = partial(look_up, document, table.key)
    names = {str(place): name for place, name in enumerate(entries())}
    kept = {row[PLACE] for row in rows if row[naming.key] == naming.text_of(names.get(row[PLACE]))}
    taken_out = {place: entries().pop(name) for place, name in names.items() if place not in kept}
    if entries() is None:
        _put(document, table.key, {})
    for row in rows:
        if row[PLACE] in names and row[PLACE] in kept:
            _updated(entries()[names[row[PLACE]]], columns, row)
        else:
            entries()[row[naming.key].strip()] = _updated(taken_out.pop(row[PLACE], {}), columns, row)


def _update_listed(entries: list[Document], table: Table, rows: list[Row]) -> None:
    unclaimed = {str(index): entry for index, entry in enumerate(entries)}
    for row in rows:
        if row[PLACE] in unclaimed:
            _updated(unclaimed.pop(row[PLACE]), table.columns, row)
        else:
            entries.append(_updated({}, table.columns, row))
    for place in reversed(unclaimed):
        del entries[int(place)]


def _updated(entry: Document, columns: Sequence[Setting], row: Row) -> Document:
    for column in columns:
        if row[column.key] != column.text_of(look_up(entry, column.key)):
            _put(entry, column.key, column.value_of(row[column.key]))
    return entry
