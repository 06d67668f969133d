"""A sign-in link signs one person in, once."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from dashboards.models import SignInLink
from dashboards.people.rules.accounts import first_admin
from dashboards.people.rules.digests import digest
from supervision.engine.errors import Refused
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind

LIFETIME_HOURS = 12
INVITED = "invited"


def make_first_admin_link() -> str:
    """Makes a link for the home's first admin, and returns its path."""
    return make_link(person=first_admin(), actor=SUPERVISOR)


def make_invitation(*, person: User, actor: str) -> str:
    """Makes a link that asks for a click, since chat and mail services open links to preview them."""
    return f"{make_link(person=person, actor=actor)}?{INVITED}"


@transaction.atomic
def make_link(*, person: User, actor: str) -> str:
    """Makes a link and returns its path, which can't be shown again. The person's earlier link ends."""
    list(User.objects.select_for_update().filter(pk=person.pk))  # Of two made at once, only one may stay.
    now = timezone.now()
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.filter(Q(user=person) | Q(expires_at__lte=now)).delete()
    expires_at = now + timedelta(hours=LIFETIME_HOURS)
    SignInLink.objects.create(user=person, digest=digest(secret), expires_at=expires_at)
    reason = f"{actor} made a sign-in link for {person.username}."
    record(actor, AuditKind.SIGN_IN_LINK_MADE, reason, data={"person": person.username})
    return f"/sign-in/{secret}/"


def unused_links() -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(expires_at__gt=timezone.now())


@transaction.atomic
def revoke_link(*, person: User, actor: str) -> None:
    if not unused_links().filter(user=person).delete()[0]:
        raise Refused(f"{person.username} has no sign-in link to revoke. It was used, or has expired.")
    reason = f"{actor} revoked the sign-in link of {person.username}."
    record(actor, AuditKind.SIGN_IN_LINK_REVOKED, reason, data={"person": person.username})


def use_link(secret: str) -> User | None:
    """Of several who open it at once, the one whose delete takes the row gets in."""
    link = unused_links().filter(digest=digest(secret))
    person = User.objects.filter(sign_in_links__in=link, is_active=True).first()
    return person if person and link.delete()[0] else None
