"""Declares and reads the ZQK_* variables, so that a wrong value is named before anything starts."""

import logging
import os
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from supervision.engine.durations import parse_duration
from supervision.engine.errors import Refused

_LONGEST_TIME = timedelta(days=36_500)


@dataclass(frozen=True)
class Variable:
    about: str
    default: str = ""
    unset: str = ""  # This says in words what holds without the variable.


# `make docs` writes these into the manual.
VARIABLES = {
    "ZQK_HOME": Variable(
        "The folder for the database, worktrees, backups, secret key and `agents.toml`. "
        "Keep it on a local disk, because ZQK relies on file locks.",
        unset="`~/.local/share/zqk`; on macOS, `~/Library/Application Support/zqk`",
    ),
    "ZQK_DATABASE_URL": Variable(
        "A PostgreSQL database, as `postgresql://USER:PASSWORD@HOST:5432/NAME`.", unset="SQLite in the home"
    ),
    "ZQK_REDIS_URL": Variable(
        "A Redis server, as `redis://HOST:6379/0` or `rediss://`.", unset="queues in the home"
    ),
    "ZQK_PUBLIC_URL": Variable(
        "The address that people type, with no path. Links use it, and `https://` turns on the TLS settings.",
        unset="the address that ZQK listens on",
    ),
    "ZQK_ALLOWED_HOSTS": Variable(
        "Host names to answer to besides loopback, `--host` and the public address, with commas between."
    ),
    "ZQK_SECRET_KEY": Variable(
        "This signs sessions. Give 50 characters or more. Changing it signs everyone out.",
        unset="random, and kept in the home",
    ),
    "ZQK_SANDBOX": Variable(
        "The sandbox's mode where a project sets none. Use `off` on a machine that is itself the sandbox.",
        unset="`auto`",
    ),
    "ZQK_KEEP_OUTPUT": Variable("How long an ended run's output is kept, such as `30d`.", unset="for ever"),
    "ZQK_WORKER_SLOTS": Variable("How many runs one worker works on at once.", "64"),
    "ZQK_LEASE_SECONDS": Variable("How long a silent worker keeps its runs. Use one value everywhere.", "20"),
    "ZQK_LOG_LEVEL": Variable("`DEBUG`, `INFO`, `WARNING` or `ERROR`.", "WARNING"),
}


def positive_number(name: str) -> int:
    text = os.environ.get(name) or VARIABLES[name].default
    if not text.isdecimal() or int(text) < 1:
        raise _wrong(name, "a whole number above zero")
    return int(text)


def length_of_time(name: str) -> timedelta | None:
    if not (text := os.environ.get(name)):
        return None
    try:
        seconds = parse_duration(text)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _LONGEST_TIME.total_seconds():
        raise _wrong(name, 'a length of time with its unit, such as "30d" or "12h"')
    return timedelta(seconds=seconds)


def log_level(name: str) -> str:
    level = (os.environ.get(name) or VARIABLES[name].default).upper()
    if level not in logging.getLevelNamesMapping():
        raise _wrong(name, "DEBUG, INFO, WARNING or ERROR")
    return level


def web_origin(name: str) -> str:
    """As a browser would send it: in lower case, and with no default port."""
    if not (text := os.environ.get(name, "").strip().rstrip("/").lower()):
        return ""
    try:
        parts = urlsplit(text)
        is_origin = parts.hostname and parts.port != 0 and text == f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        is_origin = False
    if not is_origin or parts.scheme not in ("http", "https"):
        raise _wrong(name, "the address that people type, with no path, such as https://zqk.example.com")
    return text.removesuffix(":443" if parts.scheme == "https" else ":80")


def _wrong(name: str, wanted: str) -> Refused:
    return Refused(f'{name} is "{os.environ[name]}". Set it to {wanted}, or unset it.')
