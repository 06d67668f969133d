"""`zqk init` writes a zqk.toml from what it finds in the repository."""

import argparse
import shlex

from supervision.workspace.config.detect import detect
from supervision.workspace.config.gate_check import gate_problem
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.config.starter_settings import write_starter
from supervision.workspace.git.repository import open_repository
from zqk_site.cli.terminal import say, warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this one)")


def run(args: argparse.Namespace) -> int:
    root = open_repository(args.repo).root
    path = root / SETTINGS_FILE
    found = detect(root)
    write_starter(path, found)
    say(f"Wrote {path}")
    if found.setup:
        say(f"  setup: {found.setup}")
    if found.copy:
        say(f"  copy: {', '.join(found.copy)}")
    for gate in found.gates:
        say(f"  gate {gate.name}: {gate.command}")
        if problem := gate_problem(gate, root, setup=found.setup):
            warn(f"    It can't run yet. {problem}")
    if not found.gates:
        say('Found no tests. Add a gate to the file, or runs will end as "completed, unverified".')
        return 0
    elsewhere = [] if args.repo == "." else ["--repo", str(root)]
    command = shlex.join(["zqk", "doctor", "--rehearse", *elsewhere])
    say(f"Before the first run, try these on a clean checkout, as a run will: {command}")
    return 0
