"""What holds for every route: errors, limits, paging and idempotency."""

from itertools import count

import pytest
from django.db import InterfaceError, OperationalError, connection
from django.test import Client

from dashboards.api import idempotency, limits
from dashboards.models import IdempotentRequest
from supervision.models import Comment, Run
from supervision.runs import actions
from tests.support.racing import race
from tests.support.rows import make_run, make_user

COMMENT = {"file": "app.txt", "line": 1, "remark": "Why?"}


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "code", "words"),
    [
        ("GET", "/nothing", None, 404, "not-found", "/api/v1/docs"),
        ("GET", f"/runs/{10**30}", None, 404, "not-found", "no run"),
        ("DELETE", "/runs", None, 405, "method-not-allowed", "not DELETE"),
        ("GET", "/runs?limit=201", None, 422, "invalid", "limit: "),
        ("GET", "/runs?cursor=x", None, 422, "invalid", "next_cursor"),
        ("GET", "/runs?change=%00", None, 400, "bad-request", "NUL"),
        ("POST", "/runs", {"change": "fix"}, 422, "invalid", "project_id: Field required"),
        ("POST", "/runs/1/retry", {"agnet": "x"}, 422, "invalid", "agnet"),
        ("POST", "/runs/1/answer-permission", {"request_id": 1, "granted": "no"}, 422, "invalid", "granted"),
        ("POST", "/runs", "{", 400, "bad-request", "JSON"),
        ("POST", "/runs", "[]", 400, "bad-request", "an object"),
        ("POST", "/runs", b"\xff\xfe\xfd", 400, "bad-request", "UTF-8"),
        ("POST", "/runs", '{"change": "\\ud800"}', 400, "bad-request", "surrogate"),
        ("POST", "/runs", '{"base": 1e999}', 400, "bad-request", "finite"),
        pytest.param("POST", "/runs", '{"a":' * 9999, 400, "bad-request", "JSON", id="deep"),
        pytest.param("POST", "/runs", " " * (2**20 + 1), 413, "too-large", "1 MiB", id="large"),
        pytest.param("POST", "/runs", " " * 2**23, 413, "too-large", "1 MiB", id="huge"),
        ("POST", "/projects", {"path": "shop"}, 422, "invalid", "whole path"),
    ],
)
def test_bad_input_gets_a_code_and_its_cause(api, method, path, body, status, code, words):
    response = api(method, path, body)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert words in response.json()["message"]


def test_a_session_works_with_its_csrf_token_but_does_not_cover_for_a_bad_token(db):
    client, url = Client(enforce_csrf_checks=True), f"/api/v1/runs/{make_run().pk}/cancel"
    client.force_login(make_user("operator"))
    client.get("/api/v1/docs")
    csrf = {"X-CSRFToken": client.cookies["zqk_csrf"].value}

    assert client.generic("POST", url).json()["code"] == "csrf"
    assert client.generic("POST", url, headers=csrf | {"Authorization": "Bearer old"}).status_code == 401
    assert client.generic("POST", url, headers=csrf).json()["state"] == "cancelled"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("kind", [OperationalError, InterfaceError])
@pytest.mark.parametrize(("method", "path"), [("GET", "/runs/{}"), ("POST", "/runs/{}/cancel")])
def test_a_database_that_goes_away_at_any_query_is_a_reason_to_try_again(api, method, path, kind):
    """The last queries are made while the reply is serialised."""

    def going_away(execute, *query):
        if next(queries) >= answered:
            raise kind("the database system is shutting down")
        return execute(*query)

    for answered in count():
        url, queries = path.format(make_run().pk), count()
        with connection.execute_wrapper(going_away):
            response = api(method, url)
        if response.status_code == 200:
            break
        assert (response.status_code, response.get("Retry-After")) == (503, "5"), answered
    assert answered > 5


def test_a_reply_that_fails_for_another_reason_is_the_servers_error(api, monkeypatch):
    monkeypatch.setattr(Run, "verified", property(lambda run: 1 / 0))
    assert api("GET", f"/runs/{make_run().pk}").json()["code"] == "server-error"


def test_each_person_has_a_rate_limit_of_their_own(api, operator, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_MINUTE", 2)
    answers = [api("GET", "/me") for _ in range(5)]  # enough even if the minute turns

    refused = next(answer for answer in answers if answer.status_code == 429)
    assert 1 <= int(refused["Retry-After"]) <= 60
    assert answers[0].status_code == operator("GET", "/me").status_code == 200


def test_pages_neither_skip_nor_repeat_while_rows_are_added(api, django_assert_max_num_queries):
    expected, seen, page = [make_run().pk for _ in range(7)], [], {"has_more": True, "next_cursor": ""}
    while page["has_more"]:
        with django_assert_max_num_queries(6):
            page = api.get(f"/runs?limit=3&cursor={page['next_cursor']}")
        seen += [run["id"] for run in page["items"]]
        make_run()
    assert seen == expected[::-1]


def test_a_key_sent_again_gets_the_first_answer_and_does_nothing(api, operator):
    url = f"/runs/{make_run().pk}/comments"
    first, again = (api("POST", url, COMMENT, key="k") for _ in range(2))

    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (201, first.json(), "true")
    assert api("POST", url, COMMENT | {"line": 2}, key="k").json()["code"] == "key-reused"
    assert api("POST", url, COMMENT, key="k" * 256).status_code == 400
    assert Comment.objects.count() == 1
    assert operator("POST", url, COMMENT, key="k").json()["id"] != first.json()["id"]


def test_a_refusal_frees_its_key_and_an_old_key_is_forgotten(api):
    url = f"/runs/{make_run().pk}/comments"
    assert api("POST", url, COMMENT | {"line": 0}, key="k").status_code == 422
    assert api("POST", url, COMMENT, key="k").status_code == 201

    IdempotentRequest.objects.update(
        created_at=IdempotentRequest.objects.get().created_at - idempotency.KEPT_FOR
    )
    api("POST", url, COMMENT, key="k")
    assert Comment.objects.count() == 2


def test_a_request_whose_outcome_is_unknown_is_never_done_again(api, monkeypatch):
    url, real = f"/runs/{make_run().pk}/comments", actions.add_comment
    monkeypatch.setattr(actions, "add_comment", lambda **fields: real(**fields).missing)
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0)

    assert [api("POST", url, COMMENT, key="k").json()["code"] for _ in range(2)] == ["server-error"] * 2
    IdempotentRequest.objects.update(status=None)  # as a killed server leaves it
    assert api("POST", url, COMMENT, key="k").json()["code"] == "in-progress"
    assert Comment.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_requests_that_race_with_one_key_start_one_run_and_all_hear_of_it(api, project):
    answers = race(lambda _: api("POST", "/runs", {"project_id": project.pk, "change": "fix"}, key="night"))
    assert {(each.status_code, each.json()["id"]) for each in answers} == {(201, Run.objects.get().pk)}


@pytest.mark.slow
def test_the_document_gives_every_post_its_key_and_every_route_its_errors(api):
    document = api.get("/openapi.json")
    operations = [(method, each) for path in document["paths"].values() for method, each in path.items()]

    for method, operation in operations:
        names = [each["name"] for each in operation["parameters"]]
        assert names.count("Idempotency-Key") == (method == "post")
        assert "default" in operation["responses"]
    assert len({each["operationId"] for _, each in operations}) == len(operations)
    assert api.get("/openapi.json") == document
