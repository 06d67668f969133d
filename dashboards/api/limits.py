"""These checks limit how much a caller may send, and how often."""

import json
import math
import time
from http import HTTPStatus
from typing import Any, NoReturn

from django.core.cache import cache
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest

from dashboards.api.errors import ApiError
from supervision.engine.text import one_line

MAX_BODY_BYTES = 1 << 20
MAX_DEPTH = 32
REQUESTS_PER_MINUTE = 600


def count_request(caller_id: str) -> None:
    """Counts in the server's memory, since a database write for each read would slow the runs down."""
    minute, second = divmod(time.time(), 60)
    key = f"api-requests:{caller_id}:{minute}"
    cache.add(key, 0, timeout=120)
    if cache.incr(key) > REQUESTS_PER_MINUTE:
        wait = str(math.ceil(60 - second))
        message = f"The limit is {REQUESTS_PER_MINUTE} requests a minute. Send it again in {wait}s."
        raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "rate-limited", message, headers={"Retry-After": wait})


def check_size(request: HttpRequest) -> None:
    try:
        fits = len(request.body) <= MAX_BODY_BYTES
    except RequestDataTooBig:
        fits = False
    if not fits:
        message = f"The body is over {MAX_BODY_BYTES >> 20} MiB, the limit. Send less."
        raise ApiError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too-large", message)


def check_content(request: HttpRequest) -> None:
    """Refuses what no database or file could hold, once for every route."""
    try:
        body = json.loads(
            request.body or "{}", parse_constant=_refuse_not_finite, parse_float=_parse_finite_float
        )
        if not isinstance(body, dict):
            raise ValueError("the body must be an object")
        _check_value([request.path, *request.GET.lists(), body], depth=0)
    except (ValueError, RecursionError) as error:
        message = f"Can't read the request: {one_line(str(error))}. Send one JSON object, in UTF-8."
        raise ApiError(HTTPStatus.BAD_REQUEST, "bad-request", message) from error


def _check_value(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    if isinstance(value, str) and b"\0" in value.encode():  # half of a surrogate pair fails to encode
        raise ValueError("it holds a NUL character")
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for part in value:
            _check_value(part, depth + 1)


def _parse_finite_float(text: str) -> float:
    return float(text) if math.isfinite(float(text)) else _refuse_not_finite(text)


def _refuse_not_finite(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a finite number")
