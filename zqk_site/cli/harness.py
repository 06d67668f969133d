"""`zqk harness`: check a harness file, or explain the decision that it gives."""

import argparse
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from supervision.agents.installed import obstacles
from supervision.agents.registry import load_registry
from supervision.engine.causes import Cause
from supervision.engine.decision import Failure, Ruling, preview
from supervision.engine.errors import Refused
from supervision.engine.harness import Harness, Problem, RawHarness, Scope, Severity, merge
from supervision.engine.harness.problems import MAX_PROBLEMS_SHOWN
from supervision.engine.profiles import Profiles
from supervision.engine.spelling import correction
from supervision.engine.stages import AGENT_STAGES, StageName
from supervision.engine.text import one_line
from supervision.workspace.changes.harness_files import (
    GLOBAL_FILE,
    HarnessFile,
    check_file,
    global_raw_beside,
    project_holding,
)
from supervision.workspace.config.project_settings import declared_settings
from zqk_site.cli.terminal import say, say_json, warn


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    check = actions.add_parser("check", help="Say whether a file is valid: exit 0 if so, 2 if not.")
    check.add_argument("file", type=Path, metavar="FILE", help="a harness.json or agent-harness.json")
    scopes = [scope.value for scope in Scope]
    check.add_argument("--scope", choices=scopes, help="default: global for agent-harness.json, else change")
    check.add_argument("--json", action="store_true", help="print one JSON object")
    check.set_defaults(action=_check)

    explain = actions.add_parser("explain", help="Show what a run would do after a failure, and why.")
    explain.add_argument("file", type=Path, metavar="FILE", help="a change's harness.json")
    explain.add_argument("--stage", required=True, metavar="S", help=", ".join(AGENT_STAGES))
    explain.add_argument("--agent", metavar="A", help="the agent that fails (default: the stage's own)")
    explain.add_argument("--cause", required=True, metavar="C", help=", ".join(Cause))
    explain.add_argument(
        "--attempt", type=int, default=1, metavar="N", help="the attempt that fails (default: 1)"
    )
    explain.add_argument("--tried", default="", metavar="A,B", help="agents that the stage has run on")
    explain.add_argument(
        "--retry-after", type=float, metavar="SECONDS", help="the wait that the provider asked for"
    )
    explain.add_argument(
        "--thrashing", action="store_true", help="with gate-failed: it keeps failing the same way"
    )
    explain.add_argument(
        "--escalate-after", type=int, metavar="N", help="default: as the change's zqk.toml says"
    )
    explain.add_argument("--json", action="store_true", help="print one JSON object")
    explain.set_defaults(action=_explain)


def run(args: argparse.Namespace) -> int:
    return int(args.action(args, load_registry().profiles))


def _check(args: argparse.Namespace, profiles: Profiles) -> int:
    named_global = args.file.name == Path(GLOBAL_FILE).name
    scope = Scope(args.scope or (Scope.GLOBAL if named_global else Scope.CHANGE))
    problems: Sequence[Problem] = ()
    try:
        below = global_raw_beside(args.file, profiles) if scope is Scope.CHANGE else {}
        file = check_file(args.file, scope, profiles, below)
        problems = file.problems
        for remark in () if args.json else _remarks(file, Severity.WARNING, Severity.NOTE):
            say(remark)
        file.valid_raw()
    except Refused as refusal:
        if args.json:
            _say_verdict(False, str(refusal), problems)
        raise
    message = f"{args.file} is a valid {scope} harness."
    if args.json:
        _say_verdict(True, message, problems)
    else:
        say(message)
    return 0


def _say_verdict(valid: bool, message: str, problems: Sequence[Problem]) -> None:
    # `line` is a field of the output, but a problem is placed by its key.
    listed = [asdict(each) | {"line": None} for each in problems]
    say_json({"valid": valid, "message": message, "problems": listed})


def _explain(args: argparse.Namespace, profiles: Profiles) -> int:
    harness = Harness.from_merged(_merged(args.file, profiles))
    if args.attempt < 1:
        raise Refused(f"--attempt is {args.attempt}, but attempts are counted from 1. Give 1 or more.")
    tried = [
        _known("--tried", each.strip(), list(profiles)) for each in args.tried.split(",") if each.strip()
    ]
    decision = preview(
        _failure(args, harness, profiles),
        harness,
        profiles,
        attempt=args.attempt,
        tried=tried,
        escalate_after=_escalate_after(args),
    )
    if args.json:
        say_json(decision.to_json())
    else:
        say("\n".join(_as_lines(decision)))
    _note_missing_fallbacks(decision)
    return 0


def _escalate_after(args: argparse.Namespace) -> int | None:
    if args.escalate_after is None:
        root = project_holding(args.file)
        return declared_settings(root).escalate_after if root and args.cause == Cause.GATE_FAILED else None
    if args.escalate_after < 1:
        raise Refused(f"--escalate-after is {args.escalate_after}. Give a number of failed gates, 1 or more.")
    return int(args.escalate_after)


def _note_missing_fallbacks(decision: Ruling) -> None:
    """The answer is the file's, and so is the same on every machine."""
    registry = load_registry()
    allowed = [registry[each.agent] for each in (decision.would or decision).candidates if each.rule is None]
    for agent, obstacle in obstacles(allowed, Path.cwd()).items():
        warn(f"note: {agent} is not installed here, so a run would skip it. {obstacle.problem}")


def _merged(path: Path, profiles: Profiles) -> RawHarness:
    below = global_raw_beside(path, profiles)
    file = check_file(path, Scope.CHANGE, profiles, below)
    for remark in _remarks(file, Severity.WARNING):
        warn(remark)
    return merge(below, file.valid_raw())


def _failure(args: argparse.Namespace, harness: Harness, profiles: Profiles) -> Failure:
    stage = StageName(_known("--stage", args.stage, list(AGENT_STAGES)))
    own = harness.agents[stage].agent
    cause = Cause(_known("--cause", args.cause, list(Cause)))
    if args.retry_after is not None and not 0 <= args.retry_after < math.inf:
        raise Refused(f"--retry-after is {args.retry_after}. Give a number of seconds, 0 or more.")
    if args.thrashing and cause is not Cause.GATE_FAILED:
        raise Refused(f"--thrashing goes only with --cause {Cause.GATE_FAILED}. Leave it out.")
    return Failure(
        stage,
        own if args.agent in (None, own) else _known("--agent", args.agent, list(profiles)),
        cause,
        retry_after_seconds=args.retry_after,
        thrashing="it keeps failing in the same way" if args.thrashing else "",
    )


def _known(option: str, written: str, names: list[str]) -> str:
    if written not in names:
        raise Refused(f'{option} can\'t be "{one_line(written, 60)}". {correction(written, names)}')
    return written


def _remarks(file: HarnessFile, *severities: Severity) -> Iterator[str]:
    problems = [each for severity in severities for each in file.problems if each.severity is severity]
    for each in problems[:MAX_PROBLEMS_SHOWN]:
        yield f"{each.severity}: {file.path}, {each}"
    if len(problems) > MAX_PROBLEMS_SHOWN:
        yield f"And {len(problems) - MAX_PROBLEMS_SHOWN:,} more."


def _as_lines(decision: Ruling) -> Iterator[str]:
    yield f"{decision.action}: {decision.agent}" if decision.agent else decision.action
    yield f"  {decision.reason}"
    for each in decision.candidates:
        yield f"  - {each.agent}: {'chosen' if each.taken else each.why}"
    if decision.setting:
        yield f"  {decision.setting}"
