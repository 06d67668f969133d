import pytest

from supervision.models import AuditEntry
from supervision.runs import actions
from tests.support.pages import send, signed_in, words_of


@pytest.fixture
def page(db, repo):
    return f"/projects/{actions.add_project(path=repo, actor='owner').pk}/"


def test_an_admin_sets_the_forge_up_and_tests_it_and_never_sees_the_token(client, page, repo, github):
    token = github.tokens["bot"]
    assert "Set up" in words_of(client.get(page))
    keys = {"forge.kind": "github", "forge.label": "<b>zqk</b>"}

    refused = send(client, f"{page}settings/", keys | {"forge.token_env": token})
    assert "must be the name of the variable" in words_of(refused)
    send(client, f"{page}settings/", keys | {"forge.token_env": github.TOKEN_ENV})
    shown = client.get(page)
    assert github.server.requests == []

    tested = client.post(f"{page}forge/test/", headers={"HX-Request": "true"})
    assert "bot, with the token from SHOP_FORGE" in words_of(tested)
    assert 'has no label "<b>zqk</b>"' in words_of(tested)
    assert "has no label" in words_of(client.post(f"{page}forge/test/", follow=True))
    stored = (repo / "zqk.toml").read_text() + str(list(AuditEntry.objects.values()))
    assert token not in shown.text + tested.text + stored


def test_only_an_admin_may_test_the_connection(page):
    operator = signed_in("operator")
    assert "Test the connection" not in words_of(operator.get(page))
    assert operator.post(f"{page}forge/test/").status_code == 403
