"""A forge's JSON API: typed replies, an ETag for each address, and lists read to their end."""

import functools
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from supervision.engine.records import adapter_for
from supervision.workspace.forge.errors import ForgeRefused
from supervision.workspace.forge.transport import Transport

MAX_PAGES = 200

Query = Mapping[str, str | int]


class Item(BaseModel):
    """An entry of a list."""

    id: int


T = TypeVar("T")
ItemT = TypeVar("ItemT", bound=Item)


class _Stored(BaseModel):
    etag: str
    text: str
    next_query: str | None


class Api:
    def __init__(
        self, transport: Transport, *, size_parameter: str, page_size: int, short_page_is_last: bool
    ) -> None:
        self.transport = transport
        self._size_parameter = size_parameter
        self._page_size = page_size
        self._short_page_is_last = short_page_is_last

    def url(self, path: str, query: Query | None = None) -> httpx.URL:
        return httpx.URL(f"{str(self.transport.api).rstrip('/')}{path}", params=query)

    def get(self, path: str, shape: type[T], query: Query | None = None) -> T:
        return self._get(self.url(path, query), shape)[0]

    def all(
        self,
        path: str,
        shape: type[ItemT],
        query: Query | None = None,
        *,
        under: str = "",
        allows_null: bool = False,
    ) -> list[ItemT]:
        """Reads every page. `under` names the field that holds the list, where the reply is an object.

        `allows_null` is for the few lists that Gitea writes as null when they are empty.
        """
        url = self.url(path, {**(query or {}), self._size_parameter: self._page_size})
        found: dict[int, ItemT] = {}  # An entry can slip onto the next page between two requests.
        for number in range(1, MAX_PAGES + 1):
            page, next_query = self._get(url, _page_shape(shape, under, allows_null))
            items: list[ItemT] = (getattr(page, under) if under else page) or []
            known = len(found)
            found |= {item.id: item for item in items}
            if next_query:
                # Only the link's query is used, so no link can lead the token elsewhere.
                url = url.copy_merge_params(httpx.QueryParams(next_query))
            elif len(found) == known or (self._short_page_is_last and len(items) < self._page_size):
                return list(found.values())
            else:
                # A full page keeps its ETag when the list grows, and some of Gitea's lists have no links.
                url = url.copy_set_param("page", number + 1)
        raise ForgeRefused(f"{path} has over {MAX_PAGES} pages, which is more than ZQK reads. Shorten it.")

    def write(self, method: str, path: str, body: Any = None) -> None:
        self.transport.send(method, self.url(path), body)

    def write_and_read(self, method: str, path: str, body: Any, shape: type[T]) -> T:
        url = self.url(path)
        return self.parse(self.transport.send(method, url, body).text, shape, url)

    def parse(self, text: str, shape: type[T], url: httpx.URL) -> T:
        try:
            return adapter_for(shape).validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            problem = f"has no valid `{place}`" if place else "is not the JSON that was expected"
            raise self.transport.nonsense(f"its reply to {url.path} {problem}") from None

    def _get(self, url: httpx.URL, shape: type[T]) -> tuple[T, str | None]:
        key = self.transport.key(str(url), _fingerprint(shape))
        stored = None
        with suppress(ValidationError):
            stored = _Stored.model_validate_json(self.transport.cache.get(key) or "")
        reply = self.transport.send("GET", url, etag=stored.etag if stored else None)
        if reply.status == 304 and stored:
            return self.parse(stored.text, shape, url), stored.next_query
        value = self.parse(reply.text, shape, url)
        if etag := reply.headers.get("ETag"):
            # Only the declared fields are kept. The rest is large, and can hold a token for cloning.
            text = adapter_for(shape).dump_json(value).decode()
            self.transport.cache[key] = _Stored(
                etag=etag, text=text, next_query=reply.next_query
            ).model_dump_json()
        return value, reply.next_query


def _fingerprint(shape: Any) -> str:
    """A later release may read more fields than an earlier one stored."""
    return _schema_text(adapter_for(shape))


@functools.cache
def _schema_text(adapter: TypeAdapter[Any]) -> str:
    return str(adapter.json_schema())


@functools.cache
def _page_shape(shape: Any, under: str, allows_null: bool) -> Any:
    if not under:
        return list[shape] | None if allows_null else list[shape]
    return type("Page", (BaseModel,), {"__annotations__": {under: _page_shape(shape, "", allows_null)}})
