"""Lists are paged by cursor, so a page costs the same however deep it is, and new rows shift nothing."""

from collections.abc import Sequence
from http import HTTPStatus
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import PaginationBase

from dashboards.api.errors import ApiError
from dashboards.numbers import whole_number

DEFAULT_LIMIT = 50
MAX_LIMIT = 200


def without_none(**filters: Any) -> dict[str, Any]:
    """Returns only the filters that the caller sent."""
    return {name: value for name, value in filters.items() if value is not None}


class CursorPagination(PaginationBase):
    """`key` is a unique field: a number of a queryset ("-pk" is newest first), or a text of a list."""

    class Input(Schema):
        cursor: str | None = Field(None, description="The `next_cursor` of the page before.")
        limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)

    class Output(Schema):
        items: list[Any]
        next_cursor: str | None = Field(description="Where this page ends. It stays good for asking later.")
        has_more: bool

    def __init__(self, *, key: str, **options: Any) -> None:
        super().__init__(**options)
        self.order = key
        self.key = key.removeprefix("-")

    def paginate_queryset(self, queryset: Any, pagination: Any, request: HttpRequest, **_: Any) -> Any:
        cursor = pagination.cursor or None
        limit = pagination.limit
        after = self._rows_after if isinstance(queryset, QuerySet) else self._items_after
        found = list(after(queryset, cursor)[: limit + 1])
        items = found[:limit]
        next_cursor = str(getattr(items[-1], self.key)) if items else cursor
        return {"items": items, "next_cursor": next_cursor, "has_more": len(found) > limit}

    def _rows_after(self, rows: Any, cursor: str | None) -> Any:
        if cursor is not None:
            if (number := whole_number(cursor)) is None:
                message = "That cursor is not this list's. Send the `next_cursor` of its last page, or none."
                raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "invalid", message)
            comparison = "gt" if self.order == self.key else "lt"
            rows = rows.filter(**{f"{self.key}__{comparison}": number})
        return rows.order_by(self.order)

    def _items_after(self, items: Sequence[Any], cursor: str | None) -> Any:
        key = attrgetter(self.key)
        return sorted((item for item in items if cursor is None or key(item) > cursor), key=key)
