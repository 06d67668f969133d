"""`zqk diagnose`: the cause of an agent's failure, from its saved output."""

import argparse
import io
from collections.abc import Sequence
from datetime import UTC, datetime

from supervision.engine.diagnosis import Diagnosis, Signal, diagnose
from supervision.engine.durations import format_duration
from supervision.engine.streams import Turn
from supervision.engine.text import printable
from supervision.workspace.files.text import detect_encoding, unreadable
from zqk_site.cli.moments import parse_now
from zqk_site.cli.terminal import say, say_json, warn

_BLOCK_CHARS = 1 << 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="saved output; - is standard input")
    parser.add_argument("--agent", default="", metavar="ID", help="the agent, for its own signals and fixes")
    parser.add_argument("--exit-code", type=int, default=1, metavar="N", help="how it exited (default: 1)")
    parser.add_argument("--now", metavar="ISO", help="when it failed, for reset times (default: now)")
    parser.add_argument("--json", action="store_true", help="print one JSON object per FILE")


def run(args: argparse.Namespace) -> int:
    now = parse_now(args.now) if args.now is not None else datetime.now(UTC).astimezone()
    signals = _users_signals(args.agent)
    # Every file is read before anything is printed, so that the lines printed always pair with the files.
    diagnoses = [
        diagnose(_read(name, args.agent), exit_code=args.exit_code, now=now, extra_signals=signals)
        for name in args.files
    ]
    for name, diagnosis in zip(args.files, diagnoses, strict=True):
        if args.json:
            say_json(_as_json(name, diagnosis))
        else:
            say(_as_text(name, diagnosis))
    return 0


def _users_signals(agent_id: str) -> Sequence[Signal]:
    if not agent_id:
        return ()
    from supervision.agents.registry import load_registry  # It is slow to import.

    registry = load_registry()
    if agent_id in registry:
        return registry[agent_id].signals
    warn(f'zqk: no agent is called "{agent_id}", so only the built-in signals are used.')
    return ()


def _read(name: str, agent_id: str) -> Turn:
    turn = Turn(agent_id)
    try:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            lines = io.TextIOWrapper(file, detect_encoding(file.peek(200)), errors="replace")
            while block := lines.read(_BLOCK_CHARS) + lines.readline():
                turn.stdout(printable(block) if "\x1b" in block else block)
    except OSError as error:
        raise unreadable(name, error) from error
    return turn


def _as_json(name: str, diagnosis: Diagnosis) -> dict[str, object]:
    wait = diagnosis.retry_after_seconds
    reset = diagnosis.resets_at
    return {
        "cause": diagnosis.cause.value,
        "evidence": diagnosis.evidence,
        "retry_after_seconds": int(wait) if wait is not None and wait == int(wait) else wait,
        "resets_at": reset and f"{reset:%Y-%m-%dT%H:%M:%SZ}",
        "fix": diagnosis.fix,
        "file": name,
    }


def _as_text(name: str, diagnosis: Diagnosis) -> str:
    wait = diagnosis.retry_after_seconds
    reset = diagnosis.resets_at
    details = {
        "evidence": diagnosis.evidence,
        "wait": wait is not None and format_duration(wait),
        "resets": reset and f"{reset:%Y-%m-%d %H:%M} UTC",
        "fix": diagnosis.fix,
    }
    rows = (f"  {label + ':':<10}{value}" for label, value in details.items() if value)
    return "\n".join((f"{name}: {diagnosis.cause.value}", *rows))
