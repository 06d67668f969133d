"""From an agent's exit to the start of its fallback, beside a Prefect flow's zero-delay retry.

    python -m tests.benchmarks.hand_over [--runs 15]

Each run has a repository of 2,000 files. Its first agent notes the time and fails with a 401; the fallback
notes the time as it starts. Between the two lie the end of one sandbox, diagnosis, a snapshot, the decision,
the next prompt and the start of another sandbox.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from tests.benchmarks import prefect_reference
from tests.benchmarks.project import make_project, sandboxed_home
from tests.support.zqk import acting, add_change, wait_for

FILES = 2_000
NOW = "echo $EPOCHREALTIME"  # bash 5 reads its clock without starting a program


def measure(folder, runs, work):
    repo = make_project(folder / "repo", FILES, "max_concurrent_runs = 1\n")
    notes = folder / "notes"
    notes.mkdir()
    failed, started = notes / "failed", notes / "started"
    scripts = {  # the first one sleeps while the run before it is cleared up
        "first": f"sleep 0.5; {work}; echo 'Error: 401 Unauthorized' >&2; {NOW} >> {failed}; exit 1",
        "second": f"{NOW} >> {started}; exit 3",
    }
    names = [
        add_change(repo, f"change-{number}", agent="first", **acting("second")) for number in range(runs + 1)
    ]
    with sandboxed_home(folder) as zqk:
        for name, script in scripts.items():
            zqk.add_agent(
                name, command=["bash", "-c", script], provider="local", protocol="text", write=[str(notes)]
            )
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
    parser.add_argument("--runs", type=int, default=15)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().runs)
