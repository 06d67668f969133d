import re
from contextlib import suppress

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from dashboards.access import Role, role_of
from dashboards.models import ApiToken
from dashboards.people.rules import accounts
from dashboards.people.rules.tokens import make_token
from supervision.engine.errors import Refused
from supervision.models import AuditEntry
from supervision.processes.masking import Masker
from tests.support.racing import race
from tests.support.rows import make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(client):
    person = accounts.first_admin()
    client.force_login(person)
    return person


def secret_in(response):
    assert "no-store" in response["Cache-Control"]
    return re.search(r'id="secret">(.*?)<', response.text)[1]


def me(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"})


def test_a_person_is_added_promoted_and_removed_with_an_entry_for_each(client, admin):
    theirs = Client()
    link = secret_in(client.post("/people/add/", {"name": "Night.Shift", "role": "viewer"}))
    assert "zqk_session" not in Client().get(link).cookies  # as a chat fetches it for a preview
    assert theirs.post(link).url == "/account/"
    person = User.objects.get(username="night.shift")
    token = make_token(person=person, name="script", actor="night.shift")
    assert theirs.get("/api/v1/me").json() == {"name": "night.shift", "role": "viewer"}

    client.post(f"/people/{person.pk}/role/", {"role": "admin"})
    assert theirs.get("/admin/").status_code == 200
    client.post(f"/people/{person.pk}/role/", {"role": "operator"})
    assert theirs.get("/admin/").status_code == 302

    client.post(f"/people/{person.pk}/remove/")
    assert theirs.get("/api/v1/me").status_code == me(token).status_code == 401
    assert list(AuditEntry.objects.filter(actor="admin").order_by("seq").values_list("kind", flat=True)) == [
        "person-added",
        "sign-in-link-made",
        "role-changed",
        "role-changed",
        "person-removed",
    ]


@pytest.mark.parametrize("name", ["ADMIN", "supervisor", "root (terminal)", "аdmin", "<b>", "-x", "a" * 65])
def test_a_name_that_could_pass_for_another_is_refused(client, admin, name):
    assert client.post("/people/add/", {"name": name, "role": "viewer"}).status_code == 422
    assert User.objects.count() == 1


@pytest.mark.parametrize("action", ["remove", "role"])
def test_the_last_admin_stays(client, admin, action):
    response = client.post(f"/people/{admin.pk}/{action}/", {"role": "viewer"})
    assert "is the last admin" in response.text
    assert role_of(User.objects.get()) is Role.ADMIN


@pytest.mark.django_db(transaction=True)
def test_admins_who_are_all_removed_at_once_leave_one():
    admins = [make_user("admin") for _ in range(4)]

    def remove(number):
        with suppress(Refused):
            accounts.remove_person(person=admins[number], actor="owner")

    race(remove, 4)
    assert User.objects.count() == 1


def test_a_token_is_shown_once_kept_hashed_and_can_be_revoked(client, admin):
    token = secret_in(client.post("/account/tokens/", {"name": "nightly", "role": "operator", "days": "30"}))
    assert me(token).json() == {"name": "admin", "role": "operator"}
    stored = [*ApiToken.objects.values(), *AuditEntry.objects.values(), client.get("/account/").text]
    assert token.removeprefix("zqk_") not in str(stored)
    assert ApiToken.objects.get().last_used_at
    assert Masker().mask(f"TOKEN={token}") == "TOKEN=[masked]"

    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert me(token).status_code == 401
    assert AuditEntry.objects.last().kind == "token-revoked"


def test_a_token_never_outranks_its_owner_or_its_date():
    person = make_user("operator")
    with pytest.raises(Refused, match="can't be admin"):
        make_token(person=person, name="grab", role=Role.ADMIN, actor="owner")
    token = make_token(person=person, name="script", actor="owner")

    for role, granted in ((Role.ADMIN, "operator"), (Role.VIEWER, "viewer")):
        make_user("admin")
        accounts.set_role(person=person, role=role, actor="owner")
        assert me(token).json()["role"] == granted

    ApiToken.objects.update(expires_at=timezone.now())
    assert me(token).status_code == 401


def test_only_an_admin_revokes_anothers_token(client, admin):
    token = make_token(person=make_user(), name="<i>script</i>", actor="owner")
    token_id, other = ApiToken.objects.get().pk, Client()
    other.force_login(make_user("operator"))

    assert other.post(f"/account/tokens/{token_id}/revoke/").status_code == 422
    assert me(token).status_code == 200
    assert "&lt;i&gt;script" in client.get("/people/").text
    client.post(f"/people/tokens/{token_id}/revoke/")
    assert me(token).status_code == 401


def test_a_new_link_ends_the_earlier_one_and_can_be_revoked(client, admin):
    person = make_user("viewer", "reader")
    someone_elses = secret_in(client.post(f"/people/{admin.pk}/link/"))
    first, second = (secret_in(client.post(f"/people/{person.pk}/link/")) for _ in range(2))
    revoke = f"/people/{person.pk}/link/revoke/"
    assert Client().post(first).status_code == 403
    assert revoke in client.get("/people/").text

    client.post(revoke)

    assert Client().post(second).status_code == 403
    assert revoke not in client.get("/people/").text
    assert AuditEntry.objects.last().kind == "sign-in-link-revoked"
    assert Client().post(someone_elses).status_code == 302
