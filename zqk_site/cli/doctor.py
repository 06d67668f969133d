"""`zqk doctor`: whether the agents, the gates and the forge work here, and the fix for each that doesn't."""

import argparse
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from supervision.agents.probe import Probe, probe_all
from supervision.agents.registry import load_registry, registry_path
from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.text import counted
from supervision.processes.sandbox.tiers import Tier, choose_tier, default_mode, why_not_full
from supervision.workspace.config.gate_check import gate_problem
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.git.repository import open_repository
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import say, say_json, warn

if TYPE_CHECKING:
    from supervision.models import AgentHealth

_HOLDS = {
    Tier.FULL: "It restricts files, the network and sockets.",
    Tier.FILES: "It restricts files, but not the network or sockets.",
    Tier.OFF: "Agents and gates can read and write all that you can. Only their environment is filtered.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="PATH", help="the repository (default: this one, if any)")
    parser.add_argument(
        "--rehearse", action="store_true", help="run `copy`, `setup` and the gates just as a run would"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    """Exit 1 where the sandbox, a gate or every agent can't start, or the rehearsal or the forge fails."""
    root = _root(args.repo or ("." if args.rehearse else None))
    gates = _gates(root) if root else []
    sandbox = _sandbox(root)
    rehearsal = _rehearse(root) if root and args.rehearse and sandbox["tier"] else None
    forge = _forge(root) if root else None
    start_django()
    from supervision.models import AgentHealth
    from supervision.runs.config import withhold_forge_tokens

    withhold_forge_tokens()
    probes = probe_all(load_registry())
    health = AgentHealth.objects.in_bulk()
    if args.json:
        agents = [_as_json(probe, health.get(probe.agent)) for probe in probes]
        say_json(
            {"agents": agents, "sandbox": sandbox, "gates": gates, "rehearsal": rehearsal, "forge": forge}
        )
    else:
        _say_agents(probes, health)
        _say_sandbox(sandbox)
        _say_gates(root, gates, rehearsal)
        _say_forge(forge)
    has_problem = any(each["problem"] for each in [sandbox, *gates, *(rehearsal or [])])
    has_problem |= any(finding["verdict"] == "problem" for finding in forge or [])
    return int(has_problem or not any(probe.is_ready for probe in probes))


def _root(given: str | None) -> Path | None:
    try:
        return open_repository(given or ".").root
    except Refused:
        if given:
            raise
        return None


def _gates(root: Path) -> list[dict[str, Any]]:
    settings = load_settings(root)
    return [
        {
            "name": gate.name,
            "command": gate.command,
            "detected": settings.gates_detected,
            "problem": gate_problem(gate, root, setup=settings.setup),
        }
        for gate in settings.gates
    ]


def _sandbox(root: Path | None) -> dict[str, Any]:
    in_file = load_settings(root).sandbox.mode if root else None
    mode = in_file or default_mode()
    try:
        tier = choose_tier(mode)
    except Refused as refusal:
        return {"mode": mode, "tier": None, "problem": str(refusal), "advice": None}
    advice = None
    if tier is not Tier.FULL:
        undo = "Remove `mode` under [sandbox] in zqk.toml" if in_file else "Unset ZQK_SANDBOX"
        steps = ["" if mode == "auto" else f"{undo} for the best tier that works here.", why_not_full()]
        advice = " ".join(filter(None, steps))
    return {"mode": mode, "tier": tier, "problem": None, "advice": advice}


def _say_sandbox(sandbox: dict[str, Any]) -> None:
    say(f"\nSandbox: {sandbox['tier'] or 'none works'}")
    for line in filter(None, [sandbox["problem"] or _HOLDS[sandbox["tier"]], sandbox["advice"]]):
        say(f"  {line}")


def _forge(root: Path) -> list[dict[str, Any]] | None:
    settings = load_settings(root).forge
    if not settings.is_set:
        return None
    from supervision.workspace.forge.checkup import check_forge

    return [asdict(finding) for finding in check_forge(open_repository(root), settings)]


def _say_forge(findings: list[dict[str, Any]] | None) -> None:
    if findings:
        say("\nForge")
    for finding in findings or []:
        say(f"  {finding['subject']:<13}  {finding['verdict']:<7}  {finding['text']}")


def _rehearse(root: Path) -> list[dict[str, Any]]:
    from supervision.workspace.gates.rehearsal import rehearse

    return [asdict(each) for each in rehearse(open_repository(root), load_settings(root), warn)]


def _as_json(probe: Probe, health: "AgentHealth | None") -> dict[str, Any]:
    failure = (
        health
        and health.failed_at
        and {"cause": health.cause, "evidence": health.evidence, "at": health.failed_at}
    )
    back_at = health.back_at if health and health.is_down else None
    return asdict(probe) | {"ready": probe.is_ready, "last_failure": failure or None, "back_at": back_at}


def _say_agents(probes: list[Probe], health: dict[str, "AgentHealth"]) -> None:
    say(f"Agents, as set up in {registry_path()}")
    width = max(len(probe.agent) for probe in probes)
    for probe in sorted(probes, key=lambda probe: (not probe.is_ready, not probe.installed)):
        known = health.get(probe.agent)
        say(f"  {probe.agent:<{width}}  {_state(probe, known):<7}  {_facts(probe)}")
        if known and known.failed_at:
            say(f"  {'':<{width}}  {'':<7}  {_last_failure(known, known.failed_at)}")
    if not any(probe.is_ready for probe in probes):
        say("No agent can start. Install or fix one as above; `zqk demo` needs none.")


def _state(probe: Probe, health: "AgentHealth | None") -> str:
    if not probe.is_ready:
        return "broken" if probe.installed else "missing"
    return "down" if health and health.is_down else "ready"


def _facts(probe: Probe) -> str:
    if not probe.is_ready:
        return f"{probe.problem} {probe.fix}"
    return f"{probe.version or 'version unknown'}; billing: {probe.billing}. {probe.billing_reason}".rstrip()


def _last_failure(health: "AgentHealth", failed_at: datetime) -> str:
    words = f'Last failed {failed_at.astimezone():%d %b %H:%M %Z}, {health.cause}: "{health.evidence}"'
    if health.is_down and health.back_at:
        return f"{words} Back at {health.back_at.astimezone():%a %d %b %H:%M %Z}."
    has_recovered = health.succeeded_at and health.succeeded_at > failed_at
    return f"{words} {'It has worked since.' if has_recovered else health.fix}".rstrip()


def _say_gates(
    root: Path | None, gates: list[dict[str, Any]], rehearsal: list[dict[str, Any]] | None
) -> None:
    say(f"\nGates of {root}" if root else "\nRun this in a git repository to check its gates too.")
    if root and not gates:
        say("  None, so runs would end unverified. `zqk init` writes a zqk.toml to add them to.")
    rehearsed = {each["name"]: each for each in rehearsal or []}
    for gate in gates:
        origin = " (detected)" if gate["detected"] else ""
        verdict = gate["problem"] or ("ready to start" if rehearsal is None else "not run")
        if result := rehearsed.pop(gate["name"], None):
            verdict = gate["problem"] or _rehearsal_verdict(result)
        say(f"  {gate['name']}{origin}: {gate['command']}\n    {verdict}")
    for result in rehearsed.values():
        say(f"  {result['name']} failed\n    {result['problem']}")
    if gates and rehearsal is None:
        say("No gate was run. `zqk doctor --rehearse` runs them on a clean checkout, just as a run would.")


def _rehearsal_verdict(result: dict[str, Any]) -> str:
    if not result["passed"]:
        return f"failed on a clean checkout. {result['problem'] or result['note']}"
    tests = f", with {counted(result['tests_ran'], 'test')}" if result["tests_ran"] else ""
    verdict = f"ready: it passed on a clean checkout in {format_duration(result['seconds'])}{tests}"
    return f"{verdict}. {result['note']}" if result["note"] else verdict
