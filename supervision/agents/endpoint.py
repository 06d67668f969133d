from dataclasses import dataclass


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server."""

    base_url: str  # the part before /chat/completions
    model: str | None = None
    api_key_env: str | None = None  # the variable that holds the key, never the key
