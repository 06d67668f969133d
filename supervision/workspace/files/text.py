"""Reads text files as people's editors save them."""

import json
from pathlib import Path

from supervision.engine.errors import Refused

MAX_TEXT_BYTES = 4 * 1024 * 1024


def detect_encoding(head: bytes) -> str:
    """Returns UTF-8, UTF-16 or UTF-32, by the byte-order mark or else by the first character's zero bytes.

    JSON allows just these encodings, so its detector fits. A statistical one misreads short files.
    """
    return json.detect_encoding(head)


def read_text(path: Path) -> str:
    """Returns the file's text with plain newlines, or raises a refusal that names the file and the cause."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    return decode_text(content, path)


def decode_text(content: bytes, path: Path | str) -> str:
    """`path` is only for messages."""
    if len(content) > MAX_TEXT_BYTES:
        raise Refused(f"{path} is over {MAX_TEXT_BYTES >> 20} MB, the limit for this file. Shorten it.")
    try:
        text = content.decode(detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refused(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_present(path: Path) -> bool:
    """Whether an optional file is there. Anything but a regular file is refused: a pipe would hang."""
    try:
        if path.exists() and not path.is_file():
            raise Refused(f"{path} is not a regular file. Replace it with one, or remove it.")
        return path.exists()
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path | str, error: OSError) -> Refused:
    return Refused(f"Can't read {path}: {error.strerror}. Check the path and its permissions.")
