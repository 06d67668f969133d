"""Saves people's files whole or not at all, as they had them, and never over an edit made meanwhile."""

import codecs
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.processes.atomic import atomic_write
from supervision.processes.locks import locked_folder
from supervision.workspace.files.text import MAX_TEXT_BYTES, detect_encoding, read_text, unreadable

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

ABSENT = "absent"

# Python's "utf-16" and "utf-32" write this machine's byte order, whatever they read.
_BIG_ENDIAN = {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF32_BE: "utf-32-be"}


class ChangedOnDisk(Refused):
    """The file is no longer as the person saw it."""


def fingerprint(path: Path) -> str:
    """Stands for the file's content now; ABSENT where there is no file. Take it before reading the file."""
    return _fingerprint(_content(path))


def save_text(path: Path, text: str, expected_fingerprint: str | None) -> str:
    """Replace or create the file, and return its new fingerprint. None saves over whatever is there."""
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with locked_folder(target.parent):
            old = _content(path)
            _refuse_if_changed(path, old, expected_fingerprint)
            new = _encoded_like(old or b"", text)
            if len(new) > MAX_TEXT_BYTES:
                raise Refused(f"{path} would be over {MAX_TEXT_BYTES >> 20} MB, the limit. Shorten it.")
            if new != old:
                with atomic_write(target) as draft:
                    draft.write_bytes(new)
    except OSError as error:
        raise Refused(
            f"Can't save {path}: {error.strerror}. It is as it was; check its permissions and the free space."
        ) from error
    return _fingerprint(new)


def edit_toml(
    path: Path,
    expected_fingerprint: str | None,
    mutate: Callable[["TOMLDocument"], object],
    validate: Callable[[str, Path], object],
) -> tuple[str, str]:
    """Apply `mutate`, keeping other keys and comments, and save if `validate` raises nothing.

    Returns the text before and after.
    """
    # These are slow to load, and most callers only save text.
    from supervision.workspace.files.toml_edits import edited_toml
    from supervision.workspace.files.toml_files import parse_toml

    content = _content(path)
    _refuse_if_changed(path, content, expected_fingerprint)
    before = "" if content is None else read_text(path)
    parse_toml(before, path)  # This gives the better message where the file is broken already.
    after = edited_toml(before, mutate)
    validate(after, path)
    save_text(path, after, _fingerprint(content))
    return before, after


def _content(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(MAX_TEXT_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unreadable(path, error) from error


def _fingerprint(content: bytes | None) -> str:
    return ABSENT if content is None else hashlib.sha256(content).hexdigest()


def _refuse_if_changed(path: Path, content: bytes | None, expected: str | None) -> None:
    if expected is not None and _fingerprint(content) != expected:
        raise ChangedOnDisk(
            f"{path} changed on disk since you opened it, so nothing was saved. "
            "Reload it and make your change again."
        )


def _encoded_like(old: bytes, text: str) -> bytes:
    encoding = detect_encoding(old)
    old_text = old.decode(encoding, errors="replace")
    text = text.replace("\r\n", "\n")
    if old_text.count("\r\n") * 2 > old_text.count("\n"):
        text = text.replace("\n", "\r\n")
    for mark, big_endian in _BIG_ENDIAN.items():
        if old.startswith(mark):
            return mark + text.encode(big_endian, errors="replace")
    return text.encode(encoding, errors="replace")
