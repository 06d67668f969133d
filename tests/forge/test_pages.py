import pytest

from tests.support.rows import make_user

pytestmark = pytest.mark.slow


def test_pages_and_reports_link_to_the_forge_and_show_its_waits_without_asking_it(team, client):
    client.force_login(make_user("operator"))
    team.set_up()
    number = team.open("<script>Fix</script> it")
    refused = team.forge.open_issue(by="stranger")
    team.forge.label(refused, by="stranger")
    team.forge.comment(number, "A word.", by="stranger")
    team.poll()
    team.forge.fail(503)
    team.poll()
    asked = len(team.forge.server.requests)
    run = team.run

    pages = {
        path: client.get(path).text for path in ("/runs/1/", "/runs/1/files/", "/report/", "/projects/1/")
    }

    for path in ("/runs/1/", "/report/"):
        assert f'href="{run.issue_url}"' in pages[path]
        assert f'href="{run.pull_request}"' in pages[path]
    assert all("Waiting for the forge" in pages[path] for path in ("/runs/1/", "/report/", "/projects/1/"))
    assert all(
        words in team.loop("report").out for words in ("Waiting for the forge", "No writer has approved")
    )
    assert "1 comment by stranger" in pages["/runs/1/"]
    assert f"Issue {refused} was not taken" in pages["/projects/1/"]
    assert not any("<script>Fix" in page or "Merge into" in page for page in pages.values())
    for text in (team.loop("report").out, team.loop("status", "1").out):
        assert run.issue_url in text
        assert run.pull_request in text
    for shape in (team.loop("report", "--json").json["runs"][0], team.loop("status", "1", "--json").json):
        assert (shape["issue"], shape["pull_request"]) == (run.issue_url, run.pull_request)
        assert "merge" not in shape["actions"]
    assert "Waiting for the forge" in shape["forge_problem"]
    assert len(team.forge.server.requests) == asked
