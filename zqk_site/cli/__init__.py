"""The `zqk` command. Each subcommand is a module with `configure(parser)` and `run(args) -> int`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from supervision.engine.errors import Refused
from zqk_site.cli.terminal import say, warn

EXIT_REFUSED = 2
EXIT_INTERRUPTED = 130

COMMANDS = {
    "serve": "Start the dashboard and a worker.",
    "demo": "Watch a short night of runs on a throw-away repository. Needs no key.",
    "init": "Write a zqk.toml with the repository's test commands and your agent.",
    "doctor": "Check the agents, the sandbox, the gates and the forge, and say how to fix each problem.",
    "prove": "Say whether a test shows what this branch changes. Needs no agent.",
    "new": "Write a change (a task for an agent) from a description or a list.",
    "run": "Have agents work on changes, and follow their progress.",
    "report": "Review a night's runs, with those that need you first.",
    "status": "List runs and what they wait for.",
    "logs": "Print a run's log.",
    "approve": "Let a paused run go on, or grant its agent's request.",
    "answer": "Answer the question that a run's agent asked.",
    "say": "Give a live run's agent a message, for its next attempt or at once.",
    "tick": "Mark one of a run's human-only tasks as done.",
    "diff": "Print a run's changes as a patch.",
    "merge": "Test completed runs on their target branches, and land them.",
    "retry": "Give a stopped run another attempt, or send its work back with a note.",
    "resume": "Continue a run that was cancelled or taken over, or end its wait.",
    "update": "Merge the base branch's new commits into a run.",
    "take-over": "Stop a run's agent, and work in its worktree yourself.",
    "run-gates": "Run the gates (tests and linters) on a run's work, with no agent.",
    "cancel": "Stop a run.",
    "discard": "Delete a run's worktree and branch.",
    "goals": "Measure the repository's goals.",
    "audit": "Export or verify the audit trail.",
    "harness": "Check a harness file, or show what it would do after a failure.",
    "diagnose": "Name the cause of an agent's failure from its saved output.",
    "anchor": "Find the failures in a gate's saved output.",
    "ask": "Ask a person a question, as an agent inside a run.",
    "heartbeat": "Tell ZQK, from inside a run, that a silent command is still working.",
    "worker": "Start one more worker.",
    "users": "Add people, set roles and make API tokens.",
    "backup": "Save ZQK's data to one file.",
    "restore": "Bring ZQK's data back from a backup.",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parser(words[0] if words else "").parse_args(words)
        return int(args.run_command(args))
    except Refused as refusal:
        warn(f"zqk: {refusal}")
        return EXIT_REFUSED
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Keep the flush at exit from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        # Django's are known by name, since the offline commands must not load it.
        is_outage = type(error).__name__ in ("OperationalError", "InterfaceError", "InternalError")
        if not is_outage and not isinstance(error, OSError):
            raise
        warn(f"zqk: {error}. Check the free space, the permissions and the database, then try again.")
        return 1


def _parser(chosen: str) -> argparse.ArgumentParser:
    """Only the chosen command's module is imported, so the offline commands never load Django."""
    parser = argparse.ArgumentParser(prog="zqk", description="A supervisor for coding agents.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"{__name__}.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run_command=module.run)
    return parser


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import, and the offline commands must start quickly

        say(f"zqk {version('zqk')}")
        parser.exit()
