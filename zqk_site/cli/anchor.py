import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from textwrap import indent

from supervision.engine.anchors import Anchor, Findings
from supervision.engine.errors import Refused
from supervision.workspace.commands.gate_logs import read_findings, stream_findings
from zqk_site.cli.terminal import say, say_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a gate's saved output; - is standard input")
    parser.add_argument("--command", default="", metavar="CMD", help="the command that printed it")
    parser.add_argument("--exit-code", type=int, default=1, metavar="N", help="how it ended (default: 1)")
    parser.add_argument("--repo", type=Path, metavar="PATH", help="find files here, and show their source")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each FILE")


def run(args: argparse.Namespace) -> int:
    if args.repo and not args.repo.is_dir():
        raise Refused(f"--repo {args.repo} is not a folder. Give the root of the repository.")
    for name in args.files:
        findings = _read(name, args)
        if args.json:
            say_json(asdict(findings))
            continue
        if len(args.files) > 1:
            say(f"== {name}")
        _show(findings)
    return 0


def _read(name: str, args: argparse.Namespace) -> Findings:
    gate = {"command": args.command, "exit_code": args.exit_code, "repo": args.repo}
    return stream_findings(sys.stdin.buffer, **gate) if name == "-" else read_findings(Path(name), **gate)


def _show(findings: Findings) -> None:
    for anchor in findings.anchors:
        say(_heading(anchor))
        say(indent("\n".join(filter(None, [anchor.message, anchor.source])), "    "))
    if not findings.anchors:
        say("Nothing failed.")
    if not findings.complete:
        say("More may be wrong than this output shows.")
    if findings.narrow:
        say(f"Rerun what failed: {findings.narrow}")


def _heading(anchor: Anchor) -> str:
    function = anchor.function and f"in {anchor.function}"
    return "  ".join(filter(None, [anchor.place or "(no location)", function, anchor.code, anchor.test]))
