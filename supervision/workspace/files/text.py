"""Reading text files as people's editors save them."""

import codecs
from pathlib import Path

from supervision.engine.errors import Refused

MAX_TEXT_BYTES = 4 * 1024 * 1024

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def detect_encoding(head: bytes) -> str:
    """The encoding that a file's first bytes show; UTF-8 where they show none."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    sample = head[:200]
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
        if len(sample) >= 4 and high_bytes.count(0) > len(high_bytes) * 0.7:
            return encoding
    return "utf-8"


def read_text(path: Path) -> str:
    """The file's text with plain newlines, or a refusal that names the file and the cause."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from error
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
