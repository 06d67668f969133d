"""The ports of this machine that a project's own files name. Its tests may need a server there."""

import re
from pathlib import Path

from supervision.processes.sandbox.tool_settings import read_settings

_FILES = (
    *("*compose*.y*ml", ".env*", "*/.env*", ".github/workflows/*.y*ml", "config/database.yml"),
    *("tox.ini", "pytest.ini", "setup.cfg", "pyproject.toml", "package.json", "Makefile", "alembic.ini"),
    *("conftest.py", "*/conftest.py", "*/settings*.py", "*/settings/*.py"),
)
_LOOPBACK = r"(?:localhost|127\.0\.0\.1|\[::1\])"
_PORT = re.compile(
    rf"{_LOOPBACK}:(\d{{4,5}})\b"
    r"""|(?:\w_PORT|PGPORT|["']PORT["']|\bpublished|^\s+port)["']?\s*[=:]\s*["']?(\d{4,5})\b"""
    r"""|(?:^\s*-\s*|[\[,]\s*)["']?(?:[\d.]+:|\$\{\w+:-)?(\d{4,5})\}?:\d{2,5}\b""",  # This is a container's.
    re.MULTILINE,
)
_USUAL_PORTS = {"postgres": 5432, "mysql": 3306, "redis": 6379, "mongodb": 27017, "amqp": 5672}
_WITH_USUAL_PORT = re.compile(rf"\b({'|'.join(_USUAL_PORTS)})[\w+]*://(?:[^\s/]*@)?{_LOOPBACK}(?![:\w.])")


def named_ports(root: Path) -> dict[int, str]:
    """Returns each port, with the first file that names it."""
    found: dict[int, str] = {}
    for file in (file for pattern in _FILES for file in sorted(root.glob(pattern))):
        text = re.sub(r"(?m)^\s*#.*", "", read_settings(file))
        ports = [int("".join(groups)) for groups in _PORT.findall(text)]
        ports += [_USUAL_PORTS[scheme] for scheme in _WITH_USUAL_PORT.findall(text)]
        for port in ports:
            if 1024 <= port < 65536:
                found.setdefault(port, file.relative_to(root).as_posix())
    return found
