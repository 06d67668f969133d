"""Which variables of the user's environment a program gets. This holds in every mode."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from supervision.processes.forge_tokens import holds_forge_token
from supervision.processes.key_shapes import mask_shapes
from supervision.processes.sandbox.grants import Purpose
from supervision.processes.secret_values import is_secret_name

# Each of these leads to a program that holds keys, or that runs commands outside the sandbox.
_LEADS_OUTSIDE = re.compile(
    r"SSH_(AUTH_SOCK|AGENT_PID)|GPG_AGENT_INFO|GNOME_KEYRING_\w+|KRB5CCNAME|DBUS_SESSION_BUS_ADDRESS"
    r"|(DOCKER|CONTAINER)_HOST|KUBECONFIG|\w*ASKPASS\w*|VSCODE_\w*IPC\w*|TMUX|STY|(WAYLAND_)?DISPLAY|XAUTHORITY"
    r"|(OP|BW)_SESSION\w*"
)
_DATABASES = r"(POSTGRES(QL)?|PG|MYSQL|MARIADB|MONGO(DB)?|REDIS|DATABASE|DB|BROKER|AMQP)"
_DATABASE_NAME = re.compile(
    rf"(\w+_)?{_DATABASES}(_\w+)?_(UR[LI]|HOST)|(\w+_)?(DSN|CONNECTION_STRING)|PG(HOST|HOSTADDR|SERVICE)"
)
_DATABASE_ADDRESS = re.compile(
    r"\b(postgres(ql)?|postgis|mysql2?|mariadb|mongodb|rediss?|amqps?|mssql|sqlserver|oracle|clickhouse)"
    r"(\+\w+)?://|\bjdbc:",
    re.IGNORECASE,
)
_OTHER_SECRET = re.compile(r"\w*ACCESS_KEY_ID|AWS_CONTAINER_\w+|PGPASS\w*")
_PUBLIC = ("COREPACK_INTEGRITY_KEYS",)
_SWITCHES = ("", "0", "1", "true", "false")
_PASSWORD_FIELD = re.compile(r"\b(password|pwd)=[^\s;&]", re.IGNORECASE)
_REGISTRY = re.compile(
    r"(PIP|UV|POETRY|PDM|PIPENV|NPM|PNPM|YARN|BUN|COREPACK|CARGO_REGISTR(Y|IES)|BUNDLE|COMPOSER|MAVEN|NUGET)_\w+"
    r"|ORG_GRADLE_PROJECT_\w+|NODE_AUTH_TOKEN|GO(PROXY|AUTH)"
)
_PROXY = re.compile(r"(HTTPS?|ALL)_PROXY")
_SIGN_IN = re.compile(r"(?<=://)[^\s/]+@")
_GIT_SETTING = re.compile(r"GIT_CONFIG_(KEY|VALUE)_\d+")


def filtered(env: Mapping[str, str], purpose: Purpose, passed: Iterable[str]) -> dict[str, str]:
    """Returns `env` without what is private, other than the variables that `passed` names.

    A forge's token is left out whatever names it.
    """
    patterns = tuple(passed)
    kept = {}
    for name, value in env.items():
        if holds_forge_token(name, value):
            continue
        if (
            not is_private(name, value)
            or _is_needed(name.upper(), purpose)
            or any(fnmatchcase(name, pattern) for pattern in patterns)
        ):
            kept[name] = value
        elif _is_address_of_a_service(name.upper()) and not is_private(name, without_sign_in(value)):
            # Without the address, a package manager would ask the public registry for a private name.
            kept[name] = without_sign_in(value)
    return _with_whole_git_settings(kept, env)


def is_private(name: str, value: str) -> bool:
    if value.strip().lower() in _SWITCHES or name in _PUBLIC:
        return False
    return leads_outside(name) or is_database(name, value) or _is_secret(name, value)


def leads_outside(name: str) -> bool:
    return bool(_LEADS_OUTSIDE.fullmatch(name))


def is_database(name: str, value: str) -> bool:
    return bool(_DATABASE_NAME.fullmatch(name.upper()) or _DATABASE_ADDRESS.search(value))


def without_sign_in(text: str) -> str:
    """Takes the user and password out of each address."""
    return _SIGN_IN.sub("", text)


def _is_secret(name: str, value: str) -> bool:
    if _OTHER_SECRET.fullmatch(name) or is_secret_name(name):
        return True
    has_sign_in = any(":" in each or len(each) > 16 for each in _SIGN_IN.findall(value))
    return has_sign_in or bool(_PASSWORD_FIELD.search(value)) or mask_shapes(value) != value


def _is_address_of_a_service(name: str) -> bool:
    return bool(_REGISTRY.fullmatch(name) or _PROXY.fullmatch(name))


def _is_needed(name: str, purpose: Purpose) -> bool:
    if _PROXY.fullmatch(name):  # The full tier puts its own proxy in its place.
        return purpose in (Purpose.AGENT, Purpose.SETUP)
    return purpose is Purpose.SETUP and bool(_REGISTRY.fullmatch(name)) and "PUBLISH" not in name


def _with_whole_git_settings(kept: dict[str, str], env: Mapping[str, str]) -> dict[str, str]:
    """Git refuses to start if a numbered setting is missing, so a private one is blanked."""
    for name in filter(_GIT_SETTING.fullmatch, env):
        number = name.rpartition("_")[2]
        key, value = f"GIT_CONFIG_KEY_{number}", f"GIT_CONFIG_VALUE_{number}"
        if name not in kept or re.search(r"(?i)extraheader|^credential", env.get(key, "")):
            kept |= {key: "zqk.withheld", value: ""}
    return kept
