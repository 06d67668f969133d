"""The built-in signals, by precedence: within a message, the first row that matches names the cause."""

from supervision.engine.causes import Cause
from supervision.engine.diagnosis.signal import Signal
from supervision.engine.diagnosis.wording import connection, credentials, faults, limits, machine, topics
from supervision.engine.diagnosis.wording.statuses import SERVER_STATUSES, status

_WORD_START = r"(?<![a-z0-9])"


def _row(cause: Cause, *patterns: str, fix: str = "") -> Signal:
    return Signal(cause, _WORD_START + "(?:" + "|".join(patterns) + ")", fix)


BRIEF_LIMIT = _row(Cause.RATE_LIMITED, *limits.SHORT_WINDOW)

SIGNALS = (
    # First: with no program, nothing else that is said can have come from the agent.
    _row(Cause.NOT_INSTALLED, *machine.MISSING_PROGRAM),
    _row(Cause.BLOCKED, *machine.FULL_DISK, fix="Free some space on the disk."),
    _row(Cause.UNKNOWN, *faults.QUOTING_BUGS),
    # The window tells a spent allowance from throttling, whatever either is called.
    _row(Cause.QUOTA, *limits.SPENDING_CAP, *limits.LONG_WINDOW),
    BRIEF_LIMIT,
    _row(Cause.QUOTA, *limits.SPENT_ALLOWANCE, *limits.NO_CREDIT, *limits.QUOTA_UNDER_429),
    # What credit can't pay for may be worded as too many tokens, but no overflow is a 402.
    _row(Cause.QUOTA, status("402")),
    _row(Cause.CONTEXT_OVERFLOW, *limits.OVERFLOW),
    # A server may quote trouble with its own machine or network.
    _row(Cause.SERVER_ERROR, *connection.BEHIND_THE_GATEWAY, *connection.DEAD_ENGINE),
    _row(Cause.BLOCKED, *machine.ROOT, fix="Run ZQK as an ordinary user, not as root."),
    _row(Cause.BLOCKED, *machine.UNTRUSTED_FOLDER, fix="Mark the folder as trusted in the agent's settings."),
    _row(Cause.BLOCKED, *machine.REFUSED, *machine.SANDBOX),
    _row(
        Cause.NETWORK,
        *connection.CERTIFICATE,
        fix="Check any proxy, and have the agent trust its certificate (NODE_EXTRA_CA_CERTS, SSL_CERT_FILE).",
    ),
    _row(Cause.NETWORK, *connection.UNREACHABLE, *connection.UNREACHABLE_LOGIN),
    _row(
        Cause.NOT_SIGNED_IN,
        *credentials.CLOSED_ACCOUNT,
        fix="The provider refuses this account. Ask its administrator, or sign in with another.",
    ),
    _row(Cause.NOT_SIGNED_IN, *credentials.REJECTED),
    _row(Cause.RATE_LIMITED, *limits.THROTTLED),
    _row(Cause.QUOTA, *limits.ANY_QUOTA),
    _row(Cause.SERVER_ERROR, *connection.SERVER_FAULT),
    # Wording outranks the status: overflow can be a 500, spent credit a 400, and a wrong model a 401.
    _row(Cause.UNKNOWN, *faults.WRONG_MODEL),
    _row(Cause.NOT_SIGNED_IN, status("401")),
    _row(Cause.RATE_LIMITED, status("429")),
    _row(Cause.NETWORK, status("407")),
    _row(Cause.CONTEXT_OVERFLOW, status("413")),
    _row(Cause.SERVER_ERROR, status(SERVER_STATUSES)),
    # Only where no status shows that the request was answered.
    _row(Cause.NETWORK, *connection.NO_ANSWER),
    # Faults that no cause covers. What was said before one is not why the agent stopped.
    _row(Cause.UNKNOWN, *faults.CRASHES, *faults.OWN_LIMITS, *faults.BAD_REQUESTS, *machine.MISSING_TOOL),
)

# Advice and loose words. They count only where no row above matches any message.
HINTS = (
    _row(Cause.NOT_INSTALLED, *machine.SOME_PROGRAM_MISSING),
    _row(Cause.QUOTA, *limits.BILLING_ADVICE),
    _row(Cause.RATE_LIMITED, *limits.LOOSE_THROTTLING),
    _row(Cause.NETWORK, *connection.ADVICE),
    _row(Cause.NOT_SIGNED_IN, *credentials.ADVICE),
    _row(Cause.SERVER_ERROR, *connection.LOOSE_SERVER_FAULT),
)

# The last resort, for the last words of an attempt that is known to have failed.
TOPICS = (
    _row(Cause.QUOTA, topics.NO_ALLOWANCE),
    _row(Cause.CONTEXT_OVERFLOW, topics.TOO_LONG),
    _row(Cause.NETWORK, topics.NO_CONNECTION),
    _row(Cause.NOT_SIGNED_IN, topics.NO_LOGIN),
    _row(Cause.SERVER_ERROR, topics.NO_SERVICE),
)
