"""Runs changes through seeded faults, then checks the invariants. docs/testing.md describes both."""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.support.forges.gitea import GiteaProject, GiteaServer
from tests.support.servers import PostgreSQL, Redis
from tests.support.zqk import Zqk
from zqk_site.bootstrap import start_django

SET_UPS = ("embedded", "scale-out")
LEASE_SECONDS = 3


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--changes", type=int, default=200)
    parser.add_argument("--setup", choices=SET_UPS, help="default: one after the other")
    args = parser.parse_args()
    if args.changes < 1:
        parser.error("--changes must be 1 or more")
    if args.setup is None:  # Django can be started on only one database in a process
        command = [sys.executable, "-m", "tests.chaos", *sys.argv[1:], "--setup"]
        return max(abs(subprocess.run([*command, set_up]).returncode) for set_up in SET_UPS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{args.setup}, seed {args.seed}, {args.changes} changes", flush=True)
    folder, began = Path(tempfile.mkdtemp(prefix="zqk-chaos-")).resolve(), time.monotonic()
    has_held = _run(folder, args)
    print(f"{'Held' if has_held else f'BROKEN: see {folder}'}, after {time.monotonic() - began:.0f} s.")
    if has_held:
        shutil.rmtree(folder)
    return 0 if has_held else 1


def _run(folder, args):
    with ExitStack() as stack:
        variables = {"ZQK_LEASE_SECONDS": str(LEASE_SECONDS), "TMPDIR": str(folder)}
        postgresql = redis = None
        if args.setup == "scale-out":
            postgresql, redis = (stack.enter_context(closing(server())) for server in (PostgreSQL, Redis))
            variables |= {"ZQK_DATABASE_URL": postgresql.new_database(), "ZQK_REDIS_URL": redis.url}
        zqk = stack.enter_context(closing(Zqk(folder, folder / "path", **variables)))
        del zqk.env["ZQK_SANDBOX"]
        gitea = stack.enter_context(closing(GiteaServer()))
        zqk.env[GiteaProject.TOKEN_ENV] = gitea.tokens["bot"]
        os.environ.clear()
        os.environ.update(zqk.env)
        start_django()
        from tests.chaos.fleet import Servers
        from tests.chaos.storm import storm

        return storm(zqk, random.Random(args.seed), args.changes, Servers(gitea, postgresql, redis))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except pytest.skip.Exception as lack:
        sys.exit(f"{lack}. Run .ci/install. With --setup embedded, PostgreSQL and Redis are not needed.")
