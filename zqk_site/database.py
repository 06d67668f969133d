"""Which database ZQK uses, from ZQK_DATABASE_URL alone."""

from pathlib import Path
from typing import Any

import dj_database_url

from supervision.engine.errors import Refused


def database_settings(url: str, home: Path) -> dict[str, Any]:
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
    return parsed | {"OPTIONS": {"connect_timeout": 10} | parsed.get("OPTIONS", {})}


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
