"""Which database ZQK uses, from ZQK_DATABASE_URL alone."""

from pathlib import Path
from typing import Any

import dj_database_url

from supervision.engine.errors import Refused


def database_settings(url: str, home: Path, lease_seconds: int) -> dict[str, Any]:
    if not url:
        return _sqlite(home / "zqk.sqlite3")
    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url))
    except (ValueError, KeyError):
        parsed = {}
    if parsed.get("ENGINE") == "django.db.backends.sqlite3":
        return _sqlite(Path(parsed["NAME"]))
    if parsed.get("ENGINE") != "django.db.backends.postgresql":
        raise Refused(
            "ZQK_DATABASE_URL is not a PostgreSQL address. "
            "Write it as postgresql://USER:PASSWORD@HOST:5432/NAME, or unset it to use SQLite."
        )
    defaults = {
        "connect_timeout": 10,
        # A server that vanishes is noticed in half a minute, not in the system's two hours.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 4,
        "tcp_user_timeout": 30_000,
        # A process that is paused in a transaction would otherwise hold its rows, and so everyone, for good.
        "options": f"-c idle_in_transaction_session_timeout={lease_seconds}s",
    }
    return parsed | {"OPTIONS": defaults | parsed.get("OPTIONS", {})}


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {
            # A deferred transaction that later writes fails at once with "database is locked".
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL",
        },
    }
