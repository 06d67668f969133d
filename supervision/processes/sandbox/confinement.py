"""One command's sandbox, from before it starts until it has gone."""

import errno
import marshal
import os
import socket
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from supervision.engine.text import one_line
from supervision.processes.sandbox import bubblewrap, inside, tool_settings, variables
from supervision.processes.sandbox.files import Files, home_of
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.sandbox.proxy import PROXY_PORT, Proxy, proxy_environment
from supervision.processes.sandbox.refusals import Limits, Refusal, find_refusals
from supervision.processes.sandbox.tiers import INSIDE, Tier, library_folders
from supervision.processes.spawn import Command
from supervision.processes.tree import MARK_VARIABLE

_START_SECONDS = 120


class SandboxFailed(OSError):
    """The sandbox could not be built, so the command never started."""


class Confinement:
    def __init__(self, sandbox: Sandbox, purpose: Purpose, folder: Path) -> None:
        """Raises Refused where the sandbox's mode can't be had on this machine."""
        self.tier = sandbox.tier
        self._sandbox = sandbox
        self._purpose = purpose
        self._folder = folder
        self._limits = Limits(str(folder), "", {})
        self._proxy: Proxy | None = None
        self._channel: tuple[socket.socket, socket.socket] | None = None
        self._plan = b""

    @property
    def refused_hosts(self) -> tuple[str, ...]:
        return tuple(self._proxy.refused) if self._proxy else ()

    def refusals_in(self, output: str) -> tuple[Refusal, ...]:
        """Returns what a command that failed with this output was refused."""
        return tuple(find_refusals(output, replace(self._limits, refused_hosts=self.refused_hosts)))

    def wrap(self, command: Command, scratch: Path) -> Command:
        """Returns what to start in the command's place. `scratch` is its private folder."""
        sandbox = self._sandbox
        home = home_of(command.env)
        settings = tool_settings.package_settings(command.env, home)
        passed = list(sandbox.pass_env)
        if self._purpose is Purpose.SETUP:
            passed += tool_settings.variables_named_in(settings, sandbox.checkout)
        env = variables.filtered(command.env, self._purpose, passed)
        withheld = {name: value for name, value in command.env.items() if name not in env}
        self._limits = Limits(str(self._folder), os.path.realpath(home), withheld, sandbox.agent)
        if self.tier is Tier.OFF:
            return Command(command.argv, env)

        env |= dict.fromkeys(
            ("TMPDIR", "XDG_RUNTIME_DIR", *{"TMP", "TEMP"} & env.keys()), str(scratch / "tmp")
        )
        env["XDG_CACHE_HOME"] = str(scratch / "cache")  # A project's own caches take its place.
        files = Files(sandbox, self._purpose, env, folder=self._folder, scratch=scratch)
        files.arrange(settings, command.argv[0])
        off_limits = [os.path.realpath(path) for path in sandbox.hidden]
        checkout = os.path.realpath(sandbox.checkout) if sandbox.checkout else None
        self._limits = replace(self._limits, layout=files.layout, off_limits=off_limits, checkout=checkout)
        if self.tier is Tier.FILES:
            return self._through_inside([], command.argv, env, paths=files.layout.as_grants())

        registries = tool_settings.registries(command.env, settings, sandbox.checkout)
        self._proxy = Proxy([*sandbox.hosts, *registries], sandbox.ports, command.env)
        given = " ".join([*command.argv, *(env[name] for name in sandbox.pass_env if name in env)])
        self._limits = replace(self._limits, open_ports=self._proxy.ports, hosts=sandbox.hosts, given=given)
        if sandbox.hosts:  # Node's fetch ignores a proxy without this, and some versions warn of it.
            env.setdefault("NODE_USE_ENV_PROXY", "1")
        around = bubblewrap.command_line(files.layout, files.copies, sandbox.stand_ins, str(self._folder))
        ports = [PROXY_PORT, *self._proxy.ports]
        return self._through_inside(around, command.argv, proxy_environment(env), ports=ports)

    def finish_starting(self, process: "subprocess.Popen[bytes]") -> None:
        """Returns once the command itself is running. Raises the OSError of one that can't start."""
        if self._channel is None:
            return
        ours, theirs = self._channel
        theirs.close()
        answer, listeners = _exchange(ours, self._plan)
        if self._proxy:
            self._proxy.serve(listeners)
        if inside.FAILED in answer:
            number = int(answer.partition(inside.FAILED)[2])
            raise OSError(number, os.strerror(number))
        if inside.READY not in answer:
            raise SandboxFailed(errno.EPERM, f"the sandbox could not be built ({_last_words(process)})")

    def close(self) -> None:
        if self._proxy:
            self._proxy.close()
        for end in self._channel or ():
            end.close()

    def _through_inside(
        self,
        around: list[str],
        argv: Sequence[str],
        env: dict[str, str],
        *,
        ports: Sequence[int] = (),
        paths: Sequence[tuple[str, bool]] = (),
    ) -> Command:
        if any("\0" in word for word in argv):
            raise ValueError("embedded null byte")
        library = list(library_folders()) if paths else []
        plan = {
            "argv": list(argv),
            "env": env,
            "ports": list(ports),
            "paths": list(paths),
            "library": library,
        }
        self._plan = marshal.dumps(plan)
        self._channel = socket.socketpair()
        descriptor = self._channel[1].fileno()
        outer = {MARK_VARIABLE: env[MARK_VARIABLE], **_own_library_path()}
        return Command([*around, *INSIDE, str(descriptor)], outer, (descriptor,))


def _own_library_path() -> dict[str, str]:
    """ZQK's Python may need it. A relative entry would load an agent's library before the sandbox holds."""
    folders = [each for each in os.environ.get("LD_LIBRARY_PATH", "").split(":") if each.startswith("/")]
    return {"LD_LIBRARY_PATH": ":".join(folders)} if folders else {}


def _exchange(channel: socket.socket, plan: bytes) -> tuple[bytes, list[socket.socket]]:
    answer = b""
    listeners: list[socket.socket] = []
    channel.settimeout(_START_SECONDS)
    try:
        channel.sendall(plan)
        channel.shutdown(socket.SHUT_WR)
        while True:
            data, descriptors, _, _ = socket.recv_fds(channel, 64, 4)
            listeners += [socket.socket(fileno=each) for each in descriptors]
            if not data:
                break
            answer += data
    except (ConnectionError, TimeoutError):
        pass  # It has died or hung, and its own output says more.
    return answer, listeners


def _last_words(process: "subprocess.Popen[bytes]") -> str:
    pipe = process.stderr or process.stdout
    assert pipe
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        return "it did not answer"
    os.set_blocking(pipe.fileno(), False)
    said = (pipe.read(4096) or b"").decode(errors="replace")
    return one_line(said.strip().rpartition("\n")[2] or f"exit {process.returncode}", 300)
