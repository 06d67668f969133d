"""Roles say who may do what. Pages, websockets and the API all ask here."""

from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

View = Callable[..., HttpResponseBase]
Visitor = AbstractBaseUser | AnonymousUser


class Role(IntEnum):
    """Each role may do all that the ones before it may."""

    VIEWER = 1
    OPERATOR = 2
    ADMIN = 3

    @property
    def label(self) -> str:
        """The label is also the name of the Django group that grants the role."""
        return self.name.lower()


def role_of(user: Visitor) -> Role | None:
    """Every active account is at least a viewer."""
    if not isinstance(user, User) or not user.is_active:
        return None
    if user.is_superuser:
        return Role.ADMIN
    groups = {group.name for group in user.groups.all()}
    return max((role for role in Role if role.label in groups), default=Role.VIEWER)


def require(user: Visitor, role: Role) -> None:
    held = role_of(user)
    if held is None:
        raise PermissionDenied("Sign in first.")
    if held < role:
        raise PermissionDenied(
            f"That needs the {role.label} role, and yours is {held.label}. Nothing was changed. "
            "An admin can change your role on the People page."
        )


def requires(role: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            require(request.user, role)
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def actor_of(request: HttpRequest) -> str:
    """Returns the name that the audit trail records."""
    return request.user.get_username()


def role_flags(request: HttpRequest) -> dict[str, Any]:
    """Gives every template the role. A request refused before its session was read has no user."""
    role = role_of(getattr(request, "user", AnonymousUser()))
    return {
        "role": role,
        "can_operate": role is not None and role >= Role.OPERATOR,
        "can_admin": role is Role.ADMIN,
    }
