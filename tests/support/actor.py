"""A scripted agent program. Each time it is started for a stage, it plays that stage's next step.

    python actor.py FOLDER

FOLDER/script.json maps a stage to a list of shell scripts, of which the last repeats. Each prompt is
saved in FOLDER. A script can call `tick` to tick every task.
"""

import json
import os
import re
import sys
from pathlib import Path

TICK = """tick() { for f in "$CHANGE"/tasks.md; do
  sed '/Human-only/!s/\\[ \\]/[x]/' "$f" > "$f.new" && mv "$f.new" "$f"; done; }
"""

if __name__ == "__main__":
    folder, prompt = Path(sys.argv[1]), sys.stdin.read()
    change, stage = re.search(r"^# Change `(.+)`: (\w+)$", prompt, re.MULTILINE).groups()
    turn = len(list(folder.glob(f"{change}.{stage}.*.prompt")))
    (folder / f"{change}.{stage}.{turn + 1}.prompt").write_text(prompt)
    steps = json.loads((folder / "script.json").read_text()).get(stage, ["echo Nothing to add."])
    env = os.environ | {"CHANGE": f"openspec/changes/{change}", "NOTES": str(folder)}
    os.execve("/bin/sh", ["sh", "-c", TICK + steps[min(turn, len(steps) - 1)]], env)
