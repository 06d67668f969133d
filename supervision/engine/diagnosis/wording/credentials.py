"""The agent has no key or login that its provider accepts."""

_KEY = (
    r"(?:(?:api|access|auth\w{0,10}|oauth|refresh|bearer|security|id|sso|github|copilot|x-api|subscription)"
    r"[ _-]?(?:key|token)s?|credentials?)(?![a-z])"
)
_VARIABLE = r"(?-i:[A-Z_]{2,30}_(?:API_KEY|TOKEN))\b"
_UNUSABLE = (
    r"(?:invalid|not valid|no longer valid|expired|revoked|missing|required|reused|invalidated|incorrect"
    r"|rejected"
    r"|not (?:set|found|configured|provided|supported)|must be (?:set|provided)|already (?:been )?used"
    r"|disabled"
    r"|leaked|suspended|could not be refreshed|does not meet scope)"
)

REJECTED = (
    r"not (?:currently )?(?:logged|signed)[ -]in|not authenticated|unauthenticated(?! (?:users?|requests))",
    r"must be (?:logged|signed) in|(?:log|sign)[ -]?in (?:is )?required|auth_required",
    r"(?:re-?)?auth(?:entication|orization)?[ _]?(?:is )?(?:required|needed|fail(?:ed|s|ure))",
    r"authentication[ _]?error|ProviderAuthError|LoadAPIKeyError|CredentialsProviderError",
    rf"(?:invalid|incorrect|missing|expired|revoked|bad|wrong|malformed|no)[ _]"
    rf"(?:[a-z]{{1,20}}[ _]){{0,3}}{_KEY}",
    rf"(?:{_KEY}|{_VARIABLE})(?:(?!Error:).){{0,60}}?[ _]{_UNUSABLE}",
    r"(?:token|login|(?:oauth|sso|your) session)[ _](?:has |is |was )?(?:been )?"
    r"(?:expired|revoked|invalidated)",
    r"(?:sso|auth\w{0,12}|login) session.{0,50}(?:expired|invalid)|expired[ _]?token"
    r"|invalid[ _](?:grant|rapt|client)|invalid_token",
    r"no auth(?:entication)? (?:information|method|type)|invalid auth method|set an auth method",
    rf"(?:must specify|missing|please set|must set).{{0,160}}{_VARIABLE}|must specify.{{0,20}}GOOGLE_CLOUD",
    r"(?:could not|unable to|failed to) (?:load|locate|resolve|find) (?:\w{1,20} ){0,2}"
    r"(?:credentials|authentication)",
    r"(?:didn't|did not) provide an api key|missing (?:bearer|authentication|authorization)",
    r"(?:token refresh failed|failed to refresh token):? \(?40[013]\b|unregistered callers|令牌已过期"
    r"|无效的令牌",
    r"401:? unauthori[sz]ed",
)
CLOSED_ACCOUNT = (
    r"(?:organization|account) has been (?:disabled|deactivated|suspended)|(?:account|workspace)_deactivated",
    r"deactivated_workspace|has disabled (?:\w{1,20} ){0,2}(?:subscription access|api key)",
    r"(?:account|organization) does not have access to claude|only authorized for use with",
)
ADVICE = (
    r"(?:run|use) [`'\"]?(?:/login|[\w-]{1,20} (?:auth |sso )?/?login)|(?:log|sign)(?:g?ing)? ?in again",
    r"please (?:log|sign) ?in|re-?authenticate|unauthori[sz]ed(?:\W{0,4}$|[:.\"]| \()"
    r"|JSON-RPC (?:-32000|401)",
    r"failed to (?:authenticate|log ?in|sign in|refresh (?:\w{1,10} )?token)"
    r"|token (?:refresh|exchange) failed",
    r"check (?:that )?your api key|token data is not available|token not found|please authori[sz]e"
    r"|FatalAuthenticationError",
    rf"(?:error|failed)\b.{{0,60}}(?:authenticat|authorization.{{0,3}} (?:header|field)|{_KEY})",
    r"to (?:authenticate|log in|sign in)\b|user not found|been (?:logged|signed) out",
)
