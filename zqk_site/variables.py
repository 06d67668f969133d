"""Reading ZQK_* variables, so that a wrong value is named before anything starts."""

import logging
import os
from datetime import timedelta
from urllib.parse import urlsplit

from supervision.engine.durations import parse_duration
from supervision.engine.errors import Refused

_LONGEST_TIME = timedelta(days=36_500)


def positive_number(name: str, default: int) -> int:
    text = os.environ.get(name) or str(default)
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
    level = (os.environ.get(name) or "WARNING").upper()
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
