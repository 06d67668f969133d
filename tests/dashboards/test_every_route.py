"""Walks the URL configuration, so a route that is added later is held to the roles too."""

from itertools import product

import pytest
from django.apps import apps
from django.core.cache import cache
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils.regex_helper import normalize

from dashboards.access import Role
from dashboards.people.rules.tokens import make_token
from supervision.runs.actions import Act
from tests.support.repos import git, make_repo
from tests.support.rows import make_project, make_run, make_user
from tests.support.zqk import add_change

pytestmark = pytest.mark.django_db

WRITES = ("POST", "PUT", "PATCH", "DELETE")
OPEN_TO_ALL = {"healthz", "people:sign-in", "people:open-link"}
ONES_OWN = {
    "admin:logout",
    "people:sign-out",
    "people:set-password",
    "people:make-token",
    "people:revoke-own-token",
}


def patterns(resolver, prefix="", namespace=""):
    for each in resolver.url_patterns:
        regex = prefix + each.pattern.regex.pattern.removeprefix("^")
        if isinstance(each, URLResolver):
            yield from patterns(each, regex, f"{namespace}{each.namespace}:" if each.namespace else namespace)
        else:
            yield f"{namespace}{each.name}", regex


@pytest.fixture(autouse=True)
def fresh_rate_limit():
    """Each test's person has the same id, and together these tests send more than a minute allows."""
    cache.clear()
    yield
    cache.clear()


@pytest.fixture
def repo(tmp_path):
    repo = make_repo(tmp_path / "shop", {"app.txt": "broken\n"})
    add_change(repo, "fix", agent="claude-cli")
    return repo


@pytest.fixture
def routes(repo):
    """A name and an address for each. They name a real project, change and run."""
    make_run("fix", project=make_project(pk=1, path=str(repo)), pk=1, state="paused", need="checkpoint")
    found = []
    for name, regex in patterns(get_resolver()):
        template, parameters = normalize(regex)[0]
        words = ["fix", *Act] if name == "runs:act" else ["fix"]
        choices = [[1] if f"<{each}>[0-9]" in regex else words for each in parameters]
        for values in product(*choices):
            found.append((name, "/" + template % dict(zip(parameters, values, strict=True))))
    assert {"/", "/api/v1/runs/1/cancel", "/runs/1/actions/cancel/", "/admin/"} <= {url for _, url in found}
    return found


def everything(repo):
    tables = [model for model in apps.get_models() if model.__name__ not in ("Session", "ApiToken")]
    rows = {model.__name__: list(model.objects.values()) for model in tables if "Tally" not in model.__name__}
    return rows, git(repo, "status", "--porcelain", "-uall"), git(repo, "for-each-ref")


@pytest.mark.slow
def test_a_stranger_is_refused_everywhere(client, routes):
    let_in = [
        (method, url, response.status_code)
        for (name, url), method in product(routes, ("GET", *WRITES))
        if name not in OPEN_TO_ALL
        and (response := client.generic(method, url)).status_code != 401
        and not response.get("Location", "").startswith(("/sign-in/", "/admin/login/"))
    ]
    assert not let_in, "\n".join(map(str, let_in))


@pytest.mark.slow
def test_a_viewer_can_change_nothing(client, routes, repo):
    client.force_login(make_user("viewer"))
    before = everything(repo)
    routes = [(name, url) for name, url in routes if name not in OPEN_TO_ALL | ONES_OWN]

    let_in = [
        (method, url, response.status_code)
        for (_, url), method in product(routes, WRITES)
        if (response := client.generic(method, url)).status_code not in (403, 405)
        and not response.get("Location", "").startswith("/admin/login/")
    ]
    for _, url in routes:
        client.get(url)

    assert not let_in, "\n".join(map(str, let_in))
    assert everything(repo) == before


@pytest.mark.slow
def test_an_admins_viewer_token_reads_the_api_and_opens_no_page(routes):
    token = make_token(person=make_user("admin"), name="wall", role=Role.VIEWER, actor="owner")
    client = Client(headers={"Authorization": f"Bearer {token}"})
    api = [url for name, url in routes if name.startswith("api:") and url != "/api/v1/docs"]

    assert {client.generic(method, url).status_code for url, method in product(api, WRITES)} == {403}
    assert {client.get(url).status_code for url in api} == {200, 404, 405}
    assert client.get("/").url.startswith("/sign-in/")


@pytest.mark.slow
def test_no_write_is_taken_from_a_session_without_its_csrf_token(routes, repo):
    client = Client(enforce_csrf_checks=True)
    client.force_login(make_user("admin"))

    assert [url for _, url in routes if client.post(url).status_code != 403] == []


@pytest.mark.parametrize(
    ("method", "url"),
    [
        ("GET", "/people/"),
        ("POST", "/people/add/"),
        ("POST", "/people/1/link/"),
        ("POST", "/people/1/role/"),
        ("POST", "/people/1/remove/"),
        ("POST", "/people/tokens/1/revoke/"),
        ("POST", "/notifications/targets/"),
        ("POST", "/notifications/targets/1/test/"),
        ("POST", "/notifications/targets/1/remove/"),
        ("POST", "/projects/add/"),
        ("POST", "/api/v1/projects"),
        ("PATCH", "/api/v1/projects/1"),
        ("DELETE", "/api/v1/projects/1"),
        ("PUT", "/api/v1/projects/1/harness"),
        ("PUT", "/api/v1/projects/1/settings"),
    ],
)
def test_an_operator_is_refused_what_is_an_admins(client, method, url):
    client.force_login(make_user("operator"))
    response = client.generic(method, url)
    assert response.status_code == 403
    assert "needs the admin role" in response.text


def test_django_admin_is_no_way_round_the_throttle_or_the_audit_trail(client):
    admin = make_user("admin", "root")
    admin.is_staff = admin.is_superuser = True
    admin.set_password("correct horse battery")
    admin.save()

    client.post("/admin/login/", {"username": "root", "password": "correct horse battery"})
    assert "_auth_user_id" not in client.session

    client.force_login(admin)
    assert client.get("/admin/password_change/").url == "/account/"
    assert client.get("/admin/auth/user/").status_code == client.get("/admin/auth/group/").status_code == 404
