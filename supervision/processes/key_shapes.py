"""Recognising keys by their form alone."""

import re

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
    "zqk_": r"[0-9a-f]{64}",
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


def _key_patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Each with the text that must be there for it to match, which is quicker to look for."""
    by_anchor: dict[str, list[str]] = {}
    for prefix in _KEY_SHAPES:
        by_anchor.setdefault(next(char for char in "-_AJ9" if char in prefix), []).append(prefix)
    return [
        (prefixes[0] if len(prefixes) == 1 else anchor, _shapes_around(anchor, prefixes))
        for anchor, prefixes in by_anchor.items()
    ]


_KEYS = _key_patterns()
_PREFIXES = tuple(_KEY_SHAPES)
# `{password}`, `$PASSWORD`, `%s` and `<password>` are code that builds a URL.
_URL_PASSWORD = re.compile(r"""(://[^\s:/@"'\\]{0,200}+:)(?![{$<*]|%[s(])[^\s/"'\\]{1,300}(?=@)""")
# A key in place of the user's name, as in a Sentry DSN, and one in a query.
_URL_KEY = re.compile(r"(https?://)(?=[A-Za-z_-]{0,40}\d)[\w-]{20,300}+(?=@|:[^\s/@]*+@)", re.ASCII)
_QUERY_KEY = re.compile(
    r"""(://[^\s"'?]{1,500}+\?(?:[^\s"'&]{0,500}+&){0,20}?"""
    r"(?i:[\w-]{0,20}(?:token|secret|password|signature)|api[_-]?key|key|sig)=)"
    r"(?=[A-Za-z_.%-]{0,40}\d)[\w.~%+/-]{16,}+=*",
    re.ASCII,
)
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
REST_OF_PRIVATE_KEY = re.compile(_KEY_LINES)
OPEN_PRIVATE_KEY = re.compile(rf"{_KEY_HEADER}{_BREAK}*+(?:{re.escape(MASK)}{_BREAK}*+)?\Z")
HELD_CHARS = 4096
_LONGEST_LABEL = 24
_OPENINGS = (*_PREFIXES, "https:", "Bearer ", "-----BEGIN", *(label for label, _ in _LABELLED))
_HALF_OPENINGS = sorted({opening[:size] for opening in _OPENINGS for size in range(1, len(opening))})
_UNFINISHED = re.compile(
    rf"{_BOUNDARY.format('')}(?:(?:{'|'.join(map(re.escape, _PREFIXES))})[\w.-]*+|Bearer [\w.~+/-]*+"
    rf"""|(?:{"|".join(label for label, _ in _LABELLED)})[\\"' =:]*+[\w/+]*+"""
    rf"|{'|'.join(map(re.escape, _HALF_OPENINGS))})\Z|(?:https?)?(?:://[^\s\"']*+|:/?)\Z"
)


def mask_shapes(text: str) -> str:
    for needed, pattern in _KEYS:
        if needed in text:
            text = _mask_keys(pattern, text)
    in_addresses = [("@", _URL_PASSWORD), ("@", _URL_KEY), ("://", _QUERY_KEY)]
    for needed, pattern in [*in_addresses, ("Bearer ", _BEARER), *_LABELLED]:
        if needed in text:
            text = pattern.sub(rf"\1{MASK}", text)
    return text


def mask_private_keys(text: str) -> str:
    return _PRIVATE_KEY.sub(rf"\1{MASK}", text) if "PRIVATE KEY" in text else text


def unfinished_shape(text: str) -> int:
    """Where the text's end may be the start of a key; its length if nowhere."""
    last_words = text.rfind(" ", 0, max(text.rfind(" "), 0)) - _LONGEST_LABEL
    match = _UNFINISHED.search(text, max(len(text) - HELD_CHARS, text.rfind("\n") + 1, last_words))
    return match.start() if match else len(text)


def _mask_keys(pattern: re.Pattern[str], text: str) -> str:
    pieces, done = [], 0
    for match in pattern.finditer(text):
        at = match.start()
        starts = (at - back for back in range(min(at - done, 12), -1, -1))
        start = next((start for start in starts if text.startswith(_PREFIXES, start)), at)
        pieces += [text[done:start], MASK]
        done = match.end()
    return "".join([*pieces, text[done:]]) if pieces else text
