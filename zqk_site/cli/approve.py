"""`zqk approve`: answer what a run asks of a person."""

import argparse

from supervision.engine.errors import Refused
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_follow_argument, add_run_argument
from zqk_site.cli.terminal import say


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument(
        "--deny", "--reject", action="store_true", help="deny the request, or end the run at its checkpoint"
    )
    parser.add_argument("--note", default="", help="the reason, with --deny at a checkpoint")
    parser.add_argument(
        "--request",
        type=int,
        metavar="ID",
        help="answer only if it is this request, as `zqk status RUN` shows",
    )
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.models import Run
    from supervision.runs.action_arguments import PermissionAnswer, RunNote
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import follow_after_action, perform

    is_request = picked.need == Run.Need.PERMISSION or args.request is not None
    if args.note and (is_request or not args.deny):
        raise Refused("--note goes only with --deny at a checkpoint. Leave it out.")
    if is_request:
        request_id = args.request
        if request_id is None:
            request_id = picked.permission_requests.latest("pk").pk
        answer = PermissionAnswer(request_id=request_id, granted=not args.deny)
        acted = perform(picked, Act.ANSWER_PERMISSION, answer)
    elif args.deny:
        acted = perform(picked, Act.REJECT, RunNote(note=args.note))
    else:
        acted = perform(picked, Act.APPROVE)
    say(acted.last_line)
    return follow_after_action(acted, follow=args.follow)
