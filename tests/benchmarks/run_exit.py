"""How much of a short `zqk run` is spent after its run has ended.

    python -m tests.benchmarks.run_exit [--runs 11]

Each run takes a one-line fix through apply, verify and archive, under one gate and with no server.
The time after the end runs from the moment that the run was completed to the command's exit.
"""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.shop import FIX, make_shop
from tests.support.zqk import Zqk, add_change

AIM = 0.2


def measure(zqk, repo, name):
    """Returns the command's seconds, and how many of them came after the run's end."""
    add_change(repo, name)
    began = time.time()
    code = zqk.start("run", name, "--repo", repo, "--json").process.wait()
    exited = time.time()
    assert code == 0
    ended = float(zqk.python("print(Run.objects.latest('pk').state_since.timestamp())"))
    return exited - began, exited - ended


def main(folder, runs):
    repo = make_shop(folder / "shop")
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        zqk.actor(apply=FIX)
        zqk("status")  # This makes the database, which is no part of a run.
        times = [measure(zqk, repo, f"fix-{number}") for number in range(runs)]
    share = statistics.median(after / whole for whole, after in times)
    print(f"zqk run: median {statistics.median(whole for whole, _ in times):.2f} s")
    print(f"after the run's end: median {statistics.median(after for _, after in times):.2f} s")
    print(f"share: median {share:.0%}, against an aim of under {AIM:.0%}")
    return share < AIM


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=11)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch), parser.parse_args().runs) else 1)
