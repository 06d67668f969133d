"""Answers as gh does, from the JSON file that STAND_IN_GH names, and notes each call there."""

import json
import os
import sys
from pathlib import Path

URL = "https://example.com/team/shop/pull/7"


def answer(host, args):
    match args[:2]:
        case ["pr", "list"]:
            return json.dumps(host["requests"])
        case ["pr", "create"]:
            host["body"] = sys.stdin.read()
            host["requests"].append(
                {"url": URL, "state": "OPEN", "headRefOid": "", "isCrossRepository": False}
            )
            return URL
        case ["pr", "view"]:
            return json.dumps({"state": host["requests"][-1]["state"], "statusCheckRollup": host["checks"]})
        case ["repo", "view"]:
            return json.dumps({"mergeCommitAllowed": False, "squashMergeAllowed": True})
        case ["pr", "merge"]:
            host["requests"][-1].update(state="MERGED", headRefOid=args[-1].partition("=")[2])
            return ""


if __name__ == "__main__":
    path = Path(os.environ["STAND_IN_GH"])
    host = json.loads(path.read_text())
    if host.get("error"):
        sys.exit(host["error"])
    host["calls"].append(sys.argv[1:])
    print(answer(host, sys.argv[1:]))
    path.write_text(json.dumps(host))
