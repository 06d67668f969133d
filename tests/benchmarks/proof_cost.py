"""What proof adds to each of a repository's commits, beside one full run of its gates.

python -m tests.benchmarks.proof_cost PATH [COMMIT ...]

With no commits it takes the last ten. The gates are each commit's parent's, or else those of the checkout at
PATH, which is only read.
"""

import statistics
import sys
from pathlib import Path

from supervision.proof.branch import prove_branch
from supervision.workspace.git.repository import open_repository

LEAST_ALLOWANCE = 5


def main(path, commits):
    repository = open_repository(path)
    commits = commits or repository.git("rev-list", "--no-merges", "--min-parents=1", "-10", "HEAD").split()
    gate_times, proof_times = [], []
    for commit in commits:
        result = prove_branch(repository, f"{commit}^", tip_ref=commit)
        gate_times.append(sum(gate.tip.seconds for gate in result.gates))
        proof_times.append(result.proof_seconds)
        level = result.proof.level or "gates fail"
        print(
            f"{commit[:10]}  gates {gate_times[-1]:5.1f} s  proof {proof_times[-1]:5.1f} s  {level}",
            flush=True,
        )
    gates, proof = statistics.median(gate_times), statistics.median(proof_times)
    allowance = max(gates / 2, LEAST_ALLOWANCE)
    print(
        f"Median: one full gate run {gates:.1f} s, proof {proof:.1f} s. The aim is at most {allowance:.1f} s."
    )
    return proof > allowance


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
