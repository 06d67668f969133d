"""What a settings form sends back, laid over the file as it is now."""

import json
from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from dashboards.configuration.documents import PLACE
from dashboards.configuration.fields import Kind, Row, Section, Setting, Table, Values, fields_in
from supervision.engine.errors import Refused
from supervision.engine.text import counted, printable


@dataclass(frozen=True)
class DiskEdit:
    """A setting that changed in the file while the form was open."""

    key: str
    before: str
    now: str
    is_overruled: bool  # the person changed it too


def opened_values(data: QueryDict, on_disk: Values) -> Values:
    """The values that the form was opened with. They tell the person's edits from anyone else's."""
    try:
        sent = json.loads(data.get("opened") or "{}")
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict):
        raise Refused("That form is damaged, so nothing was saved. Reload its page.")
    return {key: sent[key] if type(sent.get(key)) is type(value) else value for key, value in on_disk.items()}


def edits_in(data: QueryDict, sections: list[Section], opened: Values) -> Values:
    """A field that was not sent is not edited."""
    typed = {field.key: _typed(data, field) for field in fields_in(sections) if field.key in data}
    return {key: value for key, value in typed.items() if value != opened[key]}


def after_button(intent: str, sections: list[Section], values: Values) -> Values:
    """With the row added or removed that "add:KEY" or "remove:KEY:INDEX" asks for."""
    for table in fields_in(sections):
        if isinstance(table, Table):
            rows = enumerate(values[table.key])
            kept = [row for index, row in rows if intent != f"remove:{table.key}:{index}"]
            blank = dict.fromkeys([PLACE, *(column.key for column in table.columns)], "")
            values = values | {table.key: [*kept, blank] if intent == f"add:{table.key}" else kept}
    return values


def disk_edits(sections: list[Section], opened: Values, on_disk: Values, values: Values) -> list[DiskEdit]:
    return [
        DiskEdit(
            field.key,
            _words(field, opened[field.key]),
            _words(field, on_disk[field.key]),
            values[field.key] != on_disk[field.key],
        )
        for field in fields_in(sections)
        if opened[field.key] != on_disk[field.key]
    ]


def _typed(data: QueryDict, field: Setting | Table) -> str | list[Row]:
    if isinstance(field, Setting):
        return _text(data, field.key, field)
    return [
        {PLACE: place}
        | {each.key: _text(data, f"{field.key}.{n}.{each.key}", each) for each in field.columns}
        for n, place in enumerate(data.getlist(f"{field.key}.{PLACE}"))
    ]


def _text(data: QueryDict, name: str, setting: Setting) -> str:
    sent = data.getlist(name)
    return printable("\n".join(filter(None, sent if setting.kind is Kind.AGENTS else sent[-1:])))


def _words(field: Setting | Table, value: Any) -> str:
    if isinstance(field, Setting):
        return field.words_for(value) or "not set"
    rows = [row for row in value if isinstance(row, dict)]
    cells = (" ".join(str(text) for key, text in row.items() if key != PLACE and text) for row in rows)
    return "; ".join(cells) or counted(0, field.noun)
