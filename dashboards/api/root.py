"""This module builds the API object and its OpenAPI document."""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import Http404
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from dashboards.api import idempotency, limits
from dashboards.api.auth import ANY_ROLE
from dashboards.api.errors import Error, error_response
from dashboards.api.examples import EXAMPLES

_DESCRIPTION = f"""\
Send `Authorization: Bearer TOKEN`, with a token from your [Account](/account/) page. \
This page uses your session, so what you try here is really done. [Back to the board](/).

Viewers read, operators also act, and admins also manage projects and their settings. \
A body is at most {limits.MAX_BODY_BYTES >> 20} MiB, and a person may send \
{limits.REQUESTS_PER_MINUTE} requests a minute. Fields and values may be added; none is renamed or removed."""

_KEY_PARAMETER = {
    "in": "header",
    "name": idempotency.HEADER,
    "required": False,
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
    "description": "Sent again with the same key, the request is done once and gets the same answer.",
}
_ERROR_RESPONSE = {
    "description": "Not done",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients take their method names from these, so they don't name our modules."""
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Adds to each route what the guard gives it: the error response and the idempotency key."""
        document = super().get_openapi_schema(**options)
        error = Error.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= error.pop("$defs") | {"Error": error}
        for name, example in EXAMPLES.items():
            document["components"]["schemas"][name]["examples"] = [example]
        for operations in document["paths"].values():
            for method, operation in operations.items():
                operation["responses"]["default"] = _ERROR_RESPONSE
                if method == "post":
                    operation["parameters"].append(_KEY_PARAMETER)
        return document


class _LocalSwagger(Swagger):
    """Where ninja is not an installed app, its page would otherwise load scripts from another site."""

    template_cdn = str(settings.NINJA / "templates" / Swagger.template)


api = Api(
    title="ZQK",
    version="1",
    description=_DESCRIPTION,
    urls_namespace="api",
    auth=ANY_ROLE,
    # Without a null here, Swagger UI sends the document's address to an outside validator.
    docs=_LocalSwagger({"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
for kind in (Exception, Http404, HttpError, PermissionDenied, ValidationError):
    api.add_exception_handler(kind, error_response)
