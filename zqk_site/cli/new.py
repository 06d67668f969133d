"""`zqk new`: write a change from a description."""

import argparse
import shlex
import sys
from pathlib import Path

from supervision.agents.registry import load_registry, registry_path
from supervision.engine.errors import Refused
from supervision.engine.harness import RawHarness
from supervision.engine.harness.presets import Preset
from supervision.engine.stages import StageName
from supervision.workspace.changes.create import MAX_WORDS_CHARS, write_change
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.changes.read import change_path
from supervision.workspace.files.text import detect_encoding
from supervision.workspace.git.repository import open_repository
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import local_actor, say, say_json, warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text", nargs="+", metavar="TEXT", help="what to do; its first line is the title; - is standard input"
    )
    parser.add_argument(
        "--preset",
        choices=[preset.value for preset in Preset],
        default=Preset.DEFAULT.value,
        help="overnight lets the supervisor act, with the fallbacks saved in agents.toml",
    )
    parser.add_argument(
        "--agent", metavar="ID", help="who does the work (default: as the global harness says)"
    )
    parser.add_argument(
        "--test",
        action="append",
        default=[],
        metavar="ID",
        help="a test that the change must turn green; may be repeated. Other red tests are then excused",
    )
    parser.add_argument("--name", help="the change's name (default: made from the title)")
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this one)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    root = open_repository(args.repo).root
    registry = load_registry()
    agent = None if args.agent is None else registry[args.agent].id
    preset = Preset(args.preset)
    title, _, description = _text(args.text).strip().partition("\n")
    raw = preset.harness(agent, registry.overnight)
    change = write_change(
        root, title.removeprefix("# "), description, raw, registry.profiles, args.name, args.test
    )
    _audit(root, change.name, raw)
    harness = load_harness(root, change.name, registry.profiles)
    if preset is Preset.OVERNIGHT and not harness.policy.fallbacks[StageName.APPLY]:
        warn(
            "No fallbacks are saved, so the supervisor can repeat but not move. "
            f"For later changes, set `fallback` under [overnight] in {registry_path()}."
        )
    if args.json:
        say_json({"change": change.name, "title": change.title, "path": change.folder})
        return 0
    elsewhere = [] if Path.cwd().is_relative_to(root) else ["--repo", str(root)]
    say(f"Wrote {change_path(change.name)}, for {harness.agents[StageName.APPLY].agent} to apply.")
    say(f"Start it with: {shlex.join(['zqk', 'run', change.name, *elsewhere])}")
    return 0


def _audit(root: Path, change: str, harness: RawHarness) -> None:
    """The change is only files, so it is still of use where the database is out of reach."""
    try:
        start_django()
        from supervision.runs import actions

        actions.record_new_change(root=root, change=change, harness=harness, actor=local_actor())
    except (Refused, OSError) as problem:
        warn(f"The change is written, but the audit trail has no entry for it. {problem}")


def _text(words: list[str]) -> str:
    if words != ["-"]:
        return " ".join(words)
    content = sys.stdin.buffer.read(4 * MAX_WORDS_CHARS + 8)  # enough to be over the limit in any encoding
    return content.decode(detect_encoding(content), errors="replace")
