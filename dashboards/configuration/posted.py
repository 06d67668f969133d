"""Reads what a settings form sends back."""

import json
from typing import Any

from django.http import QueryDict

from dashboards.configuration.documents import PLACE
from dashboards.configuration.fields import Kind, Row, Section, Setting, Table, Values, fields_in
from supervision.engine.errors import Refused
from supervision.engine.text import printable

_DAMAGED = "That form is damaged, so nothing was saved. Reload its page."


def opened_values(data: QueryDict, sections: list[Section], on_disk: Values) -> Values:
    """The values that the form was opened with. They tell the person's edits from anyone else's."""
    try:
        sent = json.loads(data.get("opened") or "{}")
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict):
        raise Refused(_DAMAGED)
    return {
        field.key: _opened(field, sent.get(field.key, on_disk[field.key])) for field in fields_in(sections)
    }


def typed_values(data: QueryDict, sections: list[Section], opened: Values) -> Values:
    """A field that was not sent is not edited."""
    return opened | {field.key: _typed(data, field) for field in fields_in(sections) if field.key in data}


def after_button(intent: str, sections: list[Section], values: Values) -> Values:
    """With the row added or removed that "add:KEY" or "remove:KEY:INDEX" asks for."""
    for table in fields_in(sections):
        if isinstance(table, Table):
            rows = enumerate(values[table.key])
            kept = [row for index, row in rows if intent != f"remove:{table.key}:{index}"]
            blank = {PLACE: ""} | table.blank_row
            values = values | {table.key: [*kept, blank] if intent == f"add:{table.key}" else kept}
    return values


def _opened(field: Setting | Table, value: Any) -> str | list[Row]:
    if isinstance(field, Setting) and isinstance(value, str):
        return printable(value)
    if isinstance(field, Table) and isinstance(value, list) and all(isinstance(row, dict) for row in value):
        return [
            {PLACE: str(place)} | {each.key: printable(str(row.get(each.key, ""))) for each in field.columns}
            for place, row in enumerate(value)
        ]
    raise Refused(_DAMAGED)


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
