"""An open socket checks its session again and again, so that a sign-out ends it."""

import asyncio
import time
from importlib import import_module
from weakref import WeakValueDictionary

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest

from dashboards.live.queries import run_query

RECHECK_SECONDS = 2.0


class SignedOut(Exception):
    pass


class SessionCheck:
    def __init__(self, session_key: str | None) -> None:
        self._session_key = session_key
        self._passed_at = float("-inf")
        self._turn = asyncio.Lock()

    async def require_signed_in(self) -> None:
        async with self._turn:
            now = time.monotonic()
            if now - self._passed_at >= RECHECK_SECONDS:
                if not await run_query(_is_signed_in, self._session_key):
                    raise SignedOut
                self._passed_at = now


_checks: WeakValueDictionary[str | None, SessionCheck] = WeakValueDictionary()


def check_of(session_key: str | None) -> SessionCheck:
    """A browser's tabs share one. If each read the session for itself, lines would queue behind them all."""
    return _checks.setdefault(session_key, SessionCheck(session_key))


def _is_signed_in(session_key: str | None) -> bool:
    """Reads the session afresh, and so sees a sign-out, a new password or a disabled account."""
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    return get_user(request).is_active  # Every active account is at least a viewer.
