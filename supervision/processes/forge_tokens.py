"""The forges' tokens that this process knows of. No program that it launches gets one, under any name.

They are kept for the whole process, since one project's agent must not get another project's token.
"""

import threading
from collections.abc import Iterable

from supervision.processes.environment import user_environment
from supervision.processes.secret_values import MIN_SECRET_CHARS, Secret

_lock = threading.Lock()
_tokens: frozenset[Secret] = frozenset()


def withhold(source: str, token: str) -> None:
    global _tokens
    with _lock:
        _tokens |= {Secret(source, token)}


def withhold_variables(names: Iterable[str]) -> None:
    for name in names:
        # A token that was exported with quotes or "Bearer" doesn't work, and is still a secret.
        words = user_environment().get(name, "").replace('"', " ").replace("'", " ").split()
        if words and not words[-1].startswith("/"):  # A path is no token, and every program may need it.
            withhold(name, words[-1])


def forge_tokens() -> list[Secret]:
    """Returns those that are long enough to be told from ordinary words."""
    return [token for token in _tokens if len(token.value) >= MIN_SECRET_CHARS]


def holds_forge_token(name: str, value: str) -> bool:
    return any(
        token.value in value and (token.name == name or len(token.value) >= MIN_SECRET_CHARS)
        for token in _tokens
    )
