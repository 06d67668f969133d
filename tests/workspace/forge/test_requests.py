"""Pages, ETags, limits and outages, on the stand-in for GitHub."""

import socket
from datetime import UTC, datetime

import pytest
import time_machine

from supervision.workspace.forge import transport
from supervision.workspace.forge.errors import ForgeRefused, ForgeUnavailable, NotFound
from supervision.workspace.forge.records import Account
from tests.support.forges.github_server import HOURLY_LIMIT
from tests.support.repos import git


@pytest.fixture
def client(github):
    with github.client() as made:
        yield made


def seconds_of_wait(call):
    with pytest.raises(ForgeUnavailable) as raised:
        call()
    return round((raised.value.until - datetime.now(UTC)).total_seconds())


def add_issues(github, count):
    for _ in range(count):
        number = github.state.create_issue("writer", {"title": "Fix it"})[1]["number"]
        github.state.add_labels("writer", number, {"labels": ["zqk"]})


@pytest.mark.slow
def test_an_idle_poll_by_another_worker_costs_nothing(github):
    add_issues(github, 100)
    head = github.push("fix", {"app.txt": "fixed\n"})
    number = github.open_pull_request("fix")
    github.review(number, "comment", inline=[("app.txt", 1, "Why?")])
    github.job(head, "tests", "success")
    cache = {}

    def poll():
        before = github.server.counted
        with github.client(cache) as client:
            issues = client.labelled_issues("zqk")
            seen = [client.repository(), client.labelling(issues[0], "zqk"), client.blockers(issues[0])]
            seen += [client.pull_request(number), client.comments(number), client.reviews(number)]
            seen += [client.inline_comments(number), client.checks(head), client.trusts(Account("writer"))]
        return len(issues), seen, github.server.counted - before

    count, seen, _ = poll()
    assert poll() == (100, seen, 0) and count == 100

    add_issues(github, 1)  # The first page is full, and so it keeps its ETag.
    assert poll() == (101, seen, 1)
    stored = str(cache)
    assert github.tokens["bot"] not in stored and "CLONE-TOKEN" not in stored

    cache.update(dict.fromkeys(cache, "{broken"))
    assert poll()[:2] == (101, seen)


def test_an_outage_is_waited_for_ever_longer_and_nothing_is_sent_meanwhile(github):
    cache = {}
    github.fail(503)
    with time_machine.travel(datetime.now(UTC), tick=False) as clock:
        waits = []
        for _ in range(10):
            with github.client(cache) as client:
                waits.append(seconds_of_wait(client.repository))
                assert seconds_of_wait(client.me) == waits[-1]
            clock.shift(waits[-1])
        assert (waits, len(github.server.requests)) == ([2, 4, 8, 16, 32, 64, 128, 256, 300, 300], 10)

        github.recover()
        with github.client(cache) as client:
            assert client.me() == Account("bot")
            github.fail(None)
            assert seconds_of_wait(client.me) == 2


def test_a_rate_limit_is_told_from_a_missing_right(github):
    secondary = '{"message": "You have exceeded a secondary rate limit"}'
    waits = []
    with time_machine.travel(1_800_000_000, tick=False):
        for status, details in [
            (403, {"headers": {"Retry-After": 90}}),
            (429, {"headers": {"Retry-After": "Fri, 15 Jan 2027 08:02:00 GMT"}}),
            (429, {"headers": {"Retry-After": 10**30}}),
            (403, {"body": secondary}),
        ]:
            github.fail(status, times=1, **details)
            with github.client() as client:
                waits.append(seconds_of_wait(client.repository))

        github.fail(403, times=1, headers={"X-Accepted-GitHub-Permissions": "issues=write"})
        with github.client() as client:
            with pytest.raises(ForgeRefused, match="Give the token from SHOP_FORGE issues=write"):
                client.add_comment(1, "Hello")
            github.server.counted = HOURLY_LIMIT
            waits.append(seconds_of_wait(client.repository))
    assert waits == [90, 120, 60, 60, 1801]


@pytest.mark.parametrize(
    "body", ["<html>Sign in</html>", "", "null", "{}", '{"state": "closed"}', '[{"id": 1}]']
)
def test_a_malformed_reply_is_never_an_answer(github, client, body):
    github.fail(200, body=body)
    commit = github.tip("main")
    reads = [
        (client.issue, 1),
        (client.pull_request, 1),
        (client.checks, commit),
        (client.labelled_issues, "zqk"),
    ]
    for read, argument in [*reads, (client.trusts, Account("writer"))]:
        with pytest.raises(ForgeUnavailable, match="no usable answer"):
            read(argument)


def test_one_failing_address_does_not_stop_the_others(github, client):
    github.fail(500, on="/issues/1")
    with time_machine.travel(datetime.now(UTC), tick=False):
        assert seconds_of_wait(lambda: client.issue(1)) == 60
    with pytest.raises(NotFound):
        client.issue(2)


def test_a_forge_that_never_answers_or_never_stops_is_waited_for(github, client, monkeypatch):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 2**20)
    github.fail(200, body=" " * 2**21)
    with pytest.raises(ForgeUnavailable, match="over 1 MB"):
        client.repository()

    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        git(
            github.repo,
            "remote",
            "set-url",
            "origin",
            f"http://127.0.0.1:{silent.getsockname()[1]}/team/shop",
        )
        with github.client() as slow, pytest.raises(ForgeUnavailable, match="took too long"):
            slow.repository()


def test_no_link_or_redirect_takes_the_token_to_another_origin(github, client):
    elsewhere = github.log_host
    github.add_label("second")
    github.fail(
        200, times=1, body="[]", headers={"Link": f'<{elsewhere.url}/x?page=2&per_page=1>; rel="next"'}
    )
    assert client.labels() == ["second"]

    github.fail(301, times=1, headers={"Location": f"{github.api_url}/repos/owner/shop"})
    assert client.repository().name == "owner/shop"
    github.fail(302, times=1, headers={"Location": f"{elsewhere.url}/x"})
    with pytest.raises(ForgeRefused, match="is not given the token"):
        client.repository()
    assert elsewhere.received == []

    commit = github.tip("main")
    log = "\ufeff2026-01-01T00:00:00.12Z \x1b[31mFAILED\x1b[0m a\r\n2026-01-01T00:00:01.0Z ##[error]Exit 1\n"
    github.job(commit, "tests", "failure", log=log)
    assert client.log(client.checks(commit)[0]) == "FAILED a\nExit 1\n"
    (headers,) = elsewhere.received
    assert github.tokens["bot"] not in headers


def test_of_a_huge_log_the_end_is_kept_and_a_lost_one_is_none(github, client, monkeypatch):
    monkeypatch.setattr(transport, "MAX_LOG_BYTES", 12)
    commit = github.tip("main")
    github.job(commit, "long", "failure", log="noise\n" * 50_000 + "error\n")
    github.job(commit, "lost", "failure")
    assert [client.log(check) for check in client.checks(commit)] == ["noise\nerror\n", None]


def test_only_the_latest_check_of_a_name_in_each_workflow_counts(github, client):
    commit = github.tip("main")
    github.job(commit, "tests", "cancelled")
    failed = github.job(commit, "tests", "failure", workflow=2)
    github.job(commit, "tests", "success")
    github.job(commit, "deploy", "action_required", workflow=3)
    github.job(commit, "lint", None, workflow=4)
    expected = [("deploy", "needs-person"), ("lint", "pending"), ("tests", "failed"), ("tests", "passed")]
    assert sorted((check.name, check.state) for check in client.checks(commit)) == expected

    github.fail(403, on="/check-runs", body='{"message": "Resource not accessible"}')
    checks = client.checks(commit)
    assert sorted((check.name, check.state) for check in checks) == expected
    before = github.server.counted
    assert (client.checks(commit), github.server.counted) == (checks, before)

    assert client.rerun(checks)
    assert github.state.reruns == [github.state.jobs[failed]["run_id"]]


def test_a_pull_request_whose_reply_was_lost_is_not_opened_twice_and_a_queue_is_joined(github):
    head = github.push("fix", {"app.txt": "fixed\n"})
    github.fail(None, on="POST", times=1, after_effect=True)
    with github.client() as client, pytest.raises(ForgeUnavailable):
        client.open_pull_request("fix", "main", title="Fix", body="")

    github.state.has_merge_queue = True
    with github.client() as client:
        number = client.open_pull_request("fix", "main", title="Fix", body="").number
        assert client.merge(number, head=head).state == "open"
    assert (len(github.pull_requests()), github.state.queued) == (1, [(number, head)])


def test_a_failed_query_is_not_taken_for_no_edits(github, client):
    issue = client.issue(github.open_issue(labelled=True))
    for kind, error in (
        ("FORBIDDEN", ForgeRefused),
        ("", ForgeUnavailable),
        ("RATE_LIMITED", ForgeUnavailable),
    ):
        body = f'{{"data": {{"repository": null}}, "errors": [{{"type": "{kind}", "message": "No"}}]}}'
        github.fail(200, on="graphql", times=1, body=body)
        with pytest.raises(error):
            client.labelling(issue, "zqk")
    assert client.issue(issue.number).is_open  # GraphQL has a limit of its own.
