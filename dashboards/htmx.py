"""These helpers answer htmx, which changes a part of a page and leaves the rest as it is."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import reswap, retarget


def is_htmx(request: HttpRequest) -> bool:
    """A live part's refresh counts as an htmx request too."""
    return request.headers.get("HX-Request") == "true"


def toast(request: HttpRequest, message: str, level: str, status: int = HTTPStatus.OK) -> HttpResponse:
    response = render(request, "parts/toast.html", {"message": message, "level": level}, status=status)
    return reswap(retarget(response, "#toasts"), "innerHTML")
