"""All of the command's printing, so that no one's text can drive the terminal."""

import json
import sys

from supervision.engine.text import printable


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def say_json(value: object) -> None:
    print(json.dumps(value, default=str), flush=True)
