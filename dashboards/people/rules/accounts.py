"""These functions add people, change their roles and remove them, each with its audit entry."""

import re
from itertools import count

from django.contrib.auth.models import Group, User
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet

from dashboards.access import Role, role_of
from dashboards.people.rules import revocations
from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind

FIRST_ADMIN = "admin"
_NAME = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,63}")


def role_named(label: str) -> Role:
    for role in Role:
        if role.label == label:
            return role
    raise Refused(f'"{one_line(label)}" is not a role. Choose viewer, operator or admin.')


def active_people() -> QuerySet[User]:
    return User.objects.filter(is_active=True).prefetch_related("groups").order_by("username")


def person_named(name: str) -> User | None:
    return active_people().filter(username__iexact=one_line(name)).first()


def find_person(name: str) -> User:
    if person := person_named(name):
        return person
    raise Refused(f'No one is called "{one_line(name)}". `zqk users list` shows who is.')


def first_admin() -> User:
    """Returns the oldest admin, and adds one if there is none."""
    while not (admin := _admins().first()):
        taken = {name.lower() for name in User.objects.values_list("username", flat=True)}
        names = (FIRST_ADMIN if number == 1 else f"{FIRST_ADMIN}{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        try:
            if not _admins().exists():
                return add_person(name=name, role=Role.ADMIN, actor=SUPERVISOR)
        except NameTaken:
            continue  # another process got there first
    return admin


class NameTaken(Refused):
    def __init__(self, name: str) -> None:
        super().__init__(f"The name {name} is taken. Choose another.")


def add_person(*, name: str, role: Role, actor: str) -> User:
    """Adds a person, who has no password until they choose one."""
    name = _validate_name(name)
    try:
        with transaction.atomic():
            person = User.objects.create_user(name)
            grant_role(person, role)
            data = {"person": name, "role": role.label}
            record(actor, AuditKind.PERSON_ADDED, f"{actor} added {name} as {role.label}.", data=data)
    except IntegrityError as error:
        raise NameTaken(name) from error
    return person


@transaction.atomic
def set_role(*, person: User, role: Role, actor: str) -> None:
    if role is not Role.ADMIN:
        _refuse_if_last_admin(person=person)
    before = role_of(person)
    if before is None or before is role:
        return
    grant_role(person, role)
    data = {"person": person.username, "before": before.label, "after": role.label}
    reason = f"{actor} changed {person.username} from {before.label} to {role.label}."
    revocations.note(record(actor, AuditKind.ROLE_CHANGED, reason, data=data))


@transaction.atomic
def remove_person(*, person: User, actor: str) -> None:
    """Removes a person with their sessions, links and tokens. The audit trail keeps their name."""
    _refuse_if_last_admin(person=person)
    person.delete()
    reason = f"{actor} removed {person.username}."
    revocations.note(record(actor, AuditKind.PERSON_REMOVED, reason, data={"person": person.username}))


def record_sign_in(*, person: User, means: str, address: str) -> None:
    name = person.username
    data = {"person": name, "address": address, "means": means}
    record(name, AuditKind.SIGNED_IN, f"{name} signed in with a {means}, from {address}.", data=data)


def _validate_name(typed: str) -> str:
    """A name is lower-case ASCII, so that no one can pass for another in the audit trail."""
    name = typed.strip().lower()
    if not _NAME.fullmatch(name):
        raise Refused(
            f'"{one_line(typed, 80)}" can\'t be a name. Use up to 64 of a-z, 0-9 and . _ @ + -, '
            "starting with a letter or a digit."
        )
    # The unique constraint settles a race. This look is for mixed-case names from `createsuperuser`.
    if name == SUPERVISOR or User.objects.filter(username__iexact=name).exists():
        raise NameTaken(name)
    return name


def grant_role(person: User, role: Role, using: str | None = None) -> None:
    person.groups.set([Group.objects.using(using).get_or_create(name=role.label)[0]])
    person.is_staff = person.is_superuser = role is Role.ADMIN  # which opens Django admin
    person.save(update_fields=["is_staff", "is_superuser"])


def _admins() -> QuerySet[User]:
    is_admin = Q(is_superuser=True) | Q(groups__name=Role.ADMIN.label)
    return User.objects.filter(is_admin, is_active=True).order_by("pk")


def _refuse_if_last_admin(*, person: User) -> None:
    # Every account is locked first, so that two admins can't remove each other at once.
    list(User.objects.select_for_update().order_by("pk").values_list("pk"))
    if set(_admins().values_list("pk", flat=True)) == {person.pk}:
        raise Refused(f"{person.username} is the last admin. Make someone else an admin first.")
