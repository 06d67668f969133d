"""A spent allowance, throttling, and too large a prompt. The three borrow each other's words."""

_WORD = r"(?: [\w.'$-]{1,30})"
_PERIOD = (
    r"(?:hourly|daily|weekly|monthly|(?:\d{1,2}|five|seven)[ _-]?(?:hour|day|h\b)|session(?! token| turn))"
)
_SPENT = r"(?:reached|exceeded|exhausted|hit\b|used up|used 100%|depleted|spent)"
_ALLOWANCE = r"(?:limit|quota|allowance|budget|cap)"
_SHORT_WAIT = (
    r"(?:retry|try again|resets?)(?: after| in|delay\W{1,4}) ?(?:[0-5]?\dm ?)?\d{1,3}(?:\.\d{1,12})? ?"
    r"(?:ms|s|secs?|seconds?)\b"
)

# Worded as a token limit.
SPENDING_CAP = (
    r"requires more credits|can only afford|key with a higher \w{1,10} limit",
    r"tokens? limit exceeded.{0,200}(?:credits|paid (?:account|plan)|billing)",
)
LONG_WINDOW = (
    r"(?:requests?|tokens?|models?)[ _-]?per[ _-]?(?:day|week|month)|per[ _-](?:day|week|month)\b"
    r"|tokens per hour|[RT]PD\b",
    r"quota_?id\W{1,6}\w{0,60}PerDay|per ?86400s|UserByModelByDay",
    r"quota exceeded for metric.{0,160}limit: 0\b",
)
SHORT_WINDOW = (
    r"(?:exceed|limit|quota|reached|too many).{0,200}?"
    r"(?:per[ _-]?min(?:ute)?|per[ _-]second|\b[RT]PM\b|per 60s)",
    r"(?:[RT]PM\b|per[ -](?:minute|second)).{0,30}(?:limit|exceeded|quota)|too many tokens, please wait",
    r"quota_?id\W{1,6}\w{0,60}PerMinute|not your usage limit|temporarily limiting requests",
    rf"(?:current quota|quota exceeded|exhausted your capacity).{{0,1500}}?{_SHORT_WAIT}",
)
SPENT_ALLOWANCE = (
    rf"{_PERIOD}{_WORD}{{0,2}}[ _-]{_ALLOWANCE}s?{_WORD}{{0,3}}[ _]{_SPENT}",
    rf"{_SPENT}{_WORD}{{0,4}} {_PERIOD}{_WORD}{{0,2}}[ _-]{_ALLOWANCE}",
    r"(?:usage|spend(?:ing)?|billing|credit|plan|budget|key|cost)(?:[ _]hard)?[ _]?(?:limit|cap)s?"
    rf"(?: has been| was| is|[ _])? ?{_SPENT}",
    rf"{_SPENT}{_WORD}{{0,4}} (?:usage|spend(?:ing)?|billing|credit|plan|budget) (?:limit|cap)",
    rf"you(?:'ve| have) (?:hit|reached) your(?! rate| context| token| concurren){_WORD}{{0,2}}"
    rf"(?<!rate) limit",
    rf"limit reached\W{{1,4}}resets|(?:free|extra|included|plan) "
    rf"(?:usage|tier|credits?|quota).{{0,30}}{_SPENT}",
    rf"exceeded your{_WORD}{{0,3}} quota|exhausted your (?:capacity|(?:\w{{1,20}} )?quota)",
    r"quota (?:will )?(?:resets?|be refreshed)|quota_exhausted|TerminalQuotaError"
    r"|(?:Free)?UsageLimit(?:Error|Exceeded)",
    r"premium requests? (?:allowance|limit|quota)|budget[ _]?(?:has been )?exceeded|exceeded ?budget"
    r"|使用上限",
)
NO_CREDIT = (
    rf"(?:out of|exceeded|exhausted){_WORD}{{0,4}} (?:credits?|funds)\b|out of{_WORD}{{0,2}} (?:usage|quota)",
    r"usage limit is set to \$0|no (?:more |remaining |ai )?(?:quota|credits)\b",
    r"balance (?:is )?(?:too low|insufficient|exhausted|depleted|negative|not enough)",
    r"(?:does|do)(?:n't| not) have (?:any|enough|sufficient) (?:credits|balance|quota)",
    r"insufficient[ _]?(?:[a-z]{1,20}[ _])?(?:quota|credits?|balance|funds)"
    r"|not enough (?:credits?|balance|quota)",
    rf"credits?{_WORD}{{0,3}} {_SPENT}|used (?:up )?all{_WORD}{{0,4}} (?:credits|requests|quota)",
    r"payment[ _]required|billing_(?:error|not_active)|no payment method|CreditsError|arrearage",
    r"(?:extra usage|usage credits) (?:is |are )?required|draw from your extra usage|usage_not_included",
    rf"(?:plan|package|subscription|trial) has (?:expired|ended)|to use{_WORD}{{1,5}} plan, upgrade",
    r"余额不足|额度(?:不足|已用)|欠费",
)
ANY_QUOTA = (r"quota[ _]?(?:limit |has been |is |was )?(?:exceeded|exhausted|reached|used up)",)
# A gateway's or a client's name for the status says less than the provider's own words after it.
QUOTA_UNDER_429 = (r"too many requests: quota exceeded(?! for)",)
BILLING_ADVICE = (
    r"quota error|check your plan and billing|(?:add|purchase|buy) (?:more )?credits|JSON-RPC 402",
    r"(?:recharge|top up) your|upgrade your plan|check your billing|(?:extra usage|usage credits)\b",
)

THROTTLED = (
    r"rate[ _-]?limit(?:ed\b|[ _]?(?:error|exception|exceeded)\b"
    r"|s?[ _](?:\w{1,20} ){0,4}(?:exceeded|reached|hit\b))",
    rf"(?:hit|exceed(?:ed|s)?|reached){_WORD}{{0,5}} rate[ -]limit|too ?many ?(?:concurrent )?requests",
    r"resource[ _]?(?:has been )?exhausted|throttl(?:ed|ing ?(?:exception|error))|RetryableQuotaError",
    r"concurren\w{1,2} (?:\w{1,20} )?limit|(?:too much|high) concurrency"
    r"|requests? (?:rate increased )?too (?:quickly|fast)",
    r"requests? (?:are )?too frequent|速率限制|请求过于频繁|并发数过高",
)
LOOSE_THROTTLING = (
    r"(?:failed|error|429)\b.{1,30}rate limit|rate_limit(?:_error)?\b(?!\.)|JSON-RPC 429|slow[ _]down",
)

OVERFLOW = (
    r"(?:prompt|input|conversation|context|history|session)(?: \w{1,20}){0,2}[ _](?:is[ _]|was )?too[ _]"
    r"(?:long|large|big)",
    r"context[ _]?(?:length|window|size|limit)(?: limit)?[ _]?(?:has been |was |is )?"
    r"(?:exceed|reached|full|overflow)",
    r"(?:exceed|overflow|reached|exhausted|(?:larger|greater|longer) than|out of room in"
    r"|too (?:long|large) for|not fit)"
    r".{0,60}?(?:context[ _-](?:length|window|size|limit)|max(?:imum)? (?:model|sequence) length"
    r"|max_(?:model|seq)_len|n_ctx)",
    r"maximum (?:context|prompt) length|context ?overflow|ContextWindowExceeded|context the overflows",
    r"(?:prompt|input|message|total|request) (?:tokens?|length)(?: count| size)?.{0,40}"
    r"(?:exceed|only supports)",
    r"exceeds? (?:the )?(?:model'?s? )?(?:max(?:imum)? )?"
    r"(?:number of tokens|(?:input|prompt) (?:length|tokens?|limit))",
    r"(?:prompt|input|conversation) exceeds (?:the )?(?:model|max)|inputs\W? tokens.{0,30}must be <=",
    r"exceeded model token limit|max_prompt_tokens_exceeded"
    r"|too many (?:input|total text|prompt) (?:tokens|bytes)",
    r"reduce the length of (?:the|your) (?:messages|prompt)|range of input length should be"
    r"|tokens_limit_reached",
    r"n_keep.{0,20}>= ?n_ctx|(?:input|request)_too_large"
    r"|(?:request|payload)(?: entity| body| is)? too large(?! for \S{1,60} in org)|too large to compact",
    r"(?:context|prompt|input|conversation) of [\d,]{1,12} tokens exceeds"
    r"|max_tokens must be at least 1, got -",
    r"\d{3,9} tokens\b.{0,40}(?:context (?:size|length|window)|> context|tokens? limit)",
    r"autocompact is thrashing|上下文.{0,8}(?:超|过长)",
)
