"""The API identifies its caller here, and checks that their role is enough."""

from dataclasses import dataclass
from http import HTTPStatus

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from ninja.security import HttpBearer
from ninja.utils import check_csrf

from dashboards import access
from dashboards.access import Role
from dashboards.api.errors import ApiError
from dashboards.models import ApiToken
from dashboards.people.rules.tokens import use_token


@dataclass(frozen=True)
class Caller:
    user: User
    role: Role
    token: ApiToken | None = None

    def require(self, role: Role) -> None:
        if self.role >= role:
            return
        access.require(self.user, role)
        raise PermissionDenied(
            f"That needs the {role.label} role, and this token has {self.role.label}. Nothing was changed. "
            "Make another token on the Account page."
        )


def identify(request: HttpRequest) -> Caller:
    """A request with a token is judged by the token alone, whatever cookies come with it."""
    if "Authorization" in request.headers:
        return _identify_by_token(request.headers["Authorization"])
    role = access.role_of(request.user)
    if role is None or not isinstance(request.user, User):
        raise _not_signed_in("No token was sent")
    if check_csrf(request):
        message = "A request that uses a session needs its X-CSRFToken header. Send it, or use an API token."
        raise ApiError(HTTPStatus.FORBIDDEN, "csrf", message)
    return Caller(request.user, role)


def caller_of(request: HttpRequest) -> Caller:
    return vars(request)["auth"]


def _identify_by_token(header: str) -> Caller:
    scheme, _, secret = header.strip().partition(" ")
    token = use_token(secret.strip()) if scheme.lower() == "bearer" else None
    if token is None or (role := access.role_of(token.user)) is None:
        raise _not_signed_in("That token is unknown, expired or revoked")
    return Caller(token.user, min(role, token.role), token)


def _not_signed_in(cause: str) -> ApiError:
    fix = 'Send "Authorization: Bearer TOKEN", with one from the Account page or `zqk users token`.'
    headers = {"WWW-Authenticate": "Bearer"}
    return ApiError(HTTPStatus.UNAUTHORIZED, "not-signed-in", f"{cause}. {fix}", headers=headers)


class Token(HttpBearer):
    """A route names its least role with this.

    The guard has already identified the caller, and has kept viewers to reading.
    """

    csrf = True  # has the docs page send its session's CSRF token

    def __init__(self, role: Role) -> None:
        super().__init__()
        self.role = role

    def __call__(self, request: HttpRequest) -> Caller:
        return self.authenticate(request, "")

    def authenticate(self, request: HttpRequest, token: str) -> Caller:
        caller = caller_of(request)
        caller.require(self.role)
        return caller


ANY_ROLE = Token(Role.VIEWER)
ADMIN_ONLY = Token(Role.ADMIN)
