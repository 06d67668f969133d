"""`zqk init` writes a zqk.toml from what it finds in the repository."""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from supervision.agents.installed import able_to_work
from supervision.agents.registry import load_registry
from supervision.engine.errors import Refused
from supervision.engine.harness import DEFAULT_AGENT
from supervision.engine.settings import Defaults
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.config.detect import detect
from supervision.workspace.config.gate_check import gate_problem
from supervision.workspace.config.ports import named_ports
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.config.starter_settings import write_starter
from supervision.workspace.config.toolchains import toolchains_in
from supervision.workspace.git.repository import is_project, open_repository
from zqk_site.cli.terminal import say, warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this one)")
    parser.add_argument(
        "--subfolder",
        action="store_true",
        help="make this folder a project, in place of its whole repository",
    )


def run(args: argparse.Namespace) -> int:
    root = _project_folder(args.repo, is_chosen=args.subfolder)
    path = root / SETTINGS_FILE
    agents = _agents_to_offer(root)
    found = replace(detect(root), defaults=Defaults(agent=next(iter(agents), None)))
    write_starter(path, found)
    say(f"Wrote {path}")
    if agents:
        others = f" (also installed: {', '.join(agents[1:])})" if agents[1:] else ""
        say(f"  agent: {agents[0]}{others}")
    say("  preset: overnight")
    if found.setup:
        say(f"  setup: {found.setup}")
    if found.copy:
        say(f"  copy: {', '.join(found.copy)}")
    for gate in found.gates:
        say(f"  gate {gate.name}: {gate.command}")
        if problem := gate_problem(gate, root, setup=found.setup):
            warn(f"    It can't run yet. {problem}")
    if ports := named_ports(root):
        numbers = ", ".join(map(str, sorted(ports)))
        say(f"  If the tests need a server on this machine ({numbers}), uncomment `ports` under [sandbox].")
    if not found.gates:
        say('Found no tests. Add a gate to the file, or runs will end as "completed, unverified".')
        return 0
    elsewhere = [] if args.repo == "." else ["--repo", str(root)]
    command = shlex.join(["zqk", "doctor", "--rehearse", *elsewhere])
    say(f"Before the first run, try these on a clean checkout, as a run will: {command}")
    return 0


def _agents_to_offer(root: Path) -> list[str]:
    """The best default comes first. Where the global harness names agents, a default would overrule it."""
    try:
        registry = load_registry()
        if load_harness(root, None, registry.profiles).raw.get("stepAgents"):
            return []
    except Refused as refusal:
        warn(f"No default agent is set. {refusal}")
        return []
    return sorted(able_to_work(registry, root), key=lambda agent: agent != DEFAULT_AGENT)


def _project_folder(given: str, *, is_chosen: bool) -> Path:
    """Where the repository's top shows no project, the nearest folder with tests of its own is taken."""
    root = open_repository(given).root
    here = Path(given).expanduser().resolve()
    if is_chosen:
        return here
    if here == root or is_project(root) or detect(root).gates:
        return root
    below_root = (folder for folder in (here, *here.parents) if root in folder.parents)
    return next((folder for folder in below_root if toolchains_in(folder)), root)
