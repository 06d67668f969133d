"""The stand-in's HTTP side: tokens, ETags, pages, the rate limit, outages, and checks of all that passes."""

import hashlib
import json
import re
import time
import traceback
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import RLock, Thread
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.forges.github_description import graphql_schema, operations
from tests.support.forges.github_state import ROUTES, Failure, GitHubState
from tests.support.forges.project import PEOPLE

HOURLY_LIMIT = 5000


@dataclass
class Fault:
    """It takes the place of the next `times` replies to the bot whose "METHOD /path" has `on` in it."""

    status: int | None = 503  # With None, the connection is dropped.
    on: str = ""
    times: float = float("inf")
    body: str = '{"message": "Unavailable"}'
    headers: dict | None = None
    after_effect: bool = False  # The request is carried out, and only its reply is lost.


@cache
def _routes():
    described = operations(ROUTES)
    patterns = {route: re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", route) for route in ROUTES}
    return [(re.compile(patterns[route]), described[route], handler) for route, handler in ROUTES.items()]


class GitHubServer(ThreadingHTTPServer):
    """It answers as an Enterprise server does, under /api/v3. `requests` and `counted` are ZQK's own."""

    def __init__(self, bare):
        self.routes = _routes()
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.state = GitHubState(self.url, bare)
        self.tokens = {name: hashlib.sha1(name.encode()).hexdigest() for name in (*PEOPLE, "helper[bot]")}
        self.lock = RLock()
        self.outages, self.requests, self.faults = [], [], []
        self.counted = 0
        self.extra_headers = {}
        self._checked = {}
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # A client that is killed leaves its connection broken.

    def answer(self, method, target, headers, content):
        """Returns the status, the headers and the text."""
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        user = next((name for name, each in self.tokens.items() if each == token), None)
        if user is None:
            return 401, {}, '{"message": "Bad credentials"}'
        if user != "bot" or headers["User-Agent"] != "zqk":
            return self._carry_out(user, method, target, headers, content)
        request = f"{method} {target}"
        self.requests.append(request)
        assert headers["X-GitHub-Api-Version"] == "2022-11-28"
        fault = next((each for each in self.outages if each.on in request and each.times > 0), None)
        if self.counted >= HOURLY_LIMIT:
            return 403, self._limit_headers(), '{"message": "API rate limit exceeded"}'
        if fault is None or fault.after_effect:
            status, sent, text = self._carry_out(user, method, target, headers, content)
        if fault:
            fault.times -= 1
            status, sent, text = fault.status, fault.headers or {}, fault.body
        self.counted += status != 304
        return status, self._limit_headers() | self.extra_headers | sent, text

    def _limit_headers(self):
        remaining = max(HOURLY_LIMIT - self.counted, 0)
        return {"X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": int(time.time()) + 1800}

    def _carry_out(self, user, method, target, headers, content):
        address = urlsplit(target)
        body = json.loads(content) if content else None
        if address.path == "/api/graphql":
            return 200, {}, json.dumps(self._graphql(user, body))
        request = f"{method} {address.path.removeprefix('/api/v3')}"
        found = [(match, *rest) for pattern, *rest in self.routes if (match := pattern.fullmatch(request))]
        assert found, f"the stand-in has no route for {request}"
        match, operation, handler = found[0]
        query = dict(parse_qsl(address.query))
        given = operation.check_request({k: unquote(v) for k, v in match.groupdict().items()} | query, body)
        page, size = given.pop("page", 1), min(given.pop("per_page", 30), 100)
        try:
            if "repo" in given and f"{given.pop('owner')}/{given.pop('repo')}".lower() != self.state.name:
                raise Failure(404, "Not Found")
            status, partial = handler(
                self.state, user, **given, **({"body": body} if method != "GET" else {})
            )
        except Failure as failure:
            return failure.status, {}, json.dumps({"message": failure.message})
        if status == 302:
            return status, {"Location": partial}, ""
        partial, has_more = _page_of(partial, page, size) if method == "GET" else (partial, False)
        etag = f'W/"{hashlib.sha1(json.dumps([request, status, partial]).encode()).hexdigest()}"'
        if headers.get("If-None-Match") == etag:
            return 304, {"ETag": etag}, ""
        sent = {"ETag": etag}
        if has_more:
            sent["Link"] = f'<{self.url}{address.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        if etag not in self._checked:
            self._checked[etag] = json.dumps(operation.reply(status, partial)) if partial is not None else ""
        return status, sent, self._checked[etag]

    def _graphql(self, user, body):
        """The query is run on GitHub's own schema, which checks both it and the answer."""
        from graphql import graphql_sync

        root = self.state.graphql_root(user)
        result = graphql_sync(graphql_schema(), body["query"], root, variable_values=body["variables"])
        assert not result.errors, result.errors
        return result.formatted


def _page_of(whole, page, size):
    if isinstance(whole, list):
        return whole[(page - 1) * size : page * size], len(whole) > page * size
    if "total_count" not in whole:
        return whole, False
    (name,) = (name for name, value in whole.items() if isinstance(value, list))
    items, has_more = _page_of(whole[name], page, size)
    return whole | {name: items}, has_more


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            try:
                status, headers, text = self.server.answer(self.command, self.path, self.headers, content)
            except Exception:
                self.server.faults.append(f"{self.command} {self.path}\n{traceback.format_exc()[-3000:]}")
                status, headers, text = 500, {}, json.dumps({"message": self.server.faults[-1][-300:]})
        if status is None:
            self.close_connection = True
            return
        self.send_response(status)
        for name, value in ({"Content-Length": len(text.encode())} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


class LogHost(ThreadingHTTPServer):
    """Another origin, as the one that GitHub keeps its logs on. It notes the headers that it was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock, self.faults, self.texts, self.received = RLock(), [], {}, []
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def answer(self, method, target, headers, content):
        self.received.append(str(headers))
        return (200, {}, self.texts[target]) if target in self.texts else (404, {}, "")

    def close(self):
        self.shutdown()
        self.server_close()
