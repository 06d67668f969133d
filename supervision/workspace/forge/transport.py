"""Sending one request at a time to a forge, within its rate limits, and naming what went wrong."""

import functools
import hashlib
import json
import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import truststore
from pydantic import BaseModel, ValidationError

from supervision.engine.text import one_line
from supervision.processes.key_shapes import MASK
from supervision.processes.secret_values import MIN_SECRET_CHARS
from supervision.workspace.forge.cache import Cache
from supervision.workspace.forge.errors import ForgeError, ForgeRefused, ForgeUnavailable, NotFound

TIMEOUT_SECONDS = 30.0
MAX_REPLY_BYTES = 32 * 2**20
MAX_LOG_BYTES = 8 * 2**20

_MAX_REDIRECTS = 3
_USUAL_WAIT = timedelta(minutes=1)
_LONGEST_BACK_OFF = timedelta(minutes=5)
_LONGEST_RATE_LIMIT = timedelta(hours=1)
_DOWN = (408, 502, 503, 504)


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    source: str  # As in "GITHUB_TOKEN" or "gh's sign-in".

    def masked_in(self, text: str) -> str:
        return text.replace(self.value, MASK) if len(self.value) >= MIN_SECRET_CHARS else text


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    text: str
    next_query: str | None  # It comes from the Link header.

    @property
    def said(self) -> str:
        """Returns the forge's own explanation of a failure."""
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            body = json.loads(self.text)
            details = [*(body.get("errors") or ()), body.get("details") or {}]
            words = [each.get("message") if isinstance(each, dict) else each for each in [body, *details]]
            return one_line(" ".join(filter(None, words)), 300).rstrip(".")
        return ""


class _Pause(BaseModel):
    until: datetime = datetime.min.replace(tzinfo=UTC)
    why: str = ""
    failures: int = 0


@dataclass
class _Turn:
    lock: threading.Lock = field(default_factory=threading.Lock)
    last_write: float = float("-inf")


_turns: dict[str, _Turn] = defaultdict(_Turn)


class Transport:
    """It never sleeps through a failure. It raises ForgeUnavailable, and sends nothing more until then."""

    def __init__(
        self,
        api: str,
        token: Token,
        cache: Cache,
        headers: Mapping[str, str],
        seconds_between_writes: float = 0,
    ) -> None:
        self.api = httpx.URL(api)
        self.host = self.api.netloc.decode().removeprefix("api.")
        self.token = token
        self.cache = cache
        self._headers = {"User-Agent": "zqk", **headers}
        self._seconds_between_writes = seconds_between_writes
        self._turn = _turns[self.host]
        try:
            self._http = httpx.Client(verify=_certificates())
        except (ImportError, ValueError, httpx.InvalidURL) as error:  # The message may hold a password.
            raise ForgeRefused(
                f"The proxy in HTTPS_PROXY or ALL_PROXY can't be used to reach {self.host}. "
                "Give one that starts with http://, or for SOCKS run `pip install socksio` beside ZQK."
            ) from error

    def close(self) -> None:
        self._http.close()

    def key(self, *parts: str) -> str:
        """Another token has other rights and its own limit, so it shares no entry of the cache."""
        return hashlib.sha256("\n".join([self.token.value, str(self.api), *parts]).encode()).hexdigest()

    def send(self, method: str, url: httpx.URL, body: Any = None, *, etag: str | None = None) -> Reply:
        """Returns a success or a 304, and raises a ForgeError for anything else."""
        is_query = url.path.endswith("/api/graphql") or url.path == "/graphql"
        limit = "graphql" if is_query else "core"
        with self._turn.lock:
            self._refuse_while_paused(limit)
            if method != "GET" and not is_query:
                self._space_writes()
            for _ in range(_MAX_REDIRECTS + 1):
                with self._open(method, url, limit, body, etag) as response:
                    reply = self._read(response)
                if not response.next_request or (method != "GET" and reply.status not in (307, 308)):
                    self._judge(reply, method, url, limit)
                    return reply
                url = response.next_request.url
                if not self._is_ours(url):
                    raise ForgeRefused(
                        f"{self.host} sends its requests on to {url.scheme}://{url.netloc.decode()}, which "
                        "is not given the token. If that is the forge, put it in `url` under [forge]."
                    )
        raise self.nonsense("its redirects never end")

    def download(self, url: httpx.URL) -> str | None:
        """Returns the end of a long text, which a redirect may have put on another host.

        None means that a web page came in its place, such as the one for signing in.
        """
        with self._turn.lock:
            self._refuse_while_paused("core")
            for _ in range(_MAX_REDIRECTS + 1):
                with self._open("GET", url, "core") as response:
                    if response.next_request:
                        url = response.next_request.url
                        continue
                    if response.is_success:
                        is_page = response.headers.get("Content-Type", "").startswith("text/html")
                        return None if is_page else self._text(self._tail(response))
                    if not self._is_ours(url):
                        raise self.nonsense(f"the host of its logs answered {response.status_code}")
                    self._judge(self._read(response), "GET", url, "core")
        raise self.nonsense("its redirects never end")

    def nonsense(self, why: str) -> ForgeUnavailable:
        """One bad answer is no reason to stop asking for other things."""
        return ForgeUnavailable(f"{self.host} gave no usable answer: {why}.", _now() + _USUAL_WAIT)

    def rate_limited(self, reply: Reply, limit: str) -> ForgeUnavailable:
        wait = min(max(_asked_wait(reply.headers) or _USUAL_WAIT, timedelta(seconds=1)), _LONGEST_RATE_LIMIT)
        until = _now() + wait
        why = f"The token has reached the rate limit of {self.host}, until {until:%H:%M} UTC."
        return self._pause(limit, _Pause(until=until, why=why))

    def _is_ours(self, url: httpx.URL) -> bool:
        return (url.scheme, url.host, url.port) == (self.api.scheme, self.api.host, self.api.port)

    @contextmanager
    def _open(
        self, method: str, url: httpx.URL, limit: str, body: Any = None, etag: str | None = None
    ) -> Iterator[httpx.Response]:
        headers = {"If-None-Match": etag} if etag else {}
        if self._is_ours(url):
            headers |= {**self._headers, "Authorization": f"Bearer {self.token.value}"}
        content = None
        if body is not None:
            content = self.token.masked_in(json.dumps(body))
            headers["Content-Type"] = "application/json"
        self._http.cookies.clear()  # A cookie is sent to every port of its host.
        try:
            with self._http.stream(
                method, url, headers=headers, content=content, timeout=TIMEOUT_SECONDS
            ) as response:
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if not self._is_ours(url):
                raise self.nonsense("the host of its logs can't be reached") from None
            if isinstance(error, httpx.TimeoutException):
                raise self._back_off(limit, f"{self.host} took too long to answer.") from None
            cause = one_line(self.token.masked_in(str(error))).rstrip(".") or type(error).__name__
            raise self._back_off(limit, f"{self.host} can't be reached: {cause}.") from None

    def _read(self, response: httpx.Response) -> Reply:
        content = bytearray()
        for block in _blocks(response):
            content += block
            if len(content) > MAX_REPLY_BYTES:
                raise self.nonsense(f"it is over {MAX_REPLY_BYTES // 2**20} MB")
        link = response.links.get("next", {}).get("url")
        next_query = httpx.URL(link).query.decode() if link else None
        return Reply(response.status_code, response.headers, self._text(content), next_query)

    def _tail(self, response: httpx.Response) -> bytearray:
        content = bytearray()
        for block in _blocks(response):
            content += block
            del content[:-MAX_LOG_BYTES]
        return content

    def _text(self, content: bytearray) -> str:
        return self.token.masked_in(content.decode("utf-8-sig", errors="replace"))

    def _judge(self, reply: Reply, method: str, url: httpx.URL, limit: str) -> None:
        if reply.status in _DOWN:
            why = f"{self.host} is unavailable: it answered {reply.status}."
            raise self._back_off(limit, why, _asked_wait(reply.headers))
        if _is_rate_limit(reply):
            raise self.rate_limited(reply, limit)
        if self._paused(limit).failures:
            self.cache[self.key("pause", limit)] = _Pause().model_dump_json()
        if reply.status >= 300 and reply.status != 304:
            raise self._error(reply, f"{method} {url.path}")

    def _error(self, reply: Reply, request: str) -> ForgeError:
        said = reply.said or f"status {reply.status}"
        if reply.status >= 500:
            return self.nonsense(f"{request} ended in {said}")
        if reply.status in (404, 410):
            return NotFound(
                f"{self.host} has nothing at {request.partition(' ')[2]} that the token may see. Check "
                f"[forge] in zqk.toml, and that the token from {self.token.source} covers the repository."
            )
        if reply.status == 401:
            message = (
                f"{self.host} does not accept the token from {self.token.source}: {said}. "
                "It may have expired. Replace it, then start ZQK again."
            )
        elif reply.status == 403:
            needed = one_line(reply.headers.get("X-Accepted-GitHub-Permissions", "")) or "that right"
            message = (
                f"{self.host} forbids {request}: {said}. Give the token from {self.token.source} {needed}."
            )
        elif reply.status < 400:
            message = f"{self.host} says that the repository has moved. Correct the remote, and [forge]."
        else:
            message = f"{self.host} refused {request}: {said}."
        return ForgeRefused(message, reply.status, said)

    def _space_writes(self) -> None:
        if (wait := self._turn.last_write + self._seconds_between_writes - time.monotonic()) > 0:
            time.sleep(min(wait, self._seconds_between_writes))
        self._turn.last_write = time.monotonic()

    def _paused(self, limit: str) -> _Pause:
        with suppress(ValidationError):
            return _Pause.model_validate_json(self.cache.get(self.key("pause", limit)) or "{}")
        return _Pause()

    def _refuse_while_paused(self, limit: str) -> None:
        pause = self._paused(limit)
        if pause.until > _now():
            raise ForgeUnavailable(pause.why, pause.until)

    def _back_off(self, limit: str, why: str, asked: timedelta | None = None) -> ForgeUnavailable:
        failures = self._paused(limit).failures + 1
        doubled = min(timedelta(seconds=2 ** min(failures, 20)), _LONGEST_BACK_OFF)
        wait = min(max(doubled, asked or doubled), _LONGEST_RATE_LIMIT)
        return self._pause(limit, _Pause(until=_now() + wait, why=why, failures=failures))

    def _pause(self, limit: str, pause: _Pause) -> ForgeUnavailable:
        self.cache[self.key("pause", limit)] = pause.model_dump_json()
        return ForgeUnavailable(pause.why, pause.until)


@functools.cache
def _certificates() -> ssl.SSLContext:
    """A company's own authority is in the system's store, where git and gh look too."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _blocks(response: httpx.Response) -> Iterator[bytes]:
    """httpx's time limit is for each block, so a trickle would never meet it."""
    deadline = time.monotonic() + 2 * TIMEOUT_SECONDS
    for block in response.iter_bytes():
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("The answer never ends.")
        yield block


def _is_rate_limit(reply: Reply) -> bool:
    """GitHub answers 403 both for a limit and for a right that the token lacks."""
    if reply.status != 403:
        return reply.status == 429
    is_spent = reply.headers.get("X-RateLimit-Remaining") == "0"
    return is_spent or "Retry-After" in reply.headers or "rate limit" in reply.said.lower()


def _asked_wait(headers: httpx.Headers) -> timedelta | None:
    """Times are counted from the forge's own clock, since this machine's may be off."""
    with suppress(ValueError, KeyError, TypeError, OverflowError, OSError):
        after = headers.get("Retry-After", "")
        if after.isdigit():
            return timedelta(seconds=int(after))
        now = parsedate_to_datetime(headers["Date"]) if "Date" in headers else _now()
        if after:
            return parsedate_to_datetime(after) - now
        if headers.get("X-RateLimit-Remaining") == "0":
            return datetime.fromtimestamp(int(headers["X-RateLimit-Reset"]) + 1, UTC) - now
    return None


def _now() -> datetime:
    return datetime.now(UTC)
