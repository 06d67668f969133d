"""Every page under a project loads it, checks the role and reports a problem in the same way."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods

from dashboards.access import Role, View, require
from supervision.engine.errors import Refused
from supervision.models import Project
from supervision.workspace.git.repository import open_repository


class NoSuchChange(Refused):
    pass


def project_page(*, posting: Role | None = None) -> Callable[[View], View]:
    """Hands the view its project. Anyone may read the page; sending its form needs `posting`.

    A repository that has gone, or a file that can't be read, becomes a page with the cause and the fix.
    """

    def decorate(view: View) -> View:
        @require_http_methods(["GET", "HEAD", "POST"] if posting else ["GET", "HEAD"])
        @wraps(view)
        def page(request: HttpRequest, project_id: int, **kwargs: Any) -> HttpResponseBase:
            if posting and request.method == "POST":
                require(request.user, posting)
            project = get_object_or_404(Project, pk=project_id)
            is_repository_missing = True
            try:
                open_repository(project.root)
                is_repository_missing = False
                return view(request, project, **kwargs)
            except Refused as refusal:
                if request.method == "POST":
                    raise
                return _problem_page(request, project, refusal, is_repository_missing)

        return page

    return decorate


def _problem_page(
    request: HttpRequest, project: Project, refusal: Refused, is_repository_missing: bool
) -> HttpResponse:
    context = {"project": project, "problem": str(refusal), "is_repository_missing": is_repository_missing}
    status = HTTPStatus.NOT_FOUND if isinstance(refusal, NoSuchChange) else HTTPStatus.OK
    return render(request, "projects/problem.html", context, status=status)
