"""`zqk demo`: the dashboard on a throw-away home, with the demo running."""

import argparse
import os
import tempfile

from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import local_actor, say
from zqk_site.server import DEFAULT_PORT, Server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"the port (default: {DEFAULT_PORT}, or a free one)"
    )


def run(args: argparse.Namespace) -> int:
    server = Server.on_any_port() if args.port is None else Server("127.0.0.1", args.port)
    with tempfile.TemporaryDirectory(prefix="zqk-demo-", ignore_cleanup_errors=True) as home:
        for name in [name for name in os.environ if name.startswith("ZQK_")]:
            del os.environ[name]
        os.environ["ZQK_HOME"] = home
        start_django()
        from supervision.demo.start import add_demo_project, install_stand_in_agents, start_demo

        project = add_demo_project(actor=local_actor())
        install_stand_in_agents(project)
        start_demo(project, actor=local_actor())
        say("The demo runs four changes in about a minute. The report fills in as they go.")
        say("The demo's model is scripted; the worker, git and the gates are real. Nothing is kept.")
        server.serve(with_worker=True, first_page="/report/")
    return 0
