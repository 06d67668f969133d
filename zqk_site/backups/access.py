"""Taking out of a backup, before it is restored, the access that has ended since it was made."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import DatabaseError
from django.db.models import Max, QuerySet

from dashboards.access import role_of
from dashboards.models import SignInLink
from dashboards.people.rules import accounts, revocations
from dashboards.people.rules.revocations import Revocation
from supervision.models import AuditEntry
from supervision.runs.audit_kinds import AuditKind


def keep_revoked(backup: str) -> list[str]:
    """Changes the database with the alias `backup`, and returns a sentence for each change."""
    _keep_only_what_is_open_now(SignInLink.objects.using(backup), "digest")
    _keep_only_what_is_open_now(Session.objects.using(backup), "session_key")
    made_at = AuditEntry.objects.using(backup).aggregate(last=Max("at"))["last"]
    # Of a person's roles or passwords, only the last counts.
    latest = {
        (each.kind, each.data["person"], each.data.get("token"), each.data.get("name")): each
        for each in _all_revocations()
    }
    return [sentence for each in latest.values() for sentence in _apply(each, backup, made_at)]


def _all_revocations() -> list[Revocation]:
    """The audit trail also has those made through another machine, and it is about to be replaced."""
    noted = revocations.noted()
    entries = _current(AuditEntry.objects.filter(kind__in=revocations.KINDS), "kind", "at", "data_json")
    in_trail = [Revocation(kind, at, json.loads(data)) for kind, at, data in entries]
    if missing := [each for each in in_trail if each not in noted]:
        revocations.add(missing)
    return revocations.noted()


def _apply(revocation: Revocation, backup: str, made_at: datetime | None) -> Iterator[str]:
    data = revocation.data
    # Someone who was given the same name afterwards is another person.
    person = (
        User.objects.using(backup).filter(username=data["person"], date_joined__lte=revocation.at).first()
    )
    if person is None:
        return
    name = person.username
    is_newer = made_at is None or revocation.at > made_at
    if revocation.kind == AuditKind.PERSON_REMOVED:
        person.delete()
        yield f"{name} stays removed."
    elif revocation.kind == AuditKind.TOKEN_REVOKED:
        token = person.api_tokens.filter(pk=data["token"], name=data["name"], created_at__lte=revocation.at)
        if token.delete()[0]:
            yield f'The token "{data["name"]}" of {name} stays revoked.'
    elif revocation.kind == AuditKind.ROLE_CHANGED and is_newer:
        role = accounts.role_named(data["after"])
        if role < (role_of(person) or role):
            accounts.grant_role(person, role, using=backup)
            yield f"{name}'s role stays {role.label}."
    elif revocation.kind == AuditKind.PASSWORD_SET and is_newer:
        yield _replace_password(person)


def _replace_password(person: User) -> str:
    name = person.username
    current = _current(User.objects.filter(username=name, date_joined=person.date_joined), "password")
    if current:
        (person.password,) = current[0]
    else:
        person.set_unusable_password()
    person.save(update_fields=["password"])
    if current:
        return f"{name} keeps their newer password."
    return f"{name}'s old password stays invalid, and the newer is lost. Run `zqk users link {name}`."


def _keep_only_what_is_open_now(rows: QuerySet[Any], key: str) -> None:
    """A link that was used, and a session that was signed out of, leave no other trace."""
    open_now = {value for (value,) in _current(rows.model.objects.all(), key)}
    for value in set(rows.values_list(key, flat=True)) - open_now:
        rows.filter(**{key: value}).delete()


def _current(rows: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
    with suppress(DatabaseError):  # It may be empty or damaged: that is why people restore.
        return list(rows.values_list(*fields))
    return []
