"""Insights is held against a count made run by run, from what was played and from each run's own JSON."""

import re
from collections import Counter
from pathlib import Path

import pytest

from supervision.models import AnalysisUsage, Project
from tests.support import cart
from tests.support.money import costing
from tests.support.pages import signed_in
from tests.support.repos import commit
from tests.support.shop import FIX, failing_with
from tests.support.zqk import acting, add_change

WRONG = "echo wrong > app.txt; tick"
SIGNED_OUT = failing_with("Error: 401 Unauthorized: invalid API key")
REPEATED = "Completed after a retry"
MOVED = "Completed by a fallback"
HELPED = "Completed with a person's help"
FAILED = "Failed anyway"


class History:
    """Each attempt at apply that does any work costs $1, and each reading $0.25."""

    def __init__(self, loop):
        self.loop = loop
        self.client = signed_in("viewer")
        self.facts = {}
        loop.actor("reader", verify=f"{cart.APPROVE}; {costing(0.25)}")

    def cast(self, agent, *steps):
        self.loop.actor(agent, apply=[f"{step}\n{costing(1)}" for step in steps])

    def play(self, repo, change, agent, *steps, author=None, rescue=None, **harness):
        self.cast(agent, *steps)
        add_change(repo, change, stepAgents={"apply": agent, "verify": "reader"}, **harness)
        result = self.loop.run(repo, change).json
        self.facts[result["run"]] = (author, rescue)
        self.figures()  # A run is counted again as it changes.
        return result["run"]

    def figures(self):
        return self.client.get("/insights/").context["figures"]

    def api(self, path):
        return self.client.get(f"/api/v1{path}").json()


def play_a_mixed_history(loop, repo, proven_repo):
    history = History(loop)
    play, twice = history.play, {"maxStageAttempts": 2}
    loop.act("merge_run", play(proven_repo, "first-time", "ann", cart.FIX, author="ann"))
    play(repo, "moved", "ann", SIGNED_OUT, **_falling_back_on(history, "bob"), author="bob", rescue=MOVED)
    retried = play(repo, "retried", "bob", WRONG, WRONG, FIX, author="bob", rescue=HELPED, **twice)
    loop.act("retry_run", retried)
    mended = play(repo, "mended", "bob", WRONG, rescue=HELPED, **twice)
    loop.act("take_over", mended)
    commit(Path(history.api(f"/runs/{mended}")["worktree"]), {"app.txt": "fixed\n"})
    loop.act("run_gates_only", mended)
    play(repo, "hopeless", "bob", WRONG, rescue=FAILED, **twice)
    play(repo, "idle", "cy", "tick")
    loop.act("merge_run", play(repo, "repeated", "ann", WRONG, FIX, author="ann", rescue=REPEATED, **twice))
    AnalysisUsage.objects.create(project=Project.objects.first(), cost_usd=4)
    return history


def _falling_back_on(history, agent):
    history.cast(agent, FIX)
    return acting(agent)


def values(bars):
    return Counter({bar.label: bar.value for bar in bars if bar.value})


@pytest.mark.slow
def test_insights_agrees_with_a_count_made_run_by_run(loop, repo, tmp_path):
    history = play_a_mixed_history(loop, repo, cart.make_cart(tmp_path))

    runs = history.api("/runs")["items"]
    count = Counter()
    green = Counter()
    for run in runs:
        author, _ = history.facts[run["id"]]
        for attempt in history.api(f"/runs/{run['id']}/attempts")["items"]:
            agent = attempt["agent"]
            count[agent, "dollars"] += attempt["cost_usd"] or 0
            if (
                attempt["stage"] == "apply"
                and history.api(f"/runs/{run['id']}/attempts/{attempt['id']}")["prompt"]
            ):
                count[agent, "judged"] += 1
                count[agent, "passed"] += attempt["outcome"] == "completed" and run["need"] != "no-change"
        if author:
            count[author, "with_proof"] += 1
            count[author, "proven"] += run["proof"]["level"] == "proven"
            count[author, "landed"] += run["disposition"] == "merged"
            green[re.search(r"after (\d attempts?)\.", run["reason"])[1]] += 1

    found = history.figures()
    measures = ("dollars", "judged", "passed", "with_proof", "proven", "landed")
    assert (
        Counter({(row.agent, each): getattr(row, each) for row in found.agents for each in measures}) == count
    )
    assert found.runs == {"completed": 5, "failed": 1, "live": 1}
    assert found.dollars == sum(run["cost_usd"] for run in runs) + 4
    assert values(found.attempts_until_green) == green == {"1 attempt": 1, "2 attempts": 2, "3 attempts": 1}
    assert values(found.rescues) == Counter(rescue for _, rescue in history.facts.values() if rescue)
    assert values(found.causes) == {"gate-failed": 7, "not-signed-in": 1, "changed nothing": 1}
    assert (found.rescued, [work.writers for _, work in found.latest_rescued]) == (
        2,
        [["ann"], ["ann", "bob"]],
    )
    rows = {row.agent: row for row in found.agents}
    assert (rows["cy"].success, rows["reader"].judged) == ("0%", 0)
    assert (rows["ann"].proven > 0, rows["ann"].dollars_per_landed, rows["bob"].dollars_per_landed) == (
        True,
        1.5,
        None,
    )

    assert_a_merged_runs_links_work(history, runs[0])


def assert_a_merged_runs_links_work(history, run):
    change = f"/projects/{run['project_id']}/changes/{run['change']}"
    decision = history.api(f"/decisions?run_id={run['id']}")["items"][0]
    pages = [
        history.client.get(path).text for path in (f"/runs/{run['id']}/", f"/decisions/{decision['id']}/")
    ]
    links = set(re.findall(r'href="(/projects/[^"]*)"', "".join(pages)))
    assert f"{change}/" in links
    for link in [*links, f"/api/v1{change}"]:
        assert history.client.get(link, follow=True).status_code == 200, link
    assert "This change is merged" in history.client.get(f"{change}/").text
