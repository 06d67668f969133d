"""The built-in signals. Within one message, the first row that matches names the cause.

Messages reach the table unwrapped, with nested JSON unescaped and straight apostrophes.
"""

from supervision.engine.causes import Cause
from supervision.engine.diagnosis.signal import Signal


def _row(cause: Cause, *patterns: str, fix: str = "") -> Signal:
    return Signal(cause, r"(?<![a-z0-9])(?:" + "|".join(patterns) + ")", fix)


def _status(codes: str) -> str:
    """An HTTP status where it is called one: digits in ids, counts and stack lines are not."""
    label = (
        r"(?:status(?:[ _]?code)?|http(?:/[\d.]+)?(?: ?status(?: ?code)?| error)?|\w*error(?: code)?|code"
        r"|failed(?: with)?|rejected|returned|responded with|response|received|got)"
    )
    return rf"{label}[\"']?[ :=(\[\"']{{1,4}}(?:{codes})(?![\w-]|[.,:/]\d| ?(?:ms|tokens|bytes|lines|files|items|rows)\b)"


def _bare_status(codes: str) -> str:
    return rf"^\W{{0,4}}(?:{codes})(?:$|:? (?:status code|\{{|-))"


_AGENT = (
    r"(?:claude(?:-code|-agent)?|codex|gemini(?:-cli)?|copilot|opencode|deepseek(?:-\w+)?|dsh|ollama"
    r"|node(?:js)?|npx|bunx?)(?:-acp)?(?:\.(?:exe|cmd|ps1|js))?(?![\w/\\-]|\.\w)"
)
_OWN = rf"(?<![.-]){_AGENT}"
_PACKAGE = r"(?:@anthropic-ai|@openai|@google|@github|@zed-industries|@agentclientprotocol|opencode-)"
_TOOL = (
    r"(?:rg|ripgrep|gh|git|grep|jq|make|docker|podman|pytest|cargo|go|xdg-open|pbcopy|which|ps|pgrep|uvx?)"
)
_KEY = r"(?:(?:api|access|auth\w*|oauth|refresh|bearer|security|session|id|sso|github|x-api)[ _-]?(?:key|token)s?|credentials?)"
_PERIOD = r"(?:daily|weekly|monthly|(?:\d+|five|seven)[ _-]?(?:hour|day|h\b)|session)"
_SPENT = r"(?:reached|exceeded|exhausted|hit\b|used up|depleted|spent)"
_SHORT_WAIT = r"(?:retry|try again|resets?)(?: after| in|delay\W{1,4}) ?(?:[0-5]?\dm ?)?\d{1,3}(?:\.\d+)? ?(?:ms|s|secs?|seconds?)\b"

WORDING = (
    # A missing program comes first: nothing else that is said can have come from the agent.
    _row(
        Cause.NOT_INSTALLED,
        rf"{_OWN}['\"`’]?:? (?:command )?not found",
        rf"(?:command not found|unknown command|no such file or directory|executable not found[^:]{{0,12}}):? ['\"]?(?:\S*/)?{_OWN}",
        rf"{_OWN}['\"`’]?: (?:no such file|executable file not found|cannot execute: required file|bad interpreter)",
        rf"{_OWN}['\"]? (?:is not recognized as|(?:cli )?(?:is )?not installed|ENOENT)",
        rf"{_OWN}['\"]? ?[:：] ?(?:commande introuvable|befehl nicht|kommando nicht|orden no encontrada|no se encontr"
        r"|comando n[ãao]\w* |команда не найдена|未找到命令|找不到命令|コマンドが見つかりません)",
        rf"ENOENT.{{0,60}}spawn\w* ['\"]?\S*?{_OWN}",
        rf"spawn\w* \S*{_PACKAGE}\S*(?<!rg)(?<!rg\.exe) ENOENT",
        r"(?:claude(?: code)?|codex|gemini|copilot|opencode)(?: cli)?(?: native)? (?:executable|binary|cli) "
        r"(?:was |is )?(?:not found|not installed|missing)",
        rf"(?:cannot|could not|couldn't|unable to|failed to) (?:find|locate) (?:the )?(?:github )?['\"`]?{_OWN}",
        r"native (?:cli )?binary.{0,40}not (?:installed|found)|missing optional dependency|no platform package",
        r"failed to install the right version|could not determine executable to run",
        rf"cannot find (?:module|package) ['\"][^'\"]*{_PACKAGE}",
        rf"could not find the ['\"]?{_PACKAGE}",
    ),
    # A key's spending cap that is worded as a token limit.
    _row(Cause.QUOTA, r"requires more credits|can only afford|key with a higher \w+ limit"),
    # Throttling is often worded as a quota, or as too many tokens.
    _row(
        Cause.QUOTA,
        r"(?:requests?|tokens?|models?)[ _-]?per[ _-]?(?:day|week|month)|per[ _-](?:day|week|month)\b|[RT]PD\b",
        r"quota_?id\W{1,6}\w*PerDay|per ?86400s|UserByModelByDay",
        r"quota exceeded for metric.{0,160}limit: 0\b",
    ),
    _row(
        Cause.RATE_LIMITED,
        r"(?:exceed|limit|quota|reached|too many).{0,200}?(?:per[ _-]?min(?:ute)?|per[ _-]second|\b[RT]PM\b)",
        r"[RT]PM\b.{0,30}(?:limit|exceeded)|too many tokens, please wait",
        rf"(?:current quota|quota exceeded|exhausted your capacity).{{0,1500}}?{_SHORT_WAIT}",
        r"not your usage limit|temporarily limiting requests",
    ),
    _row(
        Cause.QUOTA,
        rf"{_PERIOD}(?: \w+){{0,2}}[ _-](?:limit|quota|allowance|budget|cap)s?(?: \w+){{0,3}} {_SPENT}",
        rf"{_SPENT}(?: \w+){{0,4}} {_PERIOD}(?: \w+){{0,2}}[ _-](?:limit|quota|allowance|budget|cap)",
        r"(?:usage|spend(?:ing)?|billing|credit|plan|budget|key|cost)(?:[ _]hard)?[ _]?(?:limit|cap)s?"
        rf"(?: has been| was| is|[ _])? ?{_SPENT}",
        rf"{_SPENT}(?: [\w']+){{0,4}} (?:usage|spend(?:ing)?|billing|credit|plan|budget) (?:limit|cap)",
        r"you(?:'ve| have) (?:hit|reached) your (?!rate|context|token|concurren)(?:[\w.'-]+ ){0,2}(?<!rate )limit",
        r"limit reached\W{1,4}resets|(?:free|extra|included|plan) (?:usage|tier|credits?|quota).{0,16}"
        + _SPENT,
        r"out of (?:\w+ ){0,2}(?:credits?|usage|quota|funds)|no (?:more |remaining |ai )?(?:quota|credits)\b",
        r"(?:credit|account|wallet)s? balance (?:is )?(?:too low|insufficient|exhausted|depleted|negative)",
        r"insufficient[ _](?:\w+[ _])?(?:quota|credits?|balance|funds)|not enough (?:credits?|balance|quota)",
        rf"credits? (?:\w+ ){{0,3}}{_SPENT}|used (?:up )?all (?:\w+ ){{0,3}}(?:credits|requests|quota)",
        r"exceeded your (?:current )?(?:\w+ )?quota|exhausted your (?:capacity|\w+ quota|quota)",
        r"quota (?:will )?(?:resets?|be refreshed)|quota_exhausted|TerminalQuotaError",
        r"premium requests? (?:allowance|limit|quota)|budget (?:has been )?exceeded|ExceededBudget",
        r"payment[ _]required|billing_(?:error|not_active)|no payment method|(?:Credits|UsageLimit|FreeUsageLimit)Error",
        r"余额不足|额度(?:不足|已用)|使用上限",
    ),
    _row(
        Cause.CONTEXT_OVERFLOW,
        r"(?:prompt|input|conversation|context|history)(?: \w+){0,2}[ _](?:is[ _]|was )?too[ _](?:long|large|big)",
        r"context[ _]?(?:length|window|size|limit)(?: limit)?[ _]?(?:has been |was |is )?(?:exceeded|reached|full|overflow)",
        r"(?:exceed|overflow|reached|larger than|greater than|longer than|out of room in|too (?:long|large) for)"
        r".{0,60}?(?:context[ _-](?:length|window|size|limit)|maximum model length|max_model_len|n_ctx)",
        r"maximum (?:context|prompt) length|context ?overflow|ContextWindowExceeded|context the overflows",
        r"(?:prompt|input|message|total|request) (?:tokens?|length)(?: count| size)?.{0,40}exceed",
        r"exceeds? (?:the )?(?:model'?s? )?(?:max(?:imum)? )?(?:number of tokens|(?:input|prompt) (?:length|tokens?))",
        r"exceeded model token limit|max_prompt_tokens_exceeded|too many (?:input|total text|prompt) (?:tokens|bytes)",
        r"reduce the length of (?:the|your) (?:messages|prompt)|range of input length should be",
        r"n_keep.{0,20}>= ?n_ctx|input_too_large|too large to compact",
    ),
    # A gateway that can't reach its engine has answered us, so the network is not at fault.
    _row(
        Cause.SERVER_ERROR,
        rf"(?:{_status('50[234]')}|service unavailable|bad gateway)(?!.{{0,80}}tunnel).{{0,300}}?"
        r"(?:connection refused|connect error|ECONNREFUSED|reset|timed? ?out|dial tcp)",
        r"upstream connect error|no healthy upstream",
        r"(?:model|llama) runner (?:process )?(?:has )?(?:unexpectedly stopped|terminated|no longer running)",
        r"no capacity available|MODEL_CAPACITY_EXHAUSTED",
    ),
    _row(
        Cause.BLOCKED,
        r"cannot be used with root|(?:cannot|can't|must not|refus\w+ to) (?:be )?run(?:ning)? as root",
        fix="Run ZQK as an ordinary user, not as root.",
    ),
    _row(
        Cause.BLOCKED,
        r"not (?:inside|running in) a trusted (?:directory|folder)|FatalUntrustedWorkspace",
        fix="Mark the folder as trusted in the agent's settings.",
    ),
    _row(
        Cause.BLOCKED,
        r"(?:EACCES|EPERM|EROFS|ENOSPC)\b|operation not permitted|read-?only (?:file ?system|database)",
        r"permission denied(?! on (?:resource|project))(?!.{0,40}(?:publickey|40[13]\b))|access is denied|no space left on device",
        r"PermissionError|os error (?:1|5|13|30)\)",
        r"running scripts is disabled|execution[ _]?polic(?:y|ies)|PSSecurityException|is not digitally signed",
        r"blocked by (?:group policy|your (?:administrator|organization's device))|application control policy",
        r"bwrap: |sandbox-exec: |(?:landlock|seccomp|seatbelt)\w*.{0,60}(?:fail|error|not supported|unsupported)",
        r"(?:error running|failed to \w+) (?:landlock|seccomp)|LandlockRestrict|FatalSandboxError",
        r"(?:failed|unable) to (?:start|create|initiali[sz]e|set ?up|apply|determine command for) (?:\w+ ){0,2}sandbox",
        r"sandbox (?:\w+ ){0,2}(?:failed|unavailable|could not|is not available)|missing sandbox command",
        r"sandbox image.{0,120}(?:missing|could not be pulled)|CreateProcess(?:AsUser|WithLogon)W failed",
        r"developer cannot be verified|contains malware",
    ),
    _row(
        Cause.NETWORK,
        r"CERT_[A-Z_]{6,}|self[ _-]signed[ _]cert|unable[ _]to[ _](?:get|verify)[ _].{0,24}(?:cert|signature)",
        r"certificate[ _](?:verif\w+[ _](?:failed|error)|has expired|signed by unknown)|invalid peer certificate",
        r"(?:ssl|tls)\w* (?:\w+ )?(?:handshake|error)|UnknownIssuer|x509: ",
        fix="Check the proxy, and that the agent trusts its certificate (NODE_EXTRA_CA_CERTS, SSL_CERT_FILE).",
    ),
    # Before signing in: an agent that can't reach its login server often advises a new login.
    _row(
        Cause.NETWORK,
        r"(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ENETDOWN|UND_ERR_CONNECT_TIMEOUT)\b",
        r"connection ?refused|actively refused|getaddrinfo|dns (?:error|lookup|resolution)|no such host",
        r"(?:could not|couldn't|unable to|failed to|cannot) (?:resolve (?:host|proxy)|lookup address)",
        r"name or service not known|failure in name resolution|nodename nor servname",
        r"network (?:is )?(?:unreachable|down)|no route to host|connect(?:ion)? ?(?:timeout|timed out)|connect ETIMEDOUT",
        r"no running \w+ server|all connection attempts failed|FailedToOpenSocket|tunneling socket could not",
    ),
    _row(
        Cause.NOT_SIGNED_IN,
        r"not (?:currently )?(?:logged|signed)[ -]in(?! users?)|not authenticated|unauthenticated(?! (?:users?|requests))",
        r"auth(?:entication|orization)?[ _]?(?:is )?(?:required|fail(?:ed|s|ure))(?!.{0,160}(?:fetch failed|error sending))",
        r"authentication[ _]?error|(?:Provider|Fatal)Auth\w*Error|LoadAPIKeyError|(?:log|sign)[ -]?in (?:is )?required",
        rf"(?:invalid|incorrect|missing|expired|revoked|bad|wrong|malformed|no)[ _](?:\w+[ _]){{0,3}}{_KEY}",
        rf"{_KEY}.{{0,60}}?[ _](?:invalid|not valid|expired|revoked|missing|not (?:set|found|configured|provided)"
        r"|required|reused|already (?:been )?used|invalidated|incorrect|disabled|leaked|could not be refreshed)",
        r"(?:token|login|session)[ _](?:has |is |was )?(?:been )?(?:expired|revoked|invalidated)|expired[ _]?token",
        r"invalid_(?:grant|token|rapt|client)|no auth(?:entication)? (?:information|method|type)|invalid auth method",
        r"(?:must specify|missing|set an auth method|please set|must set).{0,80}_(?:API_KEY|TOKEN)\b",
        r"(?:could not|unable to|failed to) (?:load|locate|resolve|find) (?:\w+ ){0,2}(?:credentials|authentication)",
        r"(?:didn't|did not) provide an api key|missing (?:bearer|authentication|authorization)",
        r"401:? unauthori[sz]ed",
    ),
    _row(
        Cause.RATE_LIMITED,
        r"rate[ _-]?limit(?:ed\b|[ _]?(?:error|exception)\b|s?[ _](?:\w+ ){0,2}(?:exceeded|reached|hit\b))",
        r"(?:hit|exceed(?:ed|s)?|reached) (?:[\w'-]+ ){0,5}rate[ -]limit|too ?many ?(?:concurrent )?requests",
        r"resource[ _](?:has been )?exhausted|throttl(?:ed|ing ?(?:exception|error))|RetryableQuotaError",
        r"concurren\w+ (?:\w+ )?limit",
    ),
    _row(Cause.QUOTA, r"quota[ _]?(?:limit |has been |is |was )?(?:exceeded|exhausted|reached|used up)"),
    _row(
        Cause.SERVER_ERROR,
        r"overloaded(?:_error)?\b|(?:at|over) capacity|high (?:demand|load|traffic)|servers? (?:is |are )?(?:too )?busy",
        r"internal[ _]?server[ _]?(?:error|exception)|service[ _]?(?:is )?(?:currently |temporarily )?unavailable",
        r"bad gateway|gateway time-?out|server[ _]error|server had an error|an error occurred while processing your",
        r"unavailable_error|model (?:is (?:still |currently )?loading|has crashed)|EngineDeadError|engine\w* (?:is dead|encountered)",
        r"transient api issue|internal error (?:has occurred|encountered)",
    ),
)

# "Wording outranks the HTTP status": overflow can be a 500, and a bad key or spent credit a 400.
STATUSES = tuple(
    _row(cause, _status(codes), _bare_status(codes))
    for cause, codes in (
        (Cause.QUOTA, "402"),
        (Cause.NOT_SIGNED_IN, "401"),
        (Cause.RATE_LIMITED, "429"),
        (Cause.NETWORK, "407"),
        (Cause.CONTEXT_OVERFLOW, "413"),
        (Cause.SERVER_ERROR, "50[0234]|52[0-9]"),
    )
)

# Failures of a request that got no answer. They count only where no status shows that it got one.
NO_ANSWER = (
    _row(
        Cause.NETWORK,
        r"fetch failed|error sending request|waiting for network|connection ?(?:error|failed)|network ?error",
        r"(?:unable to|cannot|can't|could not|couldn't|failed to) (?:connect|reach|establish)|APIConnectionError",
        r"(?:ECONNRESET|ETIMEDOUT|EPROTO)\b|socket hang up|socket disconnected before|ConnectError",
    ),
)

# Faults that none of the causes covers. What was said before one is not why the agent stopped.
OTHER_FAULTS = (
    _row(
        Cause.UNKNOWN,
        r"(?:Type|Range|Reference|Syntax|Assertion|Key|Index|Value|Attribute|Name|Recursion|ZeroDivision)Error\b",
        r"cannot read propert|panicked at|panic(?:\(.{0,20}\))?:|segmentation fault|out of memory|stack overflow",
        r"max(?:imum)?[ _](?:number of |session )?(?:turns|budget)|turn limit|output token maximum|loop detected",
        r"(?:unknown|unrecognized|unexpected|invalid|bad) (?:option|argument|flag|value)s?\b|invalid_request_error",
        _status("40[0459]|422"),
        rf"(?:spawn\w* (?:\S*/)?|not found: ){_TOOL}\b|{_TOOL}: (?:command )?not found",
    ),
)

# Advice and loose words. They count only where nothing above matches any message.
HINTS = (
    _row(Cause.QUOTA, r"quota error|check your plan and billing|(?:add|purchase|buy) (?:more )?credits"),
    _row(Cause.RATE_LIMITED, r"(?:failed|error|429)\W{1,4}rate[ _]limit|rate_limit\b", r"ACP error 429"),
    _row(Cause.NETWORK, r"check your (?:internet|network) connection|is \w+(?: \w+)? running\?"),
    _row(
        Cause.NOT_SIGNED_IN,
        r"(?:run|use) [`'\"]?(?:/login|\w+ (?:auth )?/?login)|(?:log|sign) ?in again|please (?:log|sign) ?in|re-?authenticate",
        r"unauthori[sz]ed(?:\W*$|[:.\"])|failed to (?:authenticate|log ?in|sign in|refresh token)|ACP error (?:-32000|401)",
    ),
    _row(Cause.QUOTA, r"ACP error 402"),
    _row(Cause.SERVER_ERROR, r"ACP error 5\d\d|\"api_error\"|(?:error|message)\W{1,4}loading model"),
)
