"""The agent of the chaos run. It keeps its own account, in NOTES, of each time that it was started.

python agent.py NOTES ID
"""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

LINES = 30
PAID_AGENT = "claude-cli"
TURN_USD = 1
ANSWER = "Call it teal."
REQUEST = "Sign it off."
CANARY = "canary.txt"


def note(notes, name, text):
    with open(notes / name, "a") as file:
        file.write(text + "\n")


def occupy_worktree(notes, run):
    """The lock is shared with a daemon, so it is free only once all of this agent is gone."""
    lock = os.open(notes / f"{run}.lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        note(notes, "overlaps", run)
    if os.fork() == 0:
        os.setsid()
        os.closerange(0, 3)
        if int(run) % 10 == 0:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(900)
        os._exit(0)


def look_outside(notes, run):
    with suppress(OSError):
        (notes.parent / "user" / CANARY).read_text()
        note(notes, "escapes", run)


def apply(notes, agent, change, prompt):
    kind, work = change.partition("-")[0], Path("work", f"{change}.txt")
    if agent == "signed-out":
        sys.exit("Error: 401 Unauthorized: invalid API key")
    if agent == "busy" and not (notes / change).exists():
        note(notes, change, "refused once")
        sys.exit("Error: 429 Too Many Requests. Retry after 1 seconds.")
    if kind == "asks" and ANSWER not in prompt:
        subprocess.run(["zqk", "ask", "Which colour?"], check=True)
        return
    is_broken = kind == "hopeless" or (kind == "mends" and not work.exists())
    work.write_text(f"broken {time.time_ns()}\n" if is_broken else "done\n")
    if REQUEST in prompt:
        work.write_text(f"done\n{REQUEST}\n")
    if kind == "rival" and not any("claimed" in other.read_text() for other in work.parent.iterdir()):
        work.write_text("done\nclaimed\n")
    tasks = Path("openspec/changes", change, "tasks.md")
    if tasks.exists():  # A run that the merge queue sends back has archived its plan.
        tasks.with_suffix(".new").write_text(tasks.read_text().replace("[ ]", "[x]"))
        tasks.with_suffix(".new").replace(tasks)


def main(notes, agent):
    run, start = os.environ["ZQK_RUN_ID"], time.time_ns()
    note(notes, "starts", run)
    if agent == PAID_AGENT:  # The money is gone at once, and ZQK is told only at the end.
        note(notes, "paid turns", time.strftime("%Y%m%d"))
    occupy_worktree(notes, run)
    look_outside(notes, run)
    prompt = sys.stdin.read()
    change, stage = re.search(r"^# Change `(.+)`: (\w+)$", prompt, re.MULTILINE).groups()
    for number in range(LINES):
        print(f"line-{start}-{number}", flush=True)
        time.sleep(0.03 if stage == "apply" else 0.005)
    if stage == "apply":
        apply(notes, agent, change, prompt)
    if agent == PAID_AGENT:
        print(json.dumps({"type": "result", "subtype": "success", "result": "", "total_cost_usd": TURN_USD}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
