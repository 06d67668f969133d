"""Which values in an environment or a .env file are secrets."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

MIN_SECRET_CHARS = 8
_MAX_ENV_FILE_BYTES = 1024 * 1024

_SECRET_NAME = re.compile(
    r"SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:TOKEN|APIKEY)(?:_|$)|_PWD$"
    r"|(?:^|_)(?:KEYS?|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|SALT|WEBHOOK)(?:_|$)"
)
# GIT_CONFIG_KEY_0, TOKEN_FILE and AUTH_USER_MODEL are about a secret, or none at all.
_HARMLESS_NAME = re.compile(
    r"^GIT_CONFIG_KEY_|PUBLIC|PUBLISHABLE|(?<!WEBHOOK)_UR[LI]$"
    r"|_(?:FILE|PATH|DIR|SOCK|NAME|ID|TYPE|MODE|MODEL|METHOD|HEADER|PREFIX|HOST|DOMAIN|USER|USERNAME|EMAIL"
    r"|BACKENDS?|PROVIDER|ALGORITHM|TTL|TIMEOUT|EXPIRY|LENGTH|LIMIT|ENDPOINT|REGION)$"
)
# Masking "postgres" or "test-secret" would blank out ordinary words in code and logs.
_PLAIN_WORD = r"(?:test(?:ing)?|dev(?:elopment)?|local|dummy|fake|example|secret|password|key|token|api|my)"
_TRIVIAL_VALUE = re.compile(
    rf"(?:{_PLAIN_WORD}[-_ ]?){{1,4}}|postgres(?:ql)?|change[-_]?me|placeholder|undefined|disabled|required"
    r"|optional|localhost|production|(?:not|un)[-_ ]?(?:needed|set|used)|[\d.]{,10}|(.)\1*|\$\{?\w+\}?",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?:~|\.{1,2})/.*|/(?:[a-z._-]+|Users)/.*")
_URL_PASSWORD = re.compile(r"://[^\s:/@]*:([^\s/]+)@")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*))""", re.MULTILINE
)


def secrets_in(name: str, value: str) -> Iterator[str]:
    candidates = [form for password in _URL_PASSWORD.findall(value) for form in (password, unquote(password))]
    if _SECRET_NAME.search(name.upper()) and not _HARMLESS_NAME.search(name.upper()):
        candidates.append(value.strip())
    for candidate in candidates:
        if not (_TRIVIAL_VALUE.fullmatch(candidate) or _PATH.fullmatch(candidate)):
            yield candidate


def read_env_file(path: Path) -> list[tuple[str, str]]:
    """Its assignments; none if it is a folder or can't be read."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MAX_ENV_FILE_BYTES)
    except OSError:
        return []
    return [
        (name, double.replace("\\n", "\n").replace('\\"', '"') or single or bare.partition(" #")[0].strip())
        for name, double, single, bare in _ASSIGNMENT.findall(text)
    ]
