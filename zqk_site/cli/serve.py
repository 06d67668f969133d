"""`zqk serve`: the dashboard, with a worker beside it."""

import argparse

from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import local_actor
from zqk_site.server import DEFAULT_PORT, Server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="PATH", help="a repository to add as a project")
    parser.add_argument(
        "--port", type=int, default=DEFAULT_PORT, metavar="N", help="the port (default: %(default)s)"
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="the address to listen on (default: this machine only)",
    )
    parser.add_argument("--no-worker", action="store_true", help="leave the work to `zqk worker` processes")


def run(args: argparse.Namespace) -> int:
    server = Server(args.host, args.port)
    start_django()
    from supervision.runs import actions

    if args.repo:
        actions.add_project(path=args.repo, actor=local_actor())
    server.serve(with_worker=not args.no_worker)
    return 0
