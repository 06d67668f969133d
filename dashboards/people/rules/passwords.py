"""Passwords are checked and set here. Every check goes through one throttle."""

from datetime import timedelta

from django.contrib.auth import authenticate, password_validation
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from dashboards.models import PasswordTries
from dashboards.people.rules import revocations
from dashboards.people.rules.accounts import person_named
from dashboards.people.rules.digests import digest
from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind

WINDOW = timedelta(minutes=15)
TRIES_PER_NAME = 5
TRIES_PER_ADDRESS = 50
MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1024

_VALIDATORS = [
    ("MinimumLengthValidator", {"min_length": MIN_PASSWORD_LENGTH}),
    ("CommonPasswordValidator", {}),
    ("NumericPasswordValidator", {}),
    ("UserAttributeSimilarityValidator", {}),
]


class Throttled(Refused):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"Too many wrong passwords. Try again in {format_duration(seconds)}, "
            "or use a sign-in link from an admin or from `zqk users link`."
        )


def check_password(*, name: str, password: str, address: str) -> User | None:
    """A try is counted before it is checked, so that tries sent together get no more than their share."""
    person = person_named(name)
    name = person.username if person else name
    by_address = _count_try(f"address {address}", TRIES_PER_ADDRESS)
    by_name = _count_try(_throttle_key(name), TRIES_PER_NAME)
    if authenticate(username=name, password=password):
        by_name.delete()
        PasswordTries.objects.filter(pk=by_address.pk).update(count=F("count") - 1)
        return person
    if person and by_name.count == TRIES_PER_NAME:
        reason = f"{TRIES_PER_NAME} wrong passwords for {name}, the last from {address}."
        record(SUPERVISOR, AuditKind.SIGN_IN_THROTTLED, reason, data={"person": name, "address": address})
    return None


def set_password(*, person: User, password: str, actor: str) -> None:
    """Sets a password, which ends the person's sessions and unused links but not their API tokens."""
    if len(password) > MAX_PASSWORD_LENGTH or "\0" in password:  # the sign-in form would refuse it
        raise Refused(
            f"A password has at most {MAX_PASSWORD_LENGTH:,} characters, and no NUL. Choose another."
        )
    validators = [getattr(password_validation, name)(**options) for name, options in _VALIDATORS]
    try:
        password_validation.validate_password(password, person, validators)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    person.set_password(password)
    with transaction.atomic():
        person.save(update_fields=["password"])
        person.sign_in_links.all().delete()
        PasswordTries.objects.filter(key=_throttle_key(person.username)).delete()
        reason = f"{actor} set the password of {person.username}."
        revocations.note(record(actor, AuditKind.PASSWORD_SET, reason, data={"person": person.username}))


def _throttle_key(name: str) -> str:
    """The name is hashed, since people type passwords into the wrong field."""
    return digest(name.lower())


def _count_try(key: str, limit: int) -> PasswordTries:
    now = timezone.now()
    PasswordTries.objects.filter(since__lte=now - WINDOW).delete()
    with transaction.atomic():
        tries, _ = PasswordTries.objects.select_for_update().get_or_create(key=key)
        if tries.count >= limit:
            raise Throttled((tries.since + WINDOW - now).total_seconds())
        tries.count += 1
        tries.save(update_fields=["count"])
    return tries
