"""`zqk new`: write a change from a description, or one for each item of a list."""

import argparse
import re
import shlex
import sys
from pathlib import Path

from supervision.agents.registry import load_registry, registry_path
from supervision.engine.errors import Refused
from supervision.engine.harness import Harness, RawHarness
from supervision.engine.harness.presets import Preset
from supervision.engine.stages import StageName
from supervision.engine.text import counted, one_line
from supervision.engine.work_list import WorkList, read_list
from supervision.workspace.changes.create import MAX_WORDS_CHARS, write_change
from supervision.workspace.changes.defaults import Choices, with_defaults
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.changes.read import change_folder, change_path
from supervision.workspace.files.text import MAX_TEXT_BYTES, decode_text, detect_encoding, read_text
from supervision.workspace.git.repository import open_repository
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import local_actor, say, say_json, warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "text", nargs="*", metavar="TEXT", help="what to do; its first line is the title; - is standard input"
    )
    parser.add_argument(
        "--each", metavar="FILE", help="write one change for each open item of a list; - is standard input"
    )
    parser.add_argument(
        "--issue", metavar="N", help="take that issue from the forge; its run ends in a pull request"
    )
    parser.add_argument(
        "--preset",
        choices=[preset.value for preset in Preset],
        help="overnight retries a failed agent without asking, and uses the fallbacks in agents.toml "
        "(default: as zqk.toml says, else overnight for a list)",
    )
    parser.add_argument(
        "--agent", metavar="ID", help="who does the work (default: as zqk.toml or the global harness says)"
    )
    parser.add_argument(
        "--test",
        action="append",
        default=[],
        metavar="ID",
        help="a test that must pass afterwards; may be repeated. Other tests that already fail are ignored",
    )
    parser.add_argument("--name", help="the change's name (default: made from the title)")
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this one)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    if args.issue is not None:
        return _take_issue(args)
    if bool(args.text) == (args.each is not None):
        raise Refused('Give either what to do, as in `zqk new "Fix the total"`, or a list, with --each FILE.')
    root = open_repository(args.repo).root
    registry = load_registry()
    agent = None if args.agent is None else registry[args.agent].id
    chosen = with_defaults(
        root, registry.profiles, agent, args.preset, Preset.DEFAULT if args.text else Preset.OVERNIGHT
    )
    if args.each is not None:
        return _write_each(args, root, chosen)
    title, _, description = _text(args.text).strip().partition("\n")
    raw = chosen.preset.harness(chosen.agent, registry.overnight)
    change = write_change(
        root, title.removeprefix("# "), description, raw, registry.profiles, args.name, args.test
    )
    _audit(root, change.name, raw)
    harness = load_harness(root, change.name, registry.profiles)
    if args.preset == Preset.OVERNIGHT:
        _note_missing_fallbacks(harness)
    if args.json:
        say_json({"change": change.name, "title": change.title, "path": change.folder})
        return 0
    say(f"Wrote {change_path(change.name)}, for {harness.agents[StageName.APPLY].agent} to apply.")
    say(f"Start it with: {_run_command(root, change.name)}")
    return 0


def _take_issue(args: argparse.Namespace) -> int:
    if args.text or args.each is not None or args.test:
        raise Refused("--issue takes its words from the forge, so it goes with no text, --each or --test.")
    if not re.fullmatch(r"#?[1-9][0-9]{0,9}", args.issue):
        raise Refused(
            f'"{one_line(args.issue, 80)}" is not the number of an issue. Give one, as in --issue 12.'
        )
    root = open_repository(args.repo).root
    start_django()
    from supervision.forge.by_hand import take_issue

    number = int(args.issue.removeprefix("#"))
    issue = take_issue(
        root=root, number=number, actor=local_actor(), agent=args.agent, preset=args.preset, name=args.name
    )
    for sentence in issue.left_out:
        warn(f"Left out. {sentence}")
    if args.json:
        path = change_folder(root, issue.change)
        say_json({"change": issue.change, "title": issue.title, "path": path, "issue": issue.url})
        return 0
    say(f"Wrote {change_path(issue.change)}, from {issue.url}. Read its proposal: an agent will act on it.")
    say(f"Start it with: {_run_command(root, issue.change)}")
    return 0


def _write_each(args: argparse.Namespace, root: Path, chosen: Choices) -> int:
    if args.name or args.test:
        raise Refused("--name and --test are for one change, so they don't go with --each. Leave them out.")
    found = _read_list(args.each)
    start_django()
    from supervision.models import Project
    from supervision.runs.actions.lists import create_changes, never_run

    project = Project(path=str(root))
    listed = create_changes(
        project=project, items=found.items, actor=local_actor(), agent=chosen.agent, preset=chosen.preset
    )
    made = [each.name for each in listed if each.is_new]
    lines = [(each.item.line, each.remark or f"Wrote {change_path(each.name)}") for each in listed]
    lines += [(each.line, f'Left out "{one_line(each.text, 60)}": {each.why}.') for each in found.left_out]
    for number, words in sorted(lines):
        (warn if args.json else say)(f"Line {number}: {words}")
    summary = "Wrote no change."
    if made:
        harness = load_harness(root, made[0], load_registry().profiles)
        summary = (
            f"Wrote {counted(len(made), 'change')}, for {harness.agents[StageName.APPLY].agent} to apply."
        )
        if chosen.preset is Preset.OVERNIGHT:
            _note_missing_fallbacks(harness)
    if args.json:
        for each in listed:
            path = None if each.is_closed else change_folder(root, each.name)
            say_json({"change": each.name, "title": each.item.title, "path": path, "created": each.is_new})
        return 0
    say(summary)
    if waiting := never_run(project):
        say(f"Start the {counted(len(waiting), 'change')} not yet run with: {_run_command(root, '--all')}")
    return 0


def _read_list(given: str) -> WorkList:
    if given != "-":
        return read_list(read_text(Path(given).expanduser()), given)
    source = "Standard input"
    return read_list(decode_text(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), source), source)


def _note_missing_fallbacks(harness: Harness) -> None:
    if not harness.policy.fallbacks[StageName.APPLY]:
        warn(
            "No fallback agent is set, so ZQK can retry but not switch agents. "
            f"For later changes, set `fallback` under [overnight] in {registry_path()}."
        )


def _run_command(root: Path, what: str) -> str:
    elsewhere = [] if Path.cwd().is_relative_to(root) else ["--repo", str(root)]
    return shlex.join(["zqk", "run", what, *elsewhere])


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
