"""Hiding keys and passwords in a program's output before it is stored or shown."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from supervision.processes.environment import user_environment
from supervision.processes.forge_tokens import forge_tokens
from supervision.processes.key_shapes import (
    HELD_CHARS,
    MASK,
    OPEN_PRIVATE_KEY,
    REST_OF_PRIVATE_KEY,
    mask_private_keys,
    mask_shapes,
    unfinished_shape,
)
from supervision.processes.secret_files import secrets_in_file
from supervision.processes.secret_values import MIN_SECRET_CHARS, Secret, Sign, secrets_in

_CONTEXT_CHARS = 3  # enough to tell whether a block starts in the middle of a word


class Masker:
    """Masks well-known shapes of key, and the given values. It keeps no state, so threads may share one.

    Valid JSON stays valid. Use `stream` for text that arrives in blocks.
    """

    def __init__(self, secrets: Iterable[str] = (), known: Iterable[Secret] = ()) -> None:
        self.known = tuple(dict.fromkeys(known))
        self._values = _longest_first([*secrets, *(secret.value for secret in self.known)])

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
        known = [secret for name, value in variables for secret in secrets_in(name, value)]
        known += [secret for path in env_files for secret in secrets_in_file(path)]
        return cls(secrets, [*known, *forge_tokens()])

    def mask(self, text: str) -> str:
        text = mask_private_keys(text)
        for value in self._values:
            text = text.replace(value, MASK)
        return mask_shapes(text)

    def mask_known(self, text: str) -> str:
        """Masks only what is surely a secret. It is for a prompt, whose examples must reach the agent."""
        for value in _longest_first(secret.value for secret in self.known if secret.sign is Sign.VALUE):
            text = text.replace(value, MASK)
        return text

    def stream(self) -> "MaskedStream":
        return MaskedStream(self)

    def unfinished_from(self, text: str) -> int:
        """Where the text's end may be the start of a secret; its length if nowhere."""
        window = max(len(text) - HELD_CHARS, text.rfind("\n") + 1)
        starts = [unfinished_shape(text)]
        for value in self._values:
            at = text.find(value[0], max(window, len(text) - len(value) + 1))
            while at >= 0 and not value.startswith(text[at:]):
                at = text.find(value[0], at + 1)
            if at >= 0:
                starts.append(at)
        start = min(starts)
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
        if masked:  # the "x" keeps the context from being taken for the start of a key
            passed_on = (self._context + masked[-_CONTEXT_CHARS:])[-_CONTEXT_CHARS:]
            self._context = "" if masked.endswith("\n") else "x" + passed_on
        return masked

    def finish(self) -> str:
        text, self._held = self._held, ""
        return self._mask(text)

    def _unfinished_from(self, text: str) -> int:
        """Among a private key's lines, only a whole one can be told from ordinary text."""
        line = text.rfind("\n") + 1
        near_a_key = self._in_private_key or "-----BEGIN" in text[-HELD_CHARS:]
        return line if near_a_key and len(text) - line < HELD_CHARS else self._masker.unfinished_from(text)

    def _mask(self, text: str) -> str:
        if self._in_private_key:
            rest = REST_OF_PRIVATE_KEY.match(text)
            after = text[rest.end() :] if rest else text
            text = MASK + after if rest else text
            if not after.strip():
                return text
        text = self._masker.mask(self._context + text).removeprefix(self._context)
        self._in_private_key = bool(OPEN_PRIVATE_KEY.search(text[-200:]))
        return text


def _longest_first(secrets: Iterable[str]) -> list[str]:
    forms = {form for secret in secrets for form in forms_of(secret) if len(form) >= MIN_SECRET_CHARS}
    return sorted(forms, key=len, reverse=True)


def forms_of(secret: str) -> list[str]:
    """As it is, as JSON spells it, and line by line, since a block may end between its lines."""
    lines = [line.strip() for line in secret.splitlines() if len(line) >= 20 and "-----" not in line]
    return [secret, json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1], *lines]
