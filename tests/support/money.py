"""Scripted agents that cost money, and ceilings to put over them."""

import json

from tests.support.repos import write_files
from tests.support.streams import claude_reply, claude_result
from tests.support.zqk import ACTOR

WORK = "echo fixed > app.txt; tick"
HANG = "echo yes > $NOTES/hanging; exec sleep 600"


def costing(dollars, tokens=None):
    """An actor's last line, which is the first that tells of any usage."""
    result = claude_result("Done.") | {"total_cost_usd": dollars}
    if tokens:
        result["usage"] = {"input_tokens": tokens, "output_tokens": 0}
    return f"echo '{json.dumps(result)}'"


def replying(reply_id, tokens):
    """One streamed reply of Claude Code's. Its list price is $3 for a million tokens."""
    return f"echo '{json.dumps(claude_reply(reply_id, tokens, 0))}'"


def held(then):
    """An actor's step that notes its run in `held`, and goes on once `release` has been called for it."""
    wait = "until [ -e $NOTES/released.$ZQK_RUN_ID ]; do sleep 0.05; done"
    return f"echo $ZQK_RUN_ID >> $NOTES/held; {wait}; {then}"


def release(actor, *run_ids):
    for run_id in run_ids:
        (actor.folder / f"released.{run_id}").touch()


def claude(home, settings=None, **script):
    """An actor that is started with Claude Code's flags, and whose output is read as Claude Code's."""
    actor = home.actor("claude-cli", **script)
    home.add_agent("claude-cli", command=["/bin/sh", str(ACTOR), str(actor.folder)], **settings or {})
    return actor


def set_daily(repo, **ceilings):
    """Saves a zqk.toml with these daily ceilings, no gate, and room for every run at once."""
    lines = [f"daily_{unit} = {amount}" for unit, amount in ceilings.items()]
    write_files(
        repo, {"zqk.toml": "\n".join(["gates = []", "max_concurrent_runs = 64", "[budget]", *lines, ""])}
    )
