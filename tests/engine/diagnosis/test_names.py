"""A trigger word in a name is no cause, and a name beside a real cause doesn't hide it. Model-labelled."""

import pytest

from supervision.engine.causes import Cause
from tests.support.streams import diagnosis_of

ONLY_NAMES = [
    'error: relation "rate_limits" does not exist',
    "Error: no such column: credits",
    "Error: Cannot find module './middleware/rateLimitError'",
    "ModuleNotFoundError: No module named 'overloaded'",
    "Error: failed to compile src/auth/invalid_api_key.rs",
    "Error: could not open file quota_exceeded.html",
    "fatal: couldn't find remote ref fix/too-many-requests",
    "error: pathspec 'network-error' did not match any file(s) known to git",
    "Error: migration 0042_insufficient_credits failed",
    "Error: table quota has no column named remaining",
    "make: *** No rule to make target 'certificate', cannot continue",
    "Error: unable to load class com.shop.AuthenticationError",
    "Error: failed to read api_key.txt",
    "Error: duplicate index idx_expired_token",
    "error: could not compile `dns-resolver` (lib) due to 2 previous errors",
    "Error: unknown function: throttled",
    "Error: fixture 'unauthorized' not found",
    "Error: cannot stat 'docs/permission denied.md'",
    "Error: directory billing does not exist, error code 2",
    "Error: failed to render the login template",
    "Error: package socket.io could not be unpacked",
    "Error: undefined symbol: connection_refused_count",
    "Error: could not parse ./config/proxy",
    "Error: the balance column is required",
    "Error: failed to write C:\\work\\shop\\server_error.cs",
    "Error: cannot delete branch internal-server-error",
    "Error: circular import between oauth.client and oauth.session failed the build",
    "Error: failed to lint ContextOverflow.tsx",
    "Error: credentials_test failed to link",
    "Error: view usage_limit_reached is locked",
]
REAL_CAUSES = {
    "Error: EACCES: permission denied, open '/srv/shop/login.py'": Cause.BLOCKED,
    "Error: failed to write file: Permission denied (os error 13)": Cause.BLOCKED,
    "Error: cannot create directory '/srv/cache': Read-only file system": Cause.BLOCKED,
    "Error: failed to save billing.json: No space left on device": Cause.BLOCKED,
    "Error while editing quota.py: 429 Too Many Requests": Cause.RATE_LIMITED,
    'API Error: {"type": "rate_limit_error", "message": "Slow down"}': Cause.RATE_LIMITED,
    "Error: request failed with error type overloaded_error": Cause.SERVER_ERROR,
    "Error: task failed: insufficient_quota": Cause.QUOTA,
    "Error: POST /v1/chat/completions returned 503": Cause.SERVER_ERROR,
    "Error: failed to fetch package index: getaddrinfo ENOTFOUND api.example.test": Cause.NETWORK,
    "Error: no credentials in ~/.config/agent/auth.json. Please log in.": Cause.NOT_SIGNED_IN,
    "Error: the API key in settings.json is invalid": Cause.NOT_SIGNED_IN,
    "Error: reading big.log made the prompt too long": Cause.CONTEXT_OVERFLOW,
    "Error: spawn /usr/local/bin/claude ENOENT": Cause.NOT_INSTALLED,
    "Error: Input tokens limit exceeded: 9000 > 4000. Add credits to go on.": Cause.QUOTA,
    "API Error: 402 This request's prompt is too long for your balance": Cause.QUOTA,
    "Error: 400 Prompt tokens exceed the model's limit of 8192": Cause.CONTEXT_OVERFLOW,
    "Error: unsupported auth method: authentication required": Cause.NOT_SIGNED_IN,
    "Error: function call failed: rate limit exceeded": Cause.RATE_LIMITED,
    "Error: session expired, use /login": Cause.NOT_SIGNED_IN,
}


@pytest.mark.parametrize("error", ONLY_NAMES)
def test_a_trigger_word_in_a_name_is_no_cause(error):
    assert diagnosis_of(stderr=error).cause is Cause.UNKNOWN


@pytest.mark.parametrize("error", REAL_CAUSES)
def test_a_name_beside_a_cause_does_not_hide_it(error):
    assert diagnosis_of(stderr=error).cause is REAL_CAUSES[error]
