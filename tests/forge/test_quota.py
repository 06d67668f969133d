"""What an idle hour costs of GitHub's 5,000 requests, at the default `every` of a minute."""

import pytest

from supervision.models import Run

pytestmark = pytest.mark.slow

A_TENTH_OF_THE_LIMIT = 500


@pytest.mark.parametrize(
    ("issues", "followed", "minutes"),
    [
        (5, 1, 6),
        pytest.param(200, 20, 60, marks=[pytest.mark.exhaustive, pytest.mark.timeout(1800)]),
    ],
)
def test_an_idle_hour_uses_under_a_tenth_of_the_limit(team, issues, followed, minutes):
    team.set_up(merge="approved", rounds=1)
    forge = team.forge
    for number in range(issues):
        forge.open_issue(f"Issue {number}", labelled=number < followed)
    team.work()
    for run in Run.objects.all():
        forge.job(run.tip, "tests", "success")
        forge.comment(run.pull.number, "A word.", by="stranger")
        forge.review(run.pull.number, "comment", inline=[("app.txt", 1, "A word.")], by="stranger")
    assert Run.objects.filter(state="completed", pull__state="open").count() == followed
    before = forge.server.counted
    team.poll()
    team.poll()
    settled, sent = forge.server.counted, len(forge.server.requests)

    for _ in range(minutes):
        team.poll()

    idle, sent = forge.server.counted - settled, len(forge.server.requests) - sent
    print(f"{settled - before} to read the news, then {idle} of {sent} requests counted in {minutes} minutes")
    assert team.watch.problem == ""
    assert sent >= minutes * followed
    assert idle == 0
    assert settled - before < A_TENTH_OF_THE_LIMIT
