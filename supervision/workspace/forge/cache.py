"""Where a client keeps its ETags, and how long it must stay silent."""

from typing import Protocol


class Cache(Protocol):
    """A dict will do. One that workers share lets each go on where another stopped.

    Keys have 64 characters. Any entry may be dropped at any time, and none holds the token.
    """

    def get(self, key: str, /) -> str | None: ...

    def __setitem__(self, key: str, value: str, /) -> None: ...
