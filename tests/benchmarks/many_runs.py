"""Whether ten times the runs, or ten times the history behind them, cost more than they should.

    python -m tests.benchmarks.many_runs

Each run applies, verifies and archives a one-line change under a gate. The time runs from the first
attempt's start to the last run's end. The last batch runs behind the history that the others left.
"""

import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.shop import FIX, make_shop
from tests.support.zqk import Zqk, add_change

SPAN = """
runs = Run.objects.filter(change__name__startswith={prefix!r})
began = Attempt.objects.filter(run__in=runs).earliest("started_at").started_at
print((runs.latest("state_since").state_since - began).total_seconds())
"""


def batch(zqk, repo, prefix, count):
    names = [add_change(repo, f"{prefix}-{number}") for number in range(count)]
    ran = zqk.start("run", *names, "--repo", repo).finish(1200)
    assert ran.code == 0, ran.out
    return float(zqk.python(SPAN.format(prefix=prefix)))


def main(folder):
    repo = make_shop(folder / "repo")
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        zqk.actor(apply=FIX)
        batch(zqk, repo, "history", 10)
        few, many, later = (batch(zqk, repo, *each) for each in (("few", 10), ("many", 100), ("later", 10)))
    print(f"10 runs: {few:.1f} s; 100 runs: {many:.1f} s, {many / few:.1f} times as long")
    print(f"10 runs behind 120 earlier ones: {later:.1f} s, {later / few:.2f} times as long as behind 10")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
