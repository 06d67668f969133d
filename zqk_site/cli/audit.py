import argparse
import re
import sys

from supervision.engine.errors import Refused
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import say, warn


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    export = actions.add_parser("export", help="print every entry, oldest first")
    export.add_argument("--format", choices=["jsonl", "csv"], default="jsonl", help="default: %(default)s")
    verify = actions.add_parser("verify", help="check that no entry was altered; exit 1 if one was")
    verify.add_argument(
        "--expect", metavar="HASH", help="a hash from an earlier check, which must still be there"
    )


def run(args: argparse.Namespace) -> int:
    start_django()
    from supervision.models import AuditEntry
    from supervision.runs import audit_trail

    if args.action == "export":
        write = audit_trail.FORMATS[args.format]
        sys.stdout.writelines(write(audit_trail.in_order(AuditEntry.objects.all())))
        return 0
    result = audit_trail.verify(_known_hash(args.expect))
    if result.problem:
        warn(f"The audit trail was altered: {result.problem}. Compare it with an export or a backup.")
        return 1
    if result.entries:
        say(f"The audit trail is intact, up to entry {result.entries}, whose hash is {result.head}")
    else:
        say("The audit trail is empty.")
    return 0


def _known_hash(given: str | None) -> str:
    if given is None:
        return ""
    if not re.fullmatch(r"[0-9a-f]{64}", digits := given.strip().lower()):
        raise Refused("--expect needs a hash of 64 hex digits, as `zqk audit verify` prints it.")
    return digits
