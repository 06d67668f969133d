import argparse
import sys

from supervision.engine.text import counted
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import say, warn


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    export = actions.add_parser("export", help="print every entry, oldest first")
    export.add_argument("--format", choices=["jsonl", "csv"], default="jsonl")
    actions.add_parser("verify", help="check the hash chain; exit 1 where it was altered")


def run(args: argparse.Namespace) -> int:
    start_django()
    from supervision.models import AuditEntry
    from supervision.runs import audit_trail

    if args.action == "export":
        write = audit_trail.as_csv if args.format == "csv" else audit_trail.as_jsonl
        sys.stdout.writelines(write(audit_trail.in_order(AuditEntry.objects.all())))
        return 0
    result = audit_trail.verify()
    if result.problem:
        warn(f"The audit trail was altered: {result.problem}. Compare it with an export or a backup.")
        return 1
    say(f"The audit trail is whole: {counted(result.entries, 'record')}, ending in {result.head or 'nothing'}.")
    return 0
