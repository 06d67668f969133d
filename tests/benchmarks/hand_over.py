"""From an agent's exit to the start of its fallback, beside a Prefect flow's zero-delay retry.

    python -m tests.benchmarks.hand_over [--runs 30]

Each run has a repository of 2,000 files. Its first agent notes the time and fails with a 401; the fallback
notes the time as it starts. Between the two lie diagnosis, a snapshot, the decision and the next prompt.
"""

import argparse
import statistics
import tempfile
from contextlib import closing
from pathlib import Path

from tests.benchmarks import prefect_reference
from tests.support.repos import make_repo
from tests.support.zqk import Zqk, acting, add_change, wait_for

FILES = 2_000
NOW = "echo $EPOCHREALTIME"  # bash 5 reads its clock without starting a program


def measure(folder, runs, work):
    files = {f"src/part_{number // 50}/module_{number}.py": f"VALUE = {number}\n" for number in range(FILES)}
    repo = make_repo(folder / "repo", files | {"zqk.toml": "max_concurrent_runs = 1\n"})
    failed, started = folder / "failed", folder / "started"
    scripts = {  # the first one sleeps while the run before it is cleared up
        "first": f"sleep 1; {work}; echo 'Error: 401 Unauthorized' >&2; {NOW} >> {failed}; exit 1",
        "second": f"{NOW} >> {started}; exit 3",
    }
    names = [
        add_change(repo, f"change-{number}", agent="first", **acting("second")) for number in range(runs + 1)
    ]
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        for name, script in scripts.items():
            zqk.add_agent(name, command=["bash", "-c", script], provider="local", protocol="text")
        zqk("run", *names, "--detach", "--repo", repo)
        with zqk.serving():
            wait_for(lambda: started.exists() and len(started.read_text().split()) > runs, 600)
    pairs = zip(failed.read_text().split(), started.read_text().split(), strict=True)
    return 1000 * statistics.median([float(then) - float(before) for before, then in pairs][1:])


def main(folder, runs):
    medians = {
        "with no file changed": measure(folder / "unchanged", runs, "true"),
        "after an edit": measure(folder / "edited", runs, "echo 'VALUE = 0' >> src/part_1/module_50.py"),
    }
    flow, task = prefect_reference.retry_gaps(folder / "prefect", runs)
    for case, median in medians.items():
        print(f"hand-over {case}: median {median:.1f} ms, {median / flow:.2f} of Prefect's flow retry")
    print(f"Prefect flow retry: median {flow:.1f} ms (its in-process task retry: {task:.1f} ms)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=30)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().runs)
