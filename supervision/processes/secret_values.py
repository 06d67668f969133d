"""Which of the named values in an environment or a settings file are secrets, and how sure that is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import unquote

MIN_SECRET_CHARS = 8
_LEAST_PHRASE_CHARS = 16

_SECRET_NAME = re.compile(
    r"SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:TOKEN|APIKEY)(?:_|$)|_PWD$"
    r"|(?:^|_)(?:KEYS?|PASS|PAT|AUTH|AUTHORIZATION|COOKIE|SALT|WEBHOOK)(?:_|$)"
)
# DB_PASSWORD is a password, while PASSWORD_RESET_SUBJECT may be anything.
_SURE_NAME = re.compile(
    r"(?:SECRET|PASSW(?:OR)?D|PASSPHRASE|TOKEN|APIKEY|(?:^|_)(?:KEY|PASS|PWD|PAT|SALT))"
    r"(?:_(?:\d+|BASE|VALUE|B(?:ASE)?64|DEV|TEST|STAGING|PROD|PRODUCTION|LIVE))?$"
)
# These name a place in a table or a cache, unless their value is plainly random.
_LOOKUP_KEY = re.compile(
    r"^KEYS?$|(?:^|_)(?:CACHE|SORT|PRIMARY|FOREIGN|PARTITION|ROUTING|STORAGE|HASH|RANGE|OBJECT|PROJECT|INDEX"
    r"|GROUP|ORDER|UNIQUE|LOOKUP|QUEUE|LOCK|FLAG|FEATURE|CONFIG|SETTINGS?|LOCALE|THEME|REDIS|S3|HOT)_KEYS?$"
)
# GIT_CONFIG_KEY_0, TOKEN_FILE and AUTH_USER_MODEL are about a secret, or none at all.
_HARMLESS_NAME = re.compile(
    r"^GIT_CONFIG_KEY_|PUBLIC|PUBLISHABLE|(?<!WEBHOOK)_UR[LI]$"
    r"|_(?:FILE|PATH|DIR|SOCK|NAME|ID|TYPE|MODE|MODEL|METHOD|HEADER|PREFIX|HOST|DOMAIN|USER|USERNAME|EMAIL"
    r"|BACKENDS?|PROVIDER|ALGORITHM|TTL|TIMEOUT|EXPIRY|LENGTH|LIMIT|ENDPOINT|REGION|ARN|VERSION)$"
)
# Masking "postgres" or "test-secret" would blank out ordinary words in code and logs.
_PLAIN_WORD = r"(?:test(?:ing)?|dev(?:elopment)?|local|dummy|fake|example|secret|password|key|token|api|my)"
_TRIVIAL_VALUE = re.compile(
    rf"(?:{_PLAIN_WORD}[-_ ]?){{1,4}}|postgres(?:ql)?|change[-_]?me|placeholder|undefined|disabled|required"
    r"|optional|localhost|production|(?:not|un)[-_ ]?(?:needed|set|used)|[\d.]{,10}|(.)\1*|\$\{?\w+\}?"
    r"|\$?\{.*\}|<.*>|your[-_ ][a-z_ -]+|(?:change|replace)[-_ ](?:me|this)[a-z_ -]*",
    re.IGNORECASE,
)
_PATH = re.compile(r"(?:~|\.{1,2})/.*|/(?:[a-z._-]+|Users)/.*|[\w./-]+\.(?:json|pem|key|p12|jks|ya?ml|txt)")
_WORDS = re.compile(r"[^\W\d]+(?:[ .,:'-]+[^\W\d]+)*[.?!]?")

_ADDRESS = re.compile(r"(?:jdbc:)?[a-z][a-z0-9+.-]*://\S*", re.IGNORECASE)
_ADDRESS_PASSWORD = re.compile(r"://[^\s:/@]*:([^\s/]+)@|^\w+:([^\s/]+)@(?:tcp|unix)\(")
_ADDRESS_USER = re.compile(r"://([^\s:/@]+)(?::[^\s/]*)?@")
_PARAMETER = re.compile(r"(?:^|[?&; ])([\w-]+)=([^\s&;]+)")
_SIGNATURE_NAME = re.compile(r"(?:^|_)(?:SIG|SIGNATURE|CODE)$")
# Whoever knows the path of such an address may use it.
_PRIVATE_PATH = re.compile(r"hook|rpc|dsn|telegram|infura|alchemy", re.IGNORECASE)


class Sign(Enum):
    """This says what shows that a text holds the secret, and not just the same word."""

    VALUE = auto()
    VALUE_BESIDE_NAME = auto()
    NOTHING = auto()  # It may be an ordinary setting. It is masked in output, and that is all.


@dataclass(frozen=True)
class Secret:
    name: str
    value: str
    sign: Sign = Sign.VALUE


def is_secret_name(name: str) -> bool:
    name = _as_variable(name)
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def secrets_in(name: str, value: str) -> Iterator[Secret]:
    """Yields the value if it is a secret, and the keys inside it if it is an address."""
    value = value.strip()
    found = [
        Secret(name, form, sign) for key, sign in _keys_inside(name, value) for form in {key, unquote(key)}
    ]
    if not _ADDRESS.fullmatch(value) and (sign := _sign_by_name(name, value)):
        found.append(Secret(name, value, sign))
    for secret in found:
        is_plain = _TRIVIAL_VALUE.fullmatch(secret.value) or _PATH.fullmatch(secret.value)
        if len(secret.value) >= MIN_SECRET_CHARS and not is_plain:
            yield secret


def _sign_by_name(name: str, value: str) -> Sign | None:
    if not is_secret_name(name):
        return None
    name = _as_variable(name)
    if _looks_random(value):
        return Sign.VALUE
    if _LOOKUP_KEY.search(name):
        return None
    return _sign_of_password(value) if _SURE_NAME.search(name) else Sign.NOTHING


def _sign_of_password(value: str) -> Sign:
    could_be_prose = _WORDS.fullmatch(value) and (len(value) < _LEAST_PHRASE_CHARS or " " in value)
    return Sign.VALUE_BESIDE_NAME if could_be_prose else Sign.VALUE


def _keys_inside(name: str, value: str) -> Iterator[tuple[str, Sign]]:
    """Reads a URL, or a connection string such as `Server=db;Password=...`."""
    for in_url, in_go_dsn in _ADDRESS_PASSWORD.findall(value):
        yield in_url or in_go_dsn, _sign_of_password(in_url or in_go_dsn)
    if "PUBLIC" in name.upper():
        return
    for parameter, key in _PARAMETER.findall(value):
        is_signature = _SIGNATURE_NAME.search(_as_variable(parameter)) and _looks_random(key)
        if sign := Sign.VALUE if is_signature else _sign_by_name(parameter, key):
            yield key, sign
    has_private_path = _PRIVATE_PATH.search(f"{name} {value}")
    for user in _ADDRESS_USER.findall(value):
        is_sentry_key = has_private_path and value.startswith("http") and len(user) >= _LEAST_PHRASE_CHARS
        if is_sentry_key or _looks_random(user):
            yield user, Sign.VALUE
    if has_private_path and _ADDRESS.fullmatch(value):
        for part in value.partition("?")[0].split("/")[3:]:
            if len(part) >= _LEAST_PHRASE_CHARS and (_looks_random(part) or part.isalnum()):
                yield part, Sign.VALUE if _looks_random(part) else Sign.VALUE_BESIDE_NAME


def _looks_random(value: str) -> bool:
    """Words have few changes between letters and digits, or from small letters to capitals."""
    for part in re.findall(r"[A-Za-z0-9]{8,}", value):
        if len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", part)) >= 3:
            return True
        if len(re.findall(r"[a-z][A-Z]", part)) >= max(4, len(part) / 6):
            return True
    return bool(re.search(r"[0-9a-f]{24}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}", value))


def _as_variable(name: str) -> str:
    """`clientSecret` and `client-secret` both become CLIENT_SECRET."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W", "_", name).upper()
