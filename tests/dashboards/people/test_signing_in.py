from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from dashboards.access import Role, role_of
from dashboards.models import PasswordTries, SignInLink
from dashboards.people.rules import passwords
from dashboards.people.rules.links import make_first_admin_link
from supervision.models import AuditEntry
from tests.support.racing import race
from tests.support.rows import make_user

pytestmark = pytest.mark.django_db
PASSWORD = "correct horse battery"


@pytest.fixture
def viewer():
    person = make_user("viewer", "reader")
    passwords.set_password(person=person, password=PASSWORD, actor="owner")
    return person


def sign_in(password=PASSWORD, name="reader", url="/sign-in/", **request):
    return Client().post(url, {"name": name, "password": password}, **request)


def test_a_link_signs_the_first_admin_in_once(client):
    path = make_first_admin_link()
    assert path.split("/")[2] not in str([*SignInLink.objects.values(), *AuditEntry.objects.values()])

    assert client.head(path).status_code == 405  # a chat's link preview may ask so
    assert client.get(path).url == "/"
    assert client.get("/people/").status_code == 200

    again = Client().get(path)
    assert again.status_code == 403
    assert "zqk users link" in again.text


def test_an_expired_link_is_refused(client):
    path = make_first_admin_link()
    SignInLink.objects.update(expires_at=timezone.now())
    assert client.get(path).status_code == 403


def test_the_first_admin_is_never_someone_who_only_has_the_name():
    namesake = make_user("viewer", "admin")
    make_first_admin_link()
    assert role_of(namesake) is Role.VIEWER
    assert SignInLink.objects.get().user.username == "admin2"


@pytest.mark.django_db(transaction=True)
def test_races_make_one_first_admin_and_let_one_browser_in():
    race(lambda _: make_first_admin_link())
    assert (User.objects.count(), SignInLink.objects.count()) == (1, 1)
    path = make_first_admin_link()
    assert sorted(race(lambda _: Client().get(path).status_code)) == [302, *[403] * 5]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/runs/7/", "/runs/7/"),
        ("//elsewhere.example/", "/"),
        ("https://elsewhere.example", "/"),
        ("board", "/"),
    ],
)
def test_a_password_leads_on_to_our_own_pages_only(viewer, wanted, reached):
    assert sign_in(name="Reader", url=f"/sign-in/?next={wanted}").url == reached
    assert AuditEntry.objects.last().kind == "signed-in"


@pytest.mark.parametrize("name", ["reader", "nobody"])
def test_wrong_passwords_are_throttled_alike_for_names_that_exist_and_names_that_do_not(viewer, name):
    answers = [sign_in("wrong", name, REMOTE_ADDR=f"127.0.0.{number}").status_code for number in range(6)]
    assert answers == [*[422] * 5, 429]


def test_the_throttle_holds_the_right_password_too_until_its_window_has_passed(viewer):
    for name in ("reader", "READER", " reader", "Reader", "reader"):
        sign_in("wrong", name)
    assert "Too many wrong passwords. Try again in" in sign_in().text
    assert AuditEntry.objects.filter(kind="sign-in-throttled").count() == 1

    PasswordTries.objects.update(since=timezone.now() - timedelta(minutes=15))
    assert sign_in().status_code == 302


def test_one_address_is_throttled_across_names_but_not_for_signing_in(viewer, monkeypatch):
    monkeypatch.setattr(passwords, "TRIES_PER_ADDRESS", 3)
    assert {sign_in().status_code for _ in range(7)} == {302}
    assert [sign_in("wrong", f"name{number}").status_code for number in range(4)] == [422, 422, 422, 429]
    assert sign_in(REMOTE_ADDR="127.0.0.2").status_code == 302


@pytest.mark.django_db(transaction=True)
def test_tries_sent_together_get_no_more_than_their_share(viewer):
    assert race(lambda _: sign_in("wrong").status_code, 9).count(422) == 5


def test_signing_out_ends_the_session(client, viewer):
    client.force_login(viewer)
    assert client.get("/sign-out/").status_code == 405
    assert client.post("/sign-out/").url == "/sign-in/"
    assert client.get("/api/v1/me").status_code == 401


def change_password(client, new="a quite new password", **fields):
    return client.post("/account/password/", {"new": new, "again": new} | fields)


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(client, viewer):
    elsewhere = Client()
    for each in (client, elsewhere):
        each.force_login(viewer)

    assert "That is not your password" in change_password(client, current="wrong").text
    assert "too short" in change_password(client, "short", current=PASSWORD).text
    assert "The two differ" in change_password(client, again="something else", current=PASSWORD).text
    assert change_password(client, current=PASSWORD).status_code == 302

    assert [each.get("/api/v1/me").status_code for each in (client, elsewhere)] == [200, 401]
    assert sign_in("a quite new password").status_code == 302


def test_guessing_the_old_password_is_throttled_too(client, viewer):
    client.force_login(viewer)
    answers = [change_password(client, current="wrong").text for _ in range(6)]
    assert "Too many wrong passwords" in answers[-1]


def test_a_fresh_link_replaces_a_forgotten_password(client):
    passwords.set_password(person=make_user("admin", "owner"), password=PASSWORD, actor="owner")
    client.get(make_first_admin_link())
    assert change_password(client).status_code == 302

    session = client.session
    session["link_opened_at"] -= 3600
    session.save()
    assert change_password(client, "yet another password").status_code == 422


def test_a_request_under_way_with_the_old_session_does_not_delete_the_new_ones_cookie(client, viewer):
    client.force_login(viewer)
    under_way = Client(headers={"Cookie": f"zqk_session={client.session.session_key}"})
    change_password(client, current=PASSWORD)

    late = under_way.get("/api/v1/me")
    assert (late.status_code, "zqk_session" in late.cookies) == (401, False)
