"""While the database is away, a request gets one line rather than a traceback."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from supervision.runs.connections import OUTAGES, note_outage


class OutageMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: object) -> HttpResponse | None:
        """The session is read here, since errors in other middleware never reach `process_exception`."""
        try:
            request.user.get_username()
        except OUTAGES as error:
            return self.process_exception(request, error)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGES):
            return None
        note_outage(error)
        return HttpResponse(
            "ZQK can't reach its database. Try again in a moment; the server's log has the cause.\n",
            content_type="text/plain",
            status=HTTPStatus.SERVICE_UNAVAILABLE,
            headers={"Retry-After": "5"},
        )
