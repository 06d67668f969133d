"""Whether any page slows down as history grows.

    python -m tests.benchmarks.page_scaling [PART_OF_A_PATH ...]

Two processes each seed a SQLite home: one with 10,000 runs over 60 days and a run of 500,000 lines, the other
with a hundredth of that. Every route that answers GET, the API's and Django admin's too, is then served by
each in turn, so that noise falls on both alike. A time is the median CPU time, after one request to warm up.
Nobody has reviewed the backlog, so the larger home's board and report also show many more runs. Those pages
are timed again once all but the newest open runs are closed, in both homes.
Exit 1 where a page takes over 1.5 times as long, makes more queries, or can't be served.
"""

import multiprocessing
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from tests.support.repos import make_repo
from tests.support.shop import GATE
from tests.support.zqk import add_change, path_without_agents
from zqk_site.bootstrap import start_django

SIZES = ((100, 5_000), (10_000, 500_000))  # runs, and lines of one run
DAYS, LIVE_RUNS, LINES_TO_A_ROW, REPEATS, MOST_RATIO = 60, 12, 5, 9, 1.5
QUEUED_MERGES, LEFT_OPEN = 4, 6
CATCH_UP = "catch up"
GOAL = """
[[goals]]
name = "coverage"
command = "echo 81"
target = 90
direction = "at-least"
start = 2026-01-01
deadline = 2036-01-01
"""
WITH_QUERIES = [
    "/?project=1",
    "/?column=done",
    "/?q=coupons",
    "/?q=cart+owner",
    "/?q=zebra",
    "/?q=zz",
    "/?q=%2342",
    "/?agent=codex-cli",
    "/?state=failed",
    "/insights/?days=90",
    "/insights/?project=1",
    "/audit/?before=100",
    "/audit/?kind=run-started",
    "/audit/?project=1&actor=supervisor",
    "/audit/?change=nowhere",
    "/audit/?q=started",
    "/audit/?q=zebra",
    "/api/v1/audit?q=zebra",
    "/api/v1/runs?needs_person=true",
    "/api/v1/runs?state=failed",
]
LISTS_OPEN_RUNS = re.compile(r"^/(\?.*|report/|api/v1/report|api/v1/runs\?.*)?$")
READS_EVERYTHING_ON_REQUEST = re.compile(r"/audit/(export|verif)|^/runs/\d+/log\.txt")
NOT_A_PAGE = re.compile(r"^/admin/(?!$|\w+/\w+/($|\d+/change/))|^/sign-in/.|^/api/v1/$")
_PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>")


def seed(folder, runs, lines):
    """Returns the values for the routes' placeholders."""
    from dashboards.insights.tallies import update_tallies
    from supervision.engine.causes import Cause
    from supervision.models import RunDiff
    from tests.support import history, rows

    repo = make_repo(folder / "shop", {"zqk.toml": GATE + GOAL})
    change = add_change(repo, agent="claude-cli")
    projects = [rows.make_project(path=str(repo)), rows.make_project("billing"), rows.make_project("site")]
    history.add_history(projects, runs - LIVE_RUNS, DAYS)
    seed_merges()
    for _ in range(LIVE_RUNS - 1):
        rows.make_run(project=projects[0], state="running", agent="claude-cli")
    run = rows.make_run(change, project=projects[0], state="running", agent="claude-cli")
    attempt = rows.make_attempt(run, prompt="Fix the cart.", outcome="failed")
    row = "\n".join(["tests/test_cart.py::test_total PASSED"] * LINES_TO_A_ROW)
    rows.add_output(run, *[row] * (lines // LINES_TO_A_ROW), attempt=attempt)
    RunDiff.objects.create(run=run, patch="")
    while not update_tallies():  # a cost that is paid once for each run, not for each look
        pass
    return {
        "project_id": projects[0].pk,
        "run_id": run.pk,
        "attempt_id": attempt.pk,
        "gate_id": rows.make_gate_result(attempt).pk,
        "decision_id": rows.make_decision(attempt, **history.decided(Cause.QUOTA, "claude-cli")).pk,
        "change": change,
        "name": change,
        "agent": "claude-cli",
    } | seed_goal(run, readings=runs)


def seed_merges():
    """Each merged run has been through a queue, and a few more are in one."""
    from supervision.models import MergeEntry, MergeQueue, Run
    from tests.support import rows

    merged = Run.objects.filter(disposition="merged")
    projects = set(merged.values_list("project_id", flat=True))
    queues = {pk: MergeQueue.objects.create(project_id=pk, target="main") for pk in projects}
    MergeEntry.objects.bulk_create(
        MergeEntry(queue=queues[project_id], run_id=pk, state="landed", queued_by="owner")
        for pk, project_id in merged.values_list("pk", "project_id")
    )
    merged.update(merge_state="landed")
    for run in Run.objects.filter(state="completed", disposition="").order_by("-pk")[:QUEUED_MERGES]:
        rows.make_entry(run)


def catch_up():
    """Leaves either home with as many runs that are open, and none that has just ended."""
    from django.db.models import F

    from supervision.models import Run

    for state in ("completed", "failed"):
        ended = Run.objects.filter(state=state)
        still_open = ended.filter(disposition="", merge_state="")
        newest = list(still_open.order_by("-pk").values_list("pk", flat=True)[:LEFT_OPEN])
        still_open.exclude(pk__in=newest).update(disposition="discarded")
        ended.update(state_since=F("state_since") - timedelta(days=1))


def seed_goal(run, readings):
    from django.utils import timezone

    from supervision.goals.actions import goals_of
    from supervision.models import Lesson, Measurement

    [goal] = goals_of(run.project)
    Measurement.objects.bulk_create(
        Measurement(
            goal=goal,
            at=timezone.now() - timedelta(days=DAYS * age / readings),
            value=81 - age // 10 % 20,
            is_change=age % 10 == 9,
        )
        for age in reversed(range(readings))
    )
    lesson = Lesson.objects.create(project=run.project, goal=goal, text="Test the cart.", author="owner")
    hypothesis = run.change.hypotheses.create(invalidated_approach="Round twice.", failure_reason="Off by 1.")
    return {"goal_id": goal.pk, "lesson_id": lesson.pk, "hypothesis_id": hypothesis.pk}


def routes(patterns, prefix="/"):
    for each in patterns:
        route = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, route)
        elif not re.search(r"[\^(]", route):
            yield route


def serve(pipe, folder, runs, lines):
    """Sends its routes, then for each route that it is sent: the status, the queries and the seconds."""
    path = path_without_agents(folder / "links")
    os.environ.clear()
    os.environ.update(PATH=path, HOME=str(folder), ZQK_HOME=str(folder / "home"), ZQK_LOG_LEVEL="CRITICAL")
    start_django()
    from django.db import connection
    from django.test.utils import CaptureQueriesContext
    from django.urls import get_resolver

    every_route = list(dict.fromkeys(routes(get_resolver().url_patterns)))
    values, client = seed(folder, runs, lines), signed_in_client()
    pipe.send(every_route)
    for route in iter(pipe.recv, None):
        if route == CATCH_UP:
            pipe.send(catch_up())
            continue
        path = _PLACEHOLDER.sub(lambda found: str(values.get(found[1], 1)), route)
        connection.queries_log.clear()  # it is bounded, and a full one counts nothing
        with CaptureQueriesContext(connection) as queries:
            began = time.process_time()
            status = client.get(path).status_code
            pipe.send((status, len(queries), time.process_time() - began))


def signed_in_client():
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"Host": "localhost"}, raise_request_exception=False)
    client.force_login(User.objects.create_superuser("owner"))
    return client


def ask(pipe, route):
    pipe.send(route)
    return pipe.recv()


def compare(pipes, route):
    """Prints the route's row, and says whether it holds."""
    statuses = {ask(pipe, route)[0] for pipe in pipes}
    if statuses <= {302, 405}:
        return True
    if statuses != {200}:
        print(f"{route:64} answered {sorted(statuses)}  MISS")
        return False
    small, large = zip(*([ask(pipe, route) for pipe in pipes] for _ in range(REPEATS)), strict=True)
    few, many = (max(queries for _, queries, _ in answers) for answers in (small, large))
    quick, slow = (1000 * statistics.median(seconds for *_, seconds in answers) for answers in (small, large))
    holds = many <= few and slow <= MOST_RATIO * quick
    mark = "" if holds else "  MISS"
    print(f"{route:64}{f'{few}, {many}':>8}{quick:10.1f}{slow:10.1f}{slow / quick:7.2f}{mark}")
    return holds


def main(wanted):
    with ExitStack() as stack:
        pipes, context = [], multiprocessing.get_context("spawn")
        for size in SIZES:
            folder, (ours, theirs) = Path(stack.enter_context(tempfile.TemporaryDirectory())), context.Pipe()
            process = context.Process(target=serve, args=(theirs, folder, *size), daemon=True)
            process.start()
            theirs.close()
            stack.callback(process.join)
            stack.callback(process.terminate)
            pipes.append(ours)
        found, _ = [pipe.recv() for pipe in pipes]
        print(f"{'page':64}{'queries':>8}{'small, ms':>10}{'large, ms':>10}{'ratio':>7}")
        results = {}
        for route in sorted(found + WITH_QUERIES):
            example = _PLACEHOLDER.sub("1", route)
            if NOT_A_PAGE.search(example) or (wanted and not any(part in route for part in wanted)):
                continue
            if READS_EVERYTHING_ON_REQUEST.search(example):
                print(f"{route:64} not timed: its job is to read everything")
            else:
                results[route] = compare(pipes, route)
        print("With as many open runs in each home:")
        for pipe in pipes:
            ask(pipe, CATCH_UP)
        again = [compare(pipes, route) for route in results if LISTS_OPEN_RUNS.match(route)]
    return int(not all([*results.values(), *again]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
