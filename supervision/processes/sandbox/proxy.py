"""The full tier's only ways out: a proxy for listed hosts, and forwards to listed ports of this machine.

The sockets listen on the sandbox's own loopback, and are served here, outside it. TLS is never opened.
"""

import base64
import ipaddress
import re
import selectors
import socket
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import SplitResult, unquote, urlsplit

from supervision.engine.hosts import Destination, destination_of

PROXY_PORT = 61080  # It is above the range from which Linux hands out free ports.
REFUSAL = "Refused by the ZQK sandbox"

_LOOPBACK = "localhost,127.0.0.1,::1,0.0.0.0"
_CONNECT_SECONDS = 30
_LONGEST_HEAD = 64 * 1024
_MOST_REFUSALS = 50
_HOP_HEADER = re.compile(rb"(?i)(proxy-[\w-]+|connection|keep-alive):")


def proxy_environment(env: Mapping[str, str]) -> dict[str, str]:
    address = f"http://127.0.0.1:{PROXY_PORT}"
    pointed = {name: value for name, value in env.items() if not re.fullmatch(r"(?i)\w+_proxy", name)}
    for name in ("http_proxy", "https_proxy"):
        pointed |= dict.fromkeys((name, name.upper(), f"YARN_{name.upper()}"), address)
    # These outrank a proxy in the user's own settings, which can't be reached from inside.
    pointed |= dict.fromkeys(("npm_config_proxy", "npm_config_https_proxy"), address)
    java = " ".join(
        f"-D{each}.proxyHost=127.0.0.1 -D{each}.proxyPort={PROXY_PORT}" for each in ("http", "https")
    )
    for name in ("MAVEN_OPTS", "GRADLE_OPTS"):
        pointed[name] = f"{env.get(name, '')} {java} -Daether.connector.http.useSystemProperties=true".strip()
    return pointed | {"no_proxy": _LOOPBACK, "NO_PROXY": _LOOPBACK}


def is_listening(port: int) -> bool:
    """Says whether a server has that port of this machine's loopback. It makes no connection."""
    for family, address in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
        try:
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((address, port))
        except OSError as error:
            if "in use" in str(error):
                return True
    return False


class Proxy:
    def __init__(self, allowed: Iterable[str], ports: Iterable[int], env: Mapping[str, str]) -> None:
        """`env` is the user's, and may name a proxy of their own to go through."""
        destinations = [each for each in map(destination_of, allowed) if each]
        self._allowed = [each for each in destinations if not each.is_loopback]
        # Where no server is up, a program should find the port closed, as it would outside.
        local = (each.port or 80 for each in destinations if each.is_loopback)
        self.ports = sorted(
            {*ports, *(port for port in local if port >= 1024 and is_listening(port))} - {PROXY_PORT}
        )
        self.refused: list[str] = []
        self._env = env
        self._open: set[socket.socket] = set()
        self._is_closed = False
        self._stop: socket.socket | None = None

    def serve(self, listeners: list[socket.socket]) -> None:
        self._stop, stopped = socket.socketpair()
        threading.Thread(target=self._accept, args=(listeners, stopped), name="proxy", daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        if self._stop:
            self._stop.close()
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self, listeners: list[socket.socket], stopped: socket.socket) -> None:
        with selectors.DefaultSelector() as selector:
            for each in (*listeners, stopped):
                each.setblocking(False)
                selector.register(each, selectors.EVENT_READ, each)
            while not self._is_closed:
                for key, _ in selector.select():
                    with suppress(OSError):
                        client = key.data.accept()[0]
                        threading.Thread(target=self._handle, args=(client,), daemon=True).start()
        for each in (*listeners, stopped):
            each.close()

    def _handle(self, client: socket.socket) -> None:
        server = None
        self._open.add(client)
        try:
            port = client.getsockname()[1]
            server = self._answer(client) if port == PROXY_PORT else _connect("localhost", port)
            if server:
                self._open.add(server)
                if not self._is_closed:
                    _relay(client, server)
        except OSError:
            pass  # Either end has gone, and the program sees its connection close.
        finally:
            for connection in filter(None, (client, server)):
                self._open.discard(connection)
                connection.close()

    def _answer(self, client: socket.socket) -> socket.socket | None:
        """Reads one request. Returns the server that the rest of the connection is for."""
        head, body = _read_head(client)
        request_line, *headers = head.split(b"\r\n")
        words = request_line.decode("latin-1").split(" ")
        is_tunnel = words[0] == "CONNECT"
        is_proper = len(words) == 3 and (is_tunnel or words[1].startswith("http://"))
        wanted = destination_of(words[1]) if is_proper else None
        if wanted is None or wanted.host.startswith("*"):
            _reply(client, "400 Bad Request", "This is the proxy of ZQK's sandbox.")
            return None
        try:
            upstream = self._upstream(wanted, is_tunnel)
            server = self._dial(wanted, upstream)
        except OSError as error:
            _reply(client, "502 Bad Gateway", f"Can't connect to {wanted}: {error}.")
            return None
        if server is None:
            if str(wanted) not in self.refused and len(self.refused) < _MOST_REFUSALS:
                self.refused.append(str(wanted))
            _reply(client, f"403 {REFUSAL}", f"{REFUSAL}: {wanted} is not among its hosts.")
            return None
        if is_tunnel and not upstream:
            client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            server.sendall(body)
        else:
            server.sendall(_passed_on(words, headers, upstream) + body)
        return server

    def _dial(self, wanted: Destination, upstream: SplitResult | None) -> socket.socket | None:
        """Returns None for a destination that is not allowed."""
        port = wanted.port or 80
        if wanted.is_loopback:
            return _connect("localhost", port) if port in self.ports else None
        matches = [each for each in self._allowed if each.covers(wanted)]
        if not matches:
            return None
        if upstream:
            return _connect(upstream.hostname or "", upstream.port or 80)
        addresses = [
            str(each[4][0]) for each in socket.getaddrinfo(wanted.host, port, type=socket.SOCK_STREAM)
        ]
        if all(each.host != wanted.host for each in matches):
            # Anyone may own a name under a wildcard, and point it at this machine.
            addresses = [each for each in addresses if not _is_of_this_machine(each)]
        for address in addresses[:-1]:
            with suppress(OSError):
                return _connect(address, port)
        return _connect(addresses[-1], port) if addresses else None

    def _upstream(self, wanted: Destination, is_tunnel: bool) -> SplitResult | None:
        name = "https_proxy" if is_tunnel else "http_proxy"
        address = self._env.get(name) or self._env.get(name.upper())
        if not address or wanted.is_loopback:
            return None
        direct = (self._env.get("no_proxy") or self._env.get("NO_PROXY") or "").lower().split(",")
        for suffix in (each.strip().partition(":")[0] for each in direct):
            if suffix == "*" or (suffix and f".{wanted.host}".endswith(f".{suffix.lstrip('*.')}")):
                return None
        return urlsplit(address if "://" in address else f"http://{address}")


def _is_of_this_machine(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified:
        return True
    with (
        suppress(OSError),
        socket.socket(socket.AF_INET if parsed.version == 4 else socket.AF_INET6) as probe,
    ):
        probe.bind((address, 0))
        return True
    return False


def _connect(host: str, port: int) -> socket.socket:
    server = socket.create_connection((host, port), _CONNECT_SECONDS)
    server.settimeout(None)  # A model may think in silence for many minutes.
    return server


def _read_head(client: socket.socket) -> tuple[bytes, bytes]:
    received = b""
    while b"\r\n\r\n" not in received:
        chunk = client.recv(16384)
        if not chunk or len(received) > _LONGEST_HEAD:
            raise ConnectionAbortedError
        received += chunk
    head, _, body = received.partition(b"\r\n\r\n")
    return head, body


def _passed_on(words: list[str], headers: list[bytes], upstream: SplitResult | None) -> bytes:
    """A plain request closes its connection, since the next one on it might be for another host."""
    method, target, version = words
    headers = [line for line in headers if not _HOP_HEADER.match(line)]
    if method != "CONNECT":
        headers.append(b"Connection: close")
    if not upstream:
        target = "/" + re.sub(r"^http://[^/?#]*/?", "", target)
    elif upstream.username:
        sign_in = f"{unquote(upstream.username)}:{unquote(upstream.password or '')}"
        headers.append(b"Proxy-Authorization: Basic " + base64.b64encode(sign_in.encode()))
    return b"\r\n".join([f"{method} {target} {version}".encode("latin-1"), *headers, b"", b""])


def _reply(client: socket.socket, status: str, text: str) -> None:
    body = f"{text}\n".encode()
    head = (
        f"HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {len(body)}\r\nConnection: close"
    )
    client.sendall(head.encode() + b"\r\n\r\n" + body)


def _relay(client: socket.socket, server: socket.socket) -> None:
    for connection in (client, server):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sending = threading.Thread(target=_copy, args=(client, server), daemon=True)
    sending.start()
    _copy(server, client)
    sending.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            target.sendall(chunk)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
