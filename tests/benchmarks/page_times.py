"""Whether the board and a run's pages slow down as the database grows.

    python -m tests.benchmarks.page_times

It serves each page with 100 runs and a log of 5,000 lines, then with 10,000 runs and 500,000 lines. The
history gains 50 runs a day, one in five of them failed, and 12 runs are live. Times are medians of CPU time.
"""

import os
import statistics
import tempfile
import time
from datetime import timedelta

from zqk_site.bootstrap import start_django

PAGES = ["/", "/?project=1", "/?column=done&page=2", "/?q=change", "/?q=nowhere"]
PAGES += [f"/runs/1/{tab}" for tab in ("", "events/?before=400", "prompt/", "gates/", "files/", "usage/")]
ENDINGS = ["completed"] * 7 + ["failed"] * 2 + ["cancelled"]
LINES_TO_A_ROW = 5
REPEATS = 41


def grow(run, runs, lines):
    from django.db import transaction
    from django.utils import timezone

    from supervision.models import Run
    from tests.support import rows

    with transaction.atomic():
        for number in range(Run.objects.count(), runs):
            state = "running" if number < 12 else ENDINGS[number % len(ENDINGS)]
            then = timezone.now() - timedelta(days=number / 50)
            made = rows.make_run(project=run.project, state=state, state_since=then, agent="claude-cli")
            attempt = rows.make_attempt(made, started_at=then, cost_usd=0.4)
            if state == "failed":
                rows.make_decision(attempt)
        row = "\n".join(["tests/test_cart.py::test_total PASSED"] * LINES_TO_A_ROW)
        rows.add_output(run, *[row] * (lines // LINES_TO_A_ROW - run.last_seq), attempt=run.attempts.first())


def measure(client, path):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    count, times = len(queries), []
    for _ in range(REPEATS):
        began = time.process_time()
        client.get(path)
        times.append(time.process_time() - began)
    return count, 1000 * statistics.median(times)


def main():
    start_django()
    from django.test import Client

    from tests.support import rows

    client, run = Client(headers={"Host": "localhost"}), rows.make_run(state="running")
    client.force_login(rows.make_user())
    rows.make_gate_result(rows.make_attempt(run, prompt="Fix the cart."))
    results = []
    for runs, lines in ((100, 5_000), (10_000, 500_000)):
        grow(run, runs, lines)
        results.append([measure(client, path) for path in PAGES])
    print(f"{'page':28}{'queries':>10}{'small, ms':>11}{'large, ms':>11}{'ratio':>7}")
    for path, (few, small), (many, large) in zip(PAGES, *results, strict=True):
        print(f"{path:28}{f'{few}, {many}':>10}{small:11.1f}{large:11.1f}{large / small:7.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("ZQK_")]:
            del os.environ[name]
        os.environ["ZQK_HOME"] = home
        main()
