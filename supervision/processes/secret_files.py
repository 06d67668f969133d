"""Reading the secrets in a .env file, a settings file of any common format, or a key's own file."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from supervision.processes.secret_values import Secret, secrets_in

_MOST_BYTES = 1024 * 1024
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".php", ".go", ".rs", ".java", ".kt", ".swift", ".cs")

_QUOTED = r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)')"""
# These are the lines of .env, INI, YAML, .properties and .npmrc files.
_ASSIGNMENT = re.compile(
    rf"^[ \t]*+(?:export[ \t]+|- |//\S+?/:)?([\w.-]++)[ \t]*+(?:=|: )[ \t]*+(?:{_QUOTED}|(.*))", re.MULTILINE
)
# These are the pairs of JSON and of code, wherever they are on a line.
_QUOTED_PAIR = re.compile(rf"""(?<![\w.-])([\w.-]++)["']?\]?[ \t]*+(?:=>|[:=])[ \t]*+{_QUOTED}""")
_ELEMENT = re.compile(r"<([\w.-]++)>([^<\n]++)</")
_NETRC = re.compile(r"\b(password)\s+(\S+)")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/=\s]{40,}+-----END [A-Z ]+-----")


def secrets_in_file(path: Path) -> tuple[Secret, ...]:
    """A folder has none, and neither has a file that can't be read."""
    try:
        status = path.stat()
        return _read(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if path.is_file() else ()
    except OSError:
        return ()


@lru_cache(maxsize=2000)
def _read(path: Path, *_stamp: int) -> tuple[Secret, ...]:
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES)
    text = content.decode(json.detect_encoding(content), errors="replace").replace("\r\n", "\n")
    if "\0" in text:
        return ()
    found = [secret for name, value in _named_values(path, text) for secret in secrets_in(name, value)]
    found += [Secret(path.name, key) for key in _PRIVATE_KEY.findall(text)]
    return tuple(dict.fromkeys(found))


def _named_values(path: Path, text: str) -> Iterator[tuple[str, str]]:
    if path.suffix not in _CODE:
        for name, double, single, bare in _ASSIGNMENT.findall(text):
            yield name, _unescaped(double) or single or bare.partition(" #")[0]
    for name, double, single in _QUOTED_PAIR.findall(text):
        yield name, _unescaped(double) or single
    yield from _ELEMENT.findall(text)
    if path.name.endswith("netrc"):
        yield from _NETRC.findall(text)
    if re.fullmatch(r"[^\s=]+=*\s*", text):  # The file's name is all that names it, as with master.key.
        yield path.name.removesuffix(".txt"), text


def _unescaped(value: str) -> str:
    return value.replace("\\n", "\n").replace('\\"', '"').replace("\\/", "/")
