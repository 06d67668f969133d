"""Hosts as the sandbox lists them: a name, `*.` and a domain, or an address, with or without a port."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_WEB_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"(\*\.)?[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63}){0,30}|[0-9a-f:.]{2,45}")


@dataclass(frozen=True)
class Destination:
    host: str
    port: int | None = None  # Without one, it stands for the web's two.

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port in (None, *_WEB_PORTS.values()) else f"{host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return self.host in LOOPBACK_HOSTS

    def covers(self, wanted: "Destination") -> bool:
        if wanted.port not in ([self.port] if self.port else _WEB_PORTS.values()):
            return False
        return wanted.host.endswith(self.host[1:]) if self.host.startswith("*.") else wanted.host == self.host


def destination_of(written: str) -> Destination | None:
    """Reads a host, or takes it from a whole address. Returns None for anything else."""
    text = written.strip()
    if not text.isascii() or not text.isprintable() or "\\" in text:
        return None
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        port = parts.port
    except ValueError:
        return None
    host = (parts.hostname or "").removesuffix(".")
    if port == 0 or not _HOST.fullmatch(host):
        return None
    return Destination(host, port or _WEB_PORTS.get(parts.scheme))
