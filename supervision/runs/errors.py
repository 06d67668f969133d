"""Telling a person of an error that ended a run or a merge."""

import logging

from supervision.engine.errors import Refused
from supervision.engine.text import one_line

logger = logging.getLogger(__name__)


def describe_error(error: Exception, *, then: str) -> str:
    """`then` is what to do once the cause is mended. A fault of ZQK's own is also logged with its trace."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError):
        return f"{one_line(str(error), 500)}. Check the machine's free space and permissions, then {then}."
    logger.error("Internal error", exc_info=error)
    return f"Internal error in ZQK: {one_line(repr(error), 500)}. See ZQK's log, then {then}."
