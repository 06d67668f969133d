"""How long the offline commands take on a short log, beside a Python that does nothing.

python -m tests.benchmarks.start_up
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOG = b"src/cart.py:41: error: Incompatible return value  [return-value]\nError: 429 Too Many Requests\n"
ZQK = str(Path(sys.executable).with_name("zqk"))
COMMANDS = {
    "zqk diagnose": [ZQK, "diagnose", "-"],
    "zqk anchor": [ZQK, "anchor", "-"],
    "reference, python -c pass": [sys.executable, "-c", "pass"],
}


def seconds(command, home):
    began = time.perf_counter()
    subprocess.run(command, input=LOG, env=os.environ | {"ZQK_HOME": home}, capture_output=True, check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, command in COMMANDS.items():
            print(f"{name}: median {statistics.median(seconds(command, scratch) for _ in range(11)):.3f} s")
