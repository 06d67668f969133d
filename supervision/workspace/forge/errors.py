"""The three ways in which a request to a forge fails. None of them says anything of an issue or a check."""

from datetime import datetime

from supervision.engine.errors import Refused


class ForgeError(Refused):
    """The message can be shown as it is, and never holds the token."""


class ForgeUnavailable(ForgeError):
    """The forge is down, slow, rate-limited or answered nonsense. A write may still have taken effect."""

    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


class ForgeRefused(ForgeError):
    """Asking again won't help until something changes. The message gives the cause and the fix."""

    def __init__(self, message: str, status: int | None = None, said: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.said = said  # These are the forge's own words.


class NotFound(ForgeError):
    """It doesn't exist, or the token may not see it. A forge doesn't say which."""
