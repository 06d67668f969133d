"""All of the command's printing, so that no one's text can drive the terminal."""

import getpass
import json
import os
import sys

from supervision.engine.text import printable


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, default=str), flush=True)


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def local_actor() -> str:
    """Returns the name that the audit trail gives the person at this terminal."""
    try:
        name = getpass.getuser()
    except (KeyError, OSError):
        name = f"user {os.getuid()}"
    return f"{printable(name)} (terminal)"
