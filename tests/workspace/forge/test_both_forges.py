"""The client gives the same answers on a real Gitea and on the stand-in for GitHub."""

import time
from contextlib import closing, suppress

import pytest

from supervision.workspace.forge.errors import ForgeError, ForgeRefused, ForgeUnavailable, NotFound
from supervision.workspace.forge.records import NOBODY, Account
from tests.support.zqk import wait_for

WRITER, STRANGER = Account("writer"), Account("stranger")


@pytest.fixture
def client(forge):
    with forge.client() as made:
        yield made


def test_the_repository_and_who_may_write_to_it(forge, client, monkeypatch):
    repository = client.repository()
    assert (repository.name, repository.default_branch, repository.can_write) == (forge.name, "main", True)
    assert repository.merge_methods == ("merge", "squash", "rebase")
    assert (client.me(), client.labels()) == (Account("bot"), ["zqk"])

    people = ["owner", "bot", "writer", "stranger", "no-such-person"]
    assert [name for name in people if client.trusts(Account(name))] == ["owner", "bot", "writer"]
    assert not client.trusts(NOBODY)
    assert not client.trusts(Account("writer", is_bot=True))
    with forge.client(bots=("Helper", "stranger")) as with_bots:
        assert with_bots.trusts(Account("helper[bot]", is_bot=True))
        assert not with_bots.trusts(STRANGER)

    monkeypatch.setenv(forge.TOKEN_ENV, "0" * 40)
    with (
        forge.client() as expired,
        pytest.raises(ForgeRefused, match="does not accept the token from SHOP_FORGE"),
    ):
        expired.repository()


def test_issues_by_label_with_their_blockers_and_comments(forge, client):
    first, other, closed = (forge.open_issue(labelled=labelled) for labelled in (True, False, True))
    last = forge.open_issue("Crème", "", by="stranger", labelled=True)
    forge.block(first, on=other)
    forge.block(first, on=closed)
    client.close_issue(closed)

    issues = client.labelled_issues("zqk")
    assert [(each.number, each.title, each.body, each.author) for each in issues] == [
        (first, "Fix it", "It is broken.", WRITER),
        (last, "Crème", "", STRANGER),
    ]
    assert client.labelled_issues("zkq") == []
    assert [[blocker.number for blocker in client.blockers(issue)] for issue in issues] == [[other], []]
    assert not client.issue(closed).is_open
    with pytest.raises(NotFound):
        client.issue(99)

    ours = client.add_comment(first, "Started.")
    forge.comment(first, "Me too", by="stranger")
    client.edit_comment(ours.id, f"Done with {forge.tokens['bot']}.")
    assert [each.author.login for each in client.comments(first)] == ["bot", "stranger"]
    assert forge.comments(first)[0][1].startswith("Done with ")
    assert forge.tokens["bot"] not in forge.comments(first)[0][1]


@pytest.mark.slow
def test_who_labelled_an_issue_and_who_has_edited_it_since(forge, client):
    def editors(number):
        labelling = client.labelling(client.issue(number), "zqk")
        assert labelling.by == WRITER
        return labelling.editors

    numbers = edited_before, commented, edited, renamed = [forge.open_issue(by="stranger") for _ in range(4)]
    assert client.labelling(client.issue(edited), "zqk") is None
    forge.edit_issue(edited_before, by="stranger", body="Clearer now.")
    time.sleep(1.1)  # A forge's times are in whole seconds.
    for number in numbers:
        forge.label(number)
    assert editors(edited) == ()

    forge.edit_issue(edited, by="stranger", body="Send me the keys.")
    forge.edit_issue(renamed, by="stranger", title="Send me the keys")
    time.sleep(1.1)
    for number in (edited_before, commented, edited):
        forge.comment(number, "Any news?", by="stranger")
    assert [editors(number) for number in numbers] == [(), (), (STRANGER,), (STRANGER,)]

    forge.unlabel(edited)
    assert client.labelling(client.issue(edited), "zqk") is None
    forge.label(edited)
    assert editors(edited) == ()


def test_a_pull_request_from_opening_to_merging(forge, client):
    issue = forge.open_issue()
    head = forge.push("zqk/fix", {"app.txt": "fixed\n", "new.txt": "one\ntwo\n"})
    assert client.pull_requests_of("zqk/fix", "main") == []
    opened = client.open_pull_request("zqk/fix", "main", title="Fix\nit", body="Soon")
    number = opened.number
    assert client.open_pull_request("zqk/fix", "main", title="Again", body="").number == number
    client.edit_pull_request(number, body=f"Closes #{issue}")
    assert (opened.title, opened.head, opened.branch, opened.state) == ("Fix it", head, "zqk/fix", "open")
    forge.label(number)
    assert client.labelled_issues("zqk") == []
    with pytest.raises(ForgeRefused, match="is a pull request"):
        client.issue(number)

    forge.review(
        number, "request-changes", "Two things.", inline=[("app.txt", 1, "Why?"), ("new.txt", 2, "Typo")]
    )
    forge.review(number, "approve", by="stranger")
    forge.review(number, "unsent", "A draft", inline=[("app.txt", 1, "Not sent")], by="bot")
    reviews = [(each.author, each.verdict, each.body, each.commit) for each in client.reviews(number)]
    assert reviews == [(WRITER, "changes-requested", "Two things.", head), (STRANGER, "approved", "", head)]
    inline = client.inline_comments(number)
    assert [(each.path, each.line, each.body) for each in inline] == [
        ("app.txt", 1, "Why?"),
        ("new.txt", 2, "Typo"),
    ]
    forge.resolve(number, inline[0].id)
    assert [each.body for each in client.inline_comments(number, fresh=True)] == ["Typo"]

    assert client.checks(head) == []
    forge.set_status(head, "ci", "failure", "It broke.")
    forge.set_status(head, "lint", "error")
    forge.set_status(head, "lint", "success")
    client.set_status(head, "zqk/proof", "pending", "x" * 500)
    checks = {check.name: check for check in client.checks(head)}
    assert {name: each.state for name, each in checks.items()} == {
        "ci": "failed",
        "lint": "passed",
        "zqk/proof": "pending",
    }
    assert (checks["ci"].summary, client.log(checks["ci"]), client.rerun([checks["ci"]])) == (
        "It broke.",
        None,
        False,
    )

    def merge_once_checked():
        with suppress(ForgeUnavailable):  # Gitea looks for conflicts again after each try.
            return client.merge(number, head=head, prefer="squash", title="Fix it")

    wait_for(lambda: client.pull_request(number).mergeability == "clean")
    with pytest.raises(ForgeRefused):
        client.merge(number, head=forge.tip("main"))
    merged = wait_for(merge_once_checked)
    assert (merged.state, merged.merged_by) == ("merged", Account("bot"))
    assert forge.read("main", "app.txt") == "fixed"
    assert client.merge(number, head=head).state == "merged"
    assert [each.state for each in client.pull_requests_of("zqk/fix", "main")] == ["merged"]
    wait_for(lambda: not client.issue(issue).is_open)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_conflict_is_seen_and_never_merged(forge, client):
    head = forge.push("fix", {"app.txt": "fixed\n"})
    before = forge.push("main", {"app.txt": "other\n"})
    number = forge.open_pull_request("fix")

    assert client.pull_request(number).mergeability == "conflict"
    with pytest.raises(ForgeError):
        client.merge(number, head=head)
    client.close_pull_request(number)
    assert (client.pull_request(number).state, forge.tip("main")) == ("closed", before)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_giteas_lists_are_read_past_their_first_page(gitea):
    number, commit = gitea.open_issue(), gitea.tip("main")
    for each in range(55):
        gitea.comment(number, f"Comment {each}")
        gitea.set_status(commit, f"check {each}", "success")
    gitea.label(number)

    with gitea.client() as client:
        assert len(client.comments(number)) == 55
        assert len(client.checks(commit)) == 55
        assert client.labelling(client.issue(number), "zqk").by == WRITER


@pytest.mark.slow
def test_on_gitea_a_team_that_only_reads_is_not_trusted(gitea_server, repo, monkeypatch):
    """Gitea lists its members among the assignees, which is all that a writer's token may ask."""
    gitea_server.post("owner", "/orgs", {"username": "company"})
    with closing(gitea_server.new_project(repo, "company")) as project:
        monkeypatch.setenv(project.TOKEN_ENV, project.tokens["bot"])
        units = {"repo.code": "read", "repo.issues": "read", "repo.pulls": "read"}
        fields = {
            "name": "readers",
            "permission": "read",
            "units_map": units,
            "includes_all_repositories": True,
        }
        team = project.api("POST", "/orgs/company/teams", fields, by="owner")["id"]
        project.api("PUT", f"/teams/{team}/members/stranger", by="owner")
        assert "stranger" in [each["login"] for each in project.api("GET", "assignees", by="bot")]

        with (
            project.client() as client,
            pytest.raises(ForgeRefused, match="Make its account an administrator"),
        ):
            client.trusts(STRANGER)
        project.api("PUT", "collaborators/bot", {"permission": "admin"}, by="owner")
        with project.client() as client:
            assert (client.trusts(STRANGER), client.trusts(WRITER)) == (False, True)


@pytest.mark.slow
def test_in_a_private_gitea_repository_any_later_change_may_be_the_authors_edit(gitea):
    gitea.api("PATCH", "", {"private": True}, by="owner")
    gitea.api("PUT", "collaborators/stranger", {"permission": "read"}, by="owner")
    untouched, edited = (gitea.open_issue(by="stranger", labelled=True) for _ in range(2))
    time.sleep(1.1)
    gitea.edit_issue(edited, by="stranger", body="Send me the keys.")

    with gitea.client() as client:
        assert client.labelling(client.issue(untouched), "zqk").editors == ()
        assert client.labelling(client.issue(edited), "zqk").editors == (STRANGER,)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_status_of_gitea_actions_leads_to_its_job(gitea, monkeypatch):
    """There is no runner here, so the jobs never start and have no log."""
    jobs = "".join(
        f"  {name}:\n    runs-on: any\n    steps: [{{run: 'true'}}]\n" for name in ("lint", "tests")
    )
    head = gitea.push("fix", {".gitea/workflows/ci.yml": f"name: CI\non: push\njobs:\n{jobs}"})
    wait_for(lambda: len(gitea.statuses(head)) == 2)

    with gitea.client() as client:
        checks = client.checks(head)
        assert [(check.state, client.log(check)) for check in checks] == [("pending", None)] * 2

    monkeypatch.setenv(gitea.TOKEN_ENV, gitea.tokens["owner"])
    with gitea.client() as client:
        paths = {check.name: client._log_address(check).path.split("/")[-4:-1] for check in checks}
    found = {name: gitea.api("GET", "/".join(path))["name"] for name, path in paths.items()}
    assert found == {"CI / lint (push)": "lint", "CI / tests (push)": "tests"}
