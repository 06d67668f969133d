"""`zqk prove` says whether a test shows what a branch changes. It needs no server, agent or database."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from supervision.engine.durations import format_duration
from supervision.engine.outcomes import Outcome
from supervision.engine.text import counted, one_line
from supervision.proof import Concern, Level, Measurement
from supervision.proof.branch import BranchProof, GateOnBranch, prove_branch
from supervision.proof.wording import MEANINGS, concern_with_place
from supervision.workspace.git.repository import open_repository
from zqk_site.cli.terminal import say, say_json, warn

_MOST_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="compare with this (default: the default branch)")
    parser.add_argument(
        "--repo", type=Path, default=Path(), metavar="PATH", help="the repository (default: here)"
    )
    parser.add_argument(
        "--test", action="append", default=[], metavar="ID", help="a test that must pass; may be repeated"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    repository = open_repository(args.repo)
    if uncommitted := repository.uncommitted_paths():
        warn(f"Only commits are tested, so changes to {counted(len(uncommitted), 'file')} here are left out.")
    result = prove_branch(repository, args.base, named=args.test, say=warn)
    if args.json:
        say_json(_as_json(result))
    else:
        _show(result)
    proof = result.proof
    return int(proof.level in (None, Level.SUSPECT) or bool(proof.unmet))


def _as_json(result: BranchProof) -> dict[str, object]:
    gates = [
        {"name": one.gate.name, "passed": one.tip.passed, "tests_ran": one.tip.record.ran}
        for one in result.gates
    ]
    return {
        "proof": result.proof.to_json(),
        "verified": result.verified,
        "base": result.base,
        "head": result.tip,
        "gates": gates,
    }


def _show(result: BranchProof) -> None:
    proof = result.proof
    say(f"{proof.level}: {MEANINGS[proof.level]}" if proof.level else "failed: A gate fails on HEAD.")
    if proof.level == Level.UNTESTED:
        say("Run `zqk init`, or add [[gates]] to zqk.toml.")
    _section(
        f"Gates, from {result.base[:10]} to {result.tip[:10]}", [_gate_line(one) for one in result.gates]
    )
    for one in result.gates:
        if not one.tip.passed:
            _section(f"What fails in {one.gate.name}", _failures(one))
    _section("Red before, green after", proof.tests)
    _section("Findings", proof.reasons)
    _section("Named tests", proof.unmet)
    _section("Concerns", [_concern_line(concern) for concern in proof.concerns], most=len(proof.concerns))
    notes = list(proof.notes)
    if result.base == result.tip:
        notes.append("HEAD is the base, so nothing was compared. For the last commit, use --base HEAD~1.")
    if proof.level == Level.SUSPECT:
        notes.append("Fixing a wrong test also gives this result, so check the change to the tests yourself.")
    if proof.wants_a_test:
        notes.append("This project asks for a test with each change to its source.")
    _section("Notes", notes, most=len(notes))


def _section(heading: str, lines: Sequence[str], most: int = _MOST_SHOWN) -> None:
    if not lines:
        return
    say(f"\n{heading}:")
    for line in lines[:most]:
        say(f"  {line}")
    if len(lines) > most:
        say(f"  and {len(lines) - most:,} more")


def _gate_line(one: GateOnBranch) -> str:
    return (
        f"{one.gate.name}: {_summary(one.base)} -> {_summary(one.tip)}, in {format_duration(one.tip.seconds)}"
    )


def _summary(run: Measurement) -> str:
    verdict = {0: "passed", None: "did not end"}.get(run.exit_code, "failed")
    details = [] if run.record.ran is None else [counted(run.record.ran, "test")]
    if red := len(run.record.that(Outcome.FAILED)):
        details.append(f"{red:,} red")
    if run.excused:
        details.append("all of them failing on the base too")
    return f"{verdict} ({', '.join(details)})" if details else verdict


def _failures(one: GateOnBranch) -> list[str]:
    found = [
        one_line(": ".join(filter(None, [anchor.place, anchor.test, anchor.message])), 300)
        for anchor in one.tip.anchors
        if anchor.place or anchor.test
    ]
    return found or [one_line(f"It {one.ending}", 600)]


def _concern_line(concern: Concern) -> str:
    return f"[{concern.kind}] {concern_with_place(concern.text, concern.file, concern.line)}"
