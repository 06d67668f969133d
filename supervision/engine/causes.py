"""The causes that an attempt can fail for."""

from enum import StrEnum


class Cause(StrEnum):
    """Why an attempt failed."""

    NOT_INSTALLED = "agent-not-installed"
    NOT_SIGNED_IN = "not-signed-in"
    BLOCKED = "blocked-by-the-machine"
    NETWORK = "network-unreachable"
    RATE_LIMITED = "rate-limited"
    SERVER_ERROR = "server-error"
    QUOTA = "quota-exhausted"
    CONTEXT_OVERFLOW = "context-overflow"
    GATE_FAILED = "gate-failed"
    STALLED = "stalled"
    INTERRUPTED = "interrupted"
    UNKNOWN = "unknown"

    @property
    def phrase(self) -> str:
        """Words that follow an agent's id: "gemini-cli is not installed"."""
        return _PHRASES[self]


_PHRASES = {
    Cause.NOT_INSTALLED: "is not installed",
    Cause.NOT_SIGNED_IN: "is not signed in",
    Cause.BLOCKED: "was denied something that it needs on this machine",
    Cause.NETWORK: "could not reach its server",
    Cause.RATE_LIMITED: "was rate-limited",
    Cause.SERVER_ERROR: "got a server error",
    Cause.QUOTA: "is out of quota",
    Cause.CONTEXT_OVERFLOW: "filled its context window",
    Cause.GATE_FAILED: "did not pass the checks",
    Cause.STALLED: "stalled",
    Cause.INTERRUPTED: "was interrupted",
    Cause.UNKNOWN: "failed for an unknown reason",
}

# Running the same agent again can't cure these: someone has to fix its set-up.
NEEDS_ANOTHER_AGENT = frozenset({Cause.NOT_INSTALLED, Cause.NOT_SIGNED_IN, Cause.BLOCKED, Cause.NETWORK})
