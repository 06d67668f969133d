"""Daphne in this process, and a worker in a child that lives no longer than it."""

import errno
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from typing import Self

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.processes.environment import user_environment
from zqk_site.cli.terminal import say, warn

DEFAULT_PORT = 8470

_EVERY_ADDRESS = ("0.0.0.0", "::")
_RESTART_SECONDS = 1.0


class Server:
    def __init__(self, host: str, port: int) -> None:
        """Takes the port at once, so that a refusal comes before anything is changed."""
        self._host = host
        self._socket = _listen(host, port)
        reached_as = socket.gethostname() if host in _EVERY_ADDRESS else host
        self._name = f"[{reached_as}]" if ":" in reached_as else reached_as
        os.environ["ZQK_ALLOWED_HOSTS"] = f"{os.environ.get('ZQK_ALLOWED_HOSTS', '')},{self._name}"

    @classmethod
    def on_any_port(cls) -> Self:
        with suppress(Refused):
            return cls("127.0.0.1", DEFAULT_PORT)
        return cls("127.0.0.1", 0)

    def serve(self, *, with_worker: bool, first_page: str = "") -> None:
        """Serves until Ctrl-C or SIGTERM. Django must have been started."""
        # Daphne installs Twisted's reactor as it is imported, which only a server should pay for.
        from django.conf import settings

        from dashboards.people.rules.links import make_first_admin_link
        from supervision.notifications.address import remember_address
        from zqk_site.asgi import application
        from zqk_site.body_limit import BodyLimitedServer

        address = settings.ZQK_PUBLIC_URL or f"http://{self._name}:{self._socket.getsockname()[1]}"
        remember_address(address)
        link = make_first_admin_link() + (f"?next={first_page}" if first_page else "")
        greeting = f"ZQK is at {address}. Ctrl-C stops it.\nSign in, once, with: {address}{link}"
        if self._host not in ("127.0.0.1", "localhost", "::1") and not address.startswith("https:"):
            warn(
                "Other machines can reach this port, with no TLS. Put a proxy that ends TLS in front of it, "
                "and set ZQK_PUBLIC_URL to the proxy's https:// address."
            )
        daphne = BodyLimitedServer(
            application,
            endpoints=[f"fd:fileno={self._socket.detach()}"],
            websocket_timeout=-1,
            ready_callable=lambda: say(greeting),
            verbosity=0,
        )
        with ExitStack() as stack:
            if with_worker:
                stack.callback(_WorkerSubprocess().stop)
            daphne.run()


class _WorkerSubprocess:
    """The server's worker, which is started again whenever it dies."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        # Nothing is written to this pipe. The worker stops when it closes, however this process ends.
        self._read_end, self._write_end = os.pipe()
        self._keeper = threading.Thread(target=self._keep_alive, name="worker-keeper", daemon=True)
        self._keeper.start()

    def stop(self) -> None:
        self._stopping.set()
        os.close(self._write_end)
        self._keeper.join()

    def _keep_alive(self) -> None:
        command = [sys.executable, "-P", "-m", "zqk_site", "worker", "--until-stdin-closes"]
        while True:
            # The worker has its own session, so that Ctrl-C reaches only the server, which stops it.
            worker = subprocess.run(
                command, stdin=self._read_end, env=user_environment(), start_new_session=True
            )
            if self._stopping.wait(_RESTART_SECONDS):
                return
            warn(f"The worker ended with status {worker.returncode}. Starting another.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listening = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Refused(
                f"Port {port} is in use, perhaps by another ZQK. Choose another with --port."
            ) from error
        raise Refused(
            f"Can't listen on {one_line(host)}, port {port}: {error}. Check --host and --port."
        ) from error
    listening.setblocking(False)
    return listening
