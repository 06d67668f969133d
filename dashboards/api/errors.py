"""Every failure has one shape: a code for programs, and a message with the cause and the fix."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import pydantic
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, JsonResponse
from ninja import Field, Schema
from ninja.errors import HttpError, ValidationError

from supervision.engine.errors import Refused
from supervision.engine.harness import InvalidHarness
from supervision.engine.text import one_line, printable
from supervision.runs.actions import AlreadyLive
from supervision.runs.connections import OUTAGES, note_outage

_MAX_PROBLEMS = 20

logger = logging.getLogger(__name__)


class Problem(Schema):
    field: str
    message: str


class Error(Schema):
    code: str = Field(description="For programs. More codes may be added.")
    message: str = Field(description="For people: the cause and the fix.")
    problems: list[Problem] = Field(description="One for each field that is wrong, where that is known.")


class ApiError(Exception):
    def __init__(
        self,
        status: HTTPStatus,
        code: str,
        message: str,
        *,
        problems: Sequence[Problem] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.problems = list(problems)
        self.headers = headers


def not_found(message: str) -> ApiError:
    return ApiError(HTTPStatus.NOT_FOUND, "not-found", message)


def error_response(request: HttpRequest, raised: Any) -> JsonResponse:
    error = _as_api_error(raised)
    if error.status == HTTPStatus.INTERNAL_SERVER_ERROR:
        logger.error("%s %s failed", request.method, one_line(request.path), exc_info=raised)
    body = Error(code=error.code, message=printable(str(error)), problems=error.problems)
    return JsonResponse(body.model_dump(), status=error.status, headers=error.headers)


def _as_api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case AlreadyLive():
            return ApiError(HTTPStatus.CONFLICT, "already-live", str(error))
        case InvalidHarness():
            problems = [Problem(field=each.key, message=str(each)) for each in error.problems[:_MAX_PROBLEMS]]
            return ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "refused", str(error), problems=problems)
        case Refused():
            return ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "refused", str(error))
        case ValidationError():
            return _validation_error(error)
        case PermissionDenied():
            return ApiError(HTTPStatus.FORBIDDEN, "forbidden", str(error))
        case Http404():
            return not_found("There is nothing at that address. /api/v1/docs lists what there is.")
        case HttpError():
            return ApiError(HTTPStatus(error.status_code), "bad-request", str(error))
    if outage := _outage_behind(error):
        note_outage(outage)
        message = "ZQK can't use its database just now. Wait, check what was done, then send a new request."
        return ApiError(HTTPStatus.SERVICE_UNAVAILABLE, "unavailable", message, headers={"Retry-After": "5"})
    message = "ZQK failed; the server's log says why. Check what was done before you send it again."
    return ApiError(HTTPStatus.INTERNAL_SERVER_ERROR, "server-error", message)


def _outage_behind(error: Exception) -> Exception | None:
    """A reply's field may make a query, and pydantic keeps only the words of what that raises."""
    if not isinstance(error, pydantic.ValidationError):
        return error if isinstance(error, OUTAGES) else None
    kinds = {kind.__name__: kind for kind in OUTAGES}
    for each in error.errors(include_input=False):
        name, _, words = str(each.get("ctx", {}).get("error")).partition(": ")
        if name in kinds:
            return kinds[name](words)
    return None


def _validation_error(error: ValidationError) -> ApiError:
    problems = [
        Problem(field=_field_name(each["loc"]), message=each["msg"]) for each in error.errors[:_MAX_PROBLEMS]
    ]
    message = "; ".join(f"{each.field}: {each.message}" for each in problems)
    return ApiError(HTTPStatus.UNPROCESSABLE_ENTITY, "invalid", f"{message}.", problems=problems)


def _field_name(location: Sequence[object]) -> str:
    """Names the field without the route's own argument, which the caller never sees."""
    source, *rest = location
    if source == "body":
        rest = rest[1:]
    return one_line(".".join(map(str, rest))) or str(source)
