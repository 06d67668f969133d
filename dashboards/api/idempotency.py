"""A POST that is sent again with the same Idempotency-Key is done once, and gets the same answer.

This replays any route's answer, for one person and for a day. `Run.idempotency_key` is another thing:
it is saved in the transaction that starts a run, so that a page's form which is sent twice starts one.
"""

import hashlib
import re
import time
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from dashboards.api.errors import ApiError
from dashboards.models import IdempotentRequest

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(hours=24)
WAIT_SECONDS = 10.0

_KEY = re.compile(r"[ -~]{1,255}")
_POLL_SECONDS = 0.1


def at_most_once(request: HttpRequest, user: User, act: Callable[[], HttpResponse]) -> HttpResponse:
    """The key is claimed by a unique constraint before anything is done, so a race has one winner."""
    key = _key_of(request)
    fingerprint = _fingerprint(request)
    IdempotentRequest.objects.filter(created_at__lte=timezone.now() - KEPT_FOR).delete()
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        claim, is_ours = IdempotentRequest.objects.get_or_create(
            user=user, key=key, defaults={"fingerprint": fingerprint}
        )
        if is_ours:
            return _store_answer(claim, act())
        if claim.fingerprint != fingerprint:
            message = f"That {HEADER} was used for another request. Give each request a key of its own."
            raise ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "key-reused", message)
        if claim.status:
            headers = {"Content-Type": "application/json", "Idempotent-Replayed": "true"}
            return HttpResponse(bytes(claim.answer), status=claim.status, headers=headers)
        if time.monotonic() > deadline:
            raise _in_progress_error()
        time.sleep(_POLL_SECONDS)


def _key_of(request: HttpRequest) -> str:
    if not _KEY.fullmatch(key := request.headers[HEADER]):
        message = f"{HEADER} must be 1 to 255 printable ASCII characters. A UUID will do."
        raise ApiError(HTTPStatus.BAD_REQUEST, "bad-request", message)
    return key


def _fingerprint(request: HttpRequest) -> str:
    return hashlib.sha256(request.get_full_path().encode() + b"\n" + request.body).hexdigest()


def _store_answer(claim: IdempotentRequest, response: HttpResponse) -> HttpResponse:
    """A refusal changed nothing, so it frees the key. A server's error may have, so it doesn't."""
    row = IdempotentRequest.objects.filter(pk=claim.pk)
    if HTTPStatus.BAD_REQUEST <= response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
        row.delete()
    else:
        row.update(status=response.status_code, answer=response.content)
    return response


def _in_progress_error() -> ApiError:
    message = (
        f"The first request with that {HEADER} has no answer yet. Send this one again shortly. "
        "If the server was stopped meanwhile, check what was done and use a new key."
    )
    return ApiError(HTTPStatus.CONFLICT, "in-progress", message, headers={"Retry-After": "5"})
