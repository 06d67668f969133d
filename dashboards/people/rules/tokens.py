"""An API token acts for its owner, up to a role of its own."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from dashboards.access import Role, role_of
from dashboards.models import ApiToken
from dashboards.people.rules import revocations
from dashboards.people.rules.digests import digest
from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import AuditEntry
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind

MAX_DAYS = 3650
MAX_NAME_CHARACTERS = 80

_PREFIX = "zqk_"  # by which one is masked in an agent's output
_LAST_USED_PRECISION = timedelta(minutes=1)


@transaction.atomic
def make_token(
    *, person: User, name: str, actor: str, role: Role | None = None, days: int | None = None
) -> str:
    """Makes a token and returns its secret, which can't be shown again. Its role defaults to its owner's."""
    held = role_of(person) or Role.VIEWER
    role = role or held
    name = one_line(name, MAX_NAME_CHARACTERS)
    if not name:
        raise Refused('A token needs a name. Say what will use it, such as "nightly".')
    if role > held:
        raise Refused(f"{person.username}'s role is {held.label}, so their token's can't be {role.label}.")
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise Refused(
            f"A token lasts from 1 to {MAX_DAYS:,} days. Leave the days out for one that never expires."
        )
    secret = _PREFIX + secrets.token_hex(32)
    expires_at = timezone.now() + timedelta(days=days) if days else None
    token = person.api_tokens.create(name=name, digest=digest(secret), ceiling=role, expires_at=expires_at)
    _audit_token(token, actor, AuditKind.TOKEN_MADE)
    return secret


@transaction.atomic
def revoke_token(*, token_id: int, actor: str, owner: User | None = None) -> None:
    """Revokes a token. With `owner`, it must be one of theirs."""
    tokens = owner.api_tokens.all() if owner else ApiToken.objects.all()
    token = tokens.select_for_update().filter(pk=token_id).first()
    if token is None:
        raise Refused(f"There is no token {token_id} to revoke. It may have been revoked already.")
    revocations.note(_audit_token(token, actor, AuditKind.TOKEN_REVOKED))
    token.delete()


def use_token(secret: str) -> ApiToken | None:
    token = ApiToken.objects.select_related("user").filter(digest=digest(secret)).first()
    if token is None or token.is_expired:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _LAST_USED_PRECISION:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def _audit_token(token: ApiToken, actor: str, kind: AuditKind) -> AuditEntry:
    verb = kind.verb
    owner = token.user.username
    role = token.role.label
    data = {"person": owner, "token": token.pk, "name": token.name, "role": role}
    return record(actor, kind, f'{actor} {verb} the {role} token "{token.name}" of {owner}.', data=data)
