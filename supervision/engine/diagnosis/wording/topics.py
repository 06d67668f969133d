"""Wording that no family knows: what went wrong, near a word for how."""


def _near(subject: str, trouble: str) -> str:
    gap = r"(?:\W{1,4}\w{1,30}){0,4}\W{1,4}"
    return rf"(?:{subject})\w{{0,8}}{gap}(?:{trouble})|(?:{trouble})\w{{0,4}}{gap}(?:{subject})"


_FAILED = r"fail|unable|cannot|can't|could ?n[o']t|did not|timed out"

NO_LOGIN = _near(
    r"authenticat|authoriz|oauth|credential|log[ -]?in\b|sign[ -]?in\b|api ?(?:secret )?key",
    rf"{_FAILED}|error|cancel|denied|needed|requir|expired|please",
)
NO_ALLOWANCE = _near(
    r"quota|credits?\b|balance\b|billing|allowance|premium requests?|usage (?:limit|allocation)",
    r"no\b|left\b|remaining|low\b|exceed|exhaust|reached|disabled|ran out|error|requir",
)
NO_CONNECTION = _near(
    r"dns|certificate|proxy|network|internet|socket",
    rf"{_FAILED}|invalid|not valid|untrusted|unavailable|lost|ended|closed|refused",
)
TOO_LONG = _near(
    r"context\b|(?:input|prompt) tokens?|token limit|conversation|prompt\b",
    r"exceed|too (?:long|large|many)|more than|limit\b|max(?:imum)? length|reduce|shorten|full\b",
)
NO_SERVICE = _near(
    r"server|service|upstream|backend|provider|model\b",
    r"(?:currently|temporarily) (?:un|not |down)|maintenance|outage|disruption|degraded|unhealthy|busy"
    r"|crashed|request time",
)
