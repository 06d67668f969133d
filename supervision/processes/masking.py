"""Hiding keys and passwords in a program's output before it is stored or shown."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from supervision.processes.environment import user_environment
from supervision.processes.secret_values import MIN_SECRET_CHARS, read_env_file, secrets_in

MASK = "[masked]"

_WORDS = r"(?:[a-z]{1,14}\d{0,2}[-_]){1,12}[a-z]{0,14}\d{0,3}(?![\w-])"  # such as a CSS class or a branch
# A key's prefix, and the pattern of what follows it.
_KEY_SHAPES = {
    "sk-": rf"(?:ant|proj|or|svcacct|admin)-[\w-]{{16,}}|(?!{_WORDS})[\w-]{{20,}}",
    "xai-": r"[A-Za-z0-9]{32,}",
    "glpat-": r"[\w-]{20,}",
    "pypi-": r"AgE[\w-]{40,}",
    **dict.fromkeys(("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"), r"\d[A-Za-z0-9-]{10,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "gsk_", "npm_", "hf_"), r"[A-Za-z0-9]{30,}"),
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{20,}"),
    "github_pat_": r"\w{30,}",
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w.-]{30,}",
    "eyJ": r"[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]*",
}
# At a word's start, which in JSON or coloured output may follow an escape sequence.
_BOUNDARY = r"(?:(?<![A-Za-z0-9]{0})|(?<=\\[nrt]{0})|(?<=[\d\[]m{0})|(?<=\[K{0}))"


def _shapes_around(anchor: str, prefixes: list[str]) -> re.Pattern[str]:
    """Match from one character inside the prefix: `re` finds a literal far faster than a choice."""
    branches = []
    for prefix in prefixes:
        before, _, after = prefix.rpartition(anchor) if anchor in "-_" else prefix.partition(anchor)
        branches.append(
            f"(?<={re.escape(before + anchor)}){re.escape(after)}"
            f"{_BOUNDARY.format(re.escape(prefix))}(?:{_KEY_SHAPES[prefix]})"
        )
    quick_look = r"(?=[A-Za-z0-9][\w-]{10})" if anchor in "-_" else ""
    return re.compile(f"{anchor}{quick_look}(?:{'|'.join(branches)})", re.ASCII)


def _key_patterns() -> list[re.Pattern[str]]:
    by_anchor: dict[str, list[str]] = {}
    for prefix in _KEY_SHAPES:
        by_anchor.setdefault(next(char for char in "-_AJ9" if char in prefix), []).append(prefix)
    return [_shapes_around(anchor, prefixes) for anchor, prefixes in by_anchor.items()]


_KEYS = _key_patterns()
_PREFIXES = tuple(_KEY_SHAPES)
# `{password}`, `$PASSWORD`, `%s` and `<password>` are code that builds a URL.
_URL_PASSWORD = re.compile(r"""(://[^\s:/@"'\\]{0,200}+:)(?![{$<*]|%[s(])[^\s/"'\\]{1,300}(?=@)""")
_BEARER = re.compile(r"(Bearer )(?=[A-Za-z_.-]{0,40}\d)[\w.~+/-]{20,}=*", re.ASCII)
_LABELLED = [
    (label, re.compile(rf"""({label}[\\"' ]{{0,3}}[=:][\\"' ]{{0,3}})[A-Za-z0-9/+]{{40,}}=*"""))
    for label in ("aws_secret_access_key", "AWS_SECRET_ACCESS_KEY", "SecretAccessKey")
]

_KEY_HEADER = r"BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Between a key's lines: newlines, as they are or as JSON spells them, and a file viewer's line numbers.
_BREAK = r"(?:[ \t\r\n]|\\{1,2}[rn]|\d{1,6}(?:\t|\\t|→|\\u2192))"
# Only base64 and its headers are taken, so code that merely names the BEGIN line is left alone.
_KEY_LINES = (
    rf"(?:{_BREAK}*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.-]*+|[A-Za-z0-9+/=]{{40,}}+"
    rf"|[A-Za-z0-9+/=]++(?={_BREAK}*+(?:-----END|=\S{{4}}\s|(?<=\n)\Z))|[A-Za-z0-9+/]++==?(?=\s)))++"
)
_PRIVATE_KEY = re.compile(rf"({_KEY_HEADER}{_BREAK}*+){_KEY_LINES}")
_REST_OF_PRIVATE_KEY = re.compile(_KEY_LINES)
_OPEN_PRIVATE_KEY = re.compile(rf"{_KEY_HEADER}{_BREAK}*+(?:{re.escape(MASK)}{_BREAK}*+)?\Z")
_HELD_CHARS = 4096
_LONGEST_LABEL = 24
_CONTEXT_CHARS = 3  # enough to tell whether a block starts in the middle of a word
_OPENINGS = (*_PREFIXES, "Bearer ", "-----BEGIN", *(label for label, _ in _LABELLED))
_HALF_OPENINGS = sorted({opening[:size] for opening in _OPENINGS for size in range(1, len(opening))})
_UNFINISHED = re.compile(
    rf"{_BOUNDARY.format('')}(?:(?:{'|'.join(map(re.escape, _PREFIXES))})[\w.-]*+|Bearer [\w.~+/-]*+"
    rf"""|(?:{"|".join(label for label, _ in _LABELLED)})[\\"' =:]*+[\w/+]*+"""
    rf"|{'|'.join(map(re.escape, _HALF_OPENINGS))})\Z|(?:://[^\s/@]*+|:/?)\Z"
)


class Masker:
    """Masks well-known shapes of key, and the given values. It keeps no state, so threads may share one.

    Valid JSON stays valid. Use `stream` for text that arrives in blocks.
    """

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = {form for secret in secrets for form in _forms_of(secret) if len(form) >= MIN_SECRET_CHARS}
        self._values = sorted(forms, key=len, reverse=True)

    @classmethod
    def for_environment(
        cls,
        env: Mapping[str, str] | None = None,
        *,
        env_files: Iterable[Path] = (),
        secrets: Iterable[str] = (),
    ) -> "Masker":
        """Knows the secrets in the user's environment (ZQK_* included), `env`, `env_files` and `secrets`."""
        variables = [*user_environment().items(), *(env or {}).items()]
        variables += [pair for path in env_files for pair in read_env_file(path)]
        return cls([*secrets, *(found for name, value in variables for found in secrets_in(name, value))])

    def mask(self, text: str) -> str:
        if "PRIVATE KEY" in text:
            text = _PRIVATE_KEY.sub(rf"\1{MASK}", text)
        for value in self._values:
            text = text.replace(value, MASK)
        for pattern in _KEYS:
            text = _mask_keys(pattern, text)
        if "@" in text:
            text = _URL_PASSWORD.sub(rf"\1{MASK}", text)
        for label, pattern in _LABELLED:
            if label in text:
                text = pattern.sub(rf"\1{MASK}", text)
        return _BEARER.sub(rf"\1{MASK}", text)

    def stream(self) -> "MaskedStream":
        return MaskedStream(self)

    def unfinished_from(self, text: str) -> int:
        """Where the text's end may be the start of a secret; its length if nowhere."""
        window = max(len(text) - _HELD_CHARS, text.rfind("\n") + 1)
        last_words = max(window, text.rfind(" ", 0, max(text.rfind(" "), 0)) - _LONGEST_LABEL)
        starts = [match.start()] if (match := _UNFINISHED.search(text, last_words)) else []
        for value in self._values:
            at = text.find(value[0], max(window, len(text) - len(value) + 1))
            while at >= 0 and not value.startswith(text[at:]):
                at = text.find(value[0], at + 1)
            if at >= 0:
                starts.append(at)
        start = min(starts, default=len(text))
        for value in self._values:  # never cut through a secret that is all there
            if 0 <= (at := text.find(value, max(start - len(value) + 1, 0))) < start:
                start = at
        return start


class MaskedStream:
    """Masks one pipe's blocks, even where a key runs from one block into the next."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._context = ""
        self._held = ""
        self._in_private_key = False

    def feed(self, block: str) -> str:
        text, start = self._context + self._held + block, len(self._context)
        cut = len(text) if text.endswith("\n") else max(self._unfinished_from(text), start)
        self._held = text[cut:]
        masked = self._mask(text[start:cut])
        self._context = (self._context + masked[-_CONTEXT_CHARS:])[-_CONTEXT_CHARS:].rpartition("\n")[2]
        return masked

    def finish(self) -> str:
        text, self._held = self._held, ""
        return self._mask(text)

    def _unfinished_from(self, text: str) -> int:
        """Among a private key's lines, only a whole one can be told from ordinary text."""
        line = text.rfind("\n") + 1
        near_a_key = self._in_private_key or "-----BEGIN" in text[-_HELD_CHARS:]
        return line if near_a_key and len(text) - line < _HELD_CHARS else self._masker.unfinished_from(text)

    def _mask(self, text: str) -> str:
        if self._in_private_key:
            rest = _REST_OF_PRIVATE_KEY.match(text)
            after = text[rest.end() :] if rest else text
            text = MASK + after if rest else text
            if not after.strip():
                return text
        text = self._masker.mask(self._context + text).removeprefix(self._context)
        self._in_private_key = bool(_OPEN_PRIVATE_KEY.search(text[-200:]))
        return text


def _forms_of(secret: str) -> list[str]:
    """As it is, as JSON spells it, and line by line, since a block may end between its lines."""
    lines = [line.strip() for line in secret.splitlines() if len(line) >= 20 and "-----" not in line]
    return [secret, json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1], *lines]


def _mask_keys(pattern: re.Pattern[str], text: str) -> str:
    pieces, done = [], 0
    for match in pattern.finditer(text):
        at = match.start()
        starts = (at - back for back in range(min(at - done, 12), -1, -1))
        start = next((start for start in starts if text.startswith(_PREFIXES, start)), at)
        pieces += [text[done:start], MASK]
        done = match.end()
    return "".join([*pieces, text[done:]]) if pieces else text
