"""The request did not reach the provider, or the provider could not serve it."""

from supervision.engine.diagnosis.wording.statuses import SERVER_STATUSES, status

CERTIFICATE = (
    r"CERT_[A-Z_]{6,}|self[ _-]signed[ _]cert|unable[ _]to[ _](?:get|verify)[ _].{0,24}(?:cert|signature)",
    r"certificate[ _](?:verif\w{1,8}[ _](?:failed|error)|has expired|signed by unknown"
    r"|is not (?:yet valid|trusted))",
    r"(?:ssl|tls)(?:v\d)? ?(?:\w{1,20} )?(?:handshake|error)|UnknownIssuer|x509: |invalid peer certificate",
    r"ERR_(?:SSL|TLS)_|does not match certificate|ssl routines",
)
UNREACHABLE = (
    r"(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ENETDOWN|EADDRNOTAVAIL"
    r"|UND_ERR_CONNECT_TIMEOUT)\b",
    r"ERR_(?:NAME_NOT_RESOLVED|INTERNET_DISCONNECTED|PROXY_|TUNNEL_|CONNECTION_)"
    r"|os error (?:1006[015]|1100[14])",
    r"connection ?refused|actively refused|getaddrinfo|dns (?:error|lookup|resolution)|no such host"
    r"|dial tcp|NXDOMAIN",
    r"(?:could not|couldn't|unable to|failed to|cannot) (?:resolve (?:host|proxy)|lookup address)",
    r"name or service not known|failure in name resolution|nodename nor servname|typo in the url or port",
    r"(?:network|host|endpoint|server) (?:is )?(?:unreachable|down)|no route to host"
    r"|connect(?:ion)? ?(?:timeout|timed out)",
    r"connect ETIMEDOUT|all connection attempts failed|FailedToOpenSocket|no internet connection",
    r"no running \w{1,20} server|(?:ollama|lm studio)(?: server)? (?:is )?not "
    r"(?:running|responding|reachable)",
    r"tunneling socket could not|proxy authentication required|when HTTP Tunneling|(?:tunnel|proxy) ?error",
    # LiteLLM calls it an InternalServerError.
    r"\w{1,20}Exception - Connection error",
)
_NO_ANSWER = r"fetch failed|error sending request|(?:ECONNRESET|ETIMEDOUT)\b|socket hang up"
# An agent that can't reach its login server often advises a new login.
UNREACHABLE_LOGIN = (
    rf"(?:authentication failed|refreshed|refresh failed|validated)(?:(?!\b40[013]\b).){{0,160}}?"
    rf"(?:{_NO_ANSWER})",
)
NO_ANSWER = (
    _NO_ANSWER,
    r"waiting for network|connection ?(?:error|failed)|network ?(?:error|request failed)"
    r"|failed to fetch\W{0,2}$",
    r"(?:unable to|cannot|can't|could not|couldn't|failed to) (?:connect|reach|establish)"
    r"(?!.{0,40}error: 4\d\d)",
    r"request to http\S{1,200} failed(?:, reason\b|\W{0,3}(?:$|\(JSON))|APIConnectionError",
    r"EPROTO\b|socket disconnected before|ConnectError|connection (?:was )?(?:reset|closed) by"
    r"|connection aborted",
)
ADVICE = (
    r"check your (?:internet|network|proxy|firewall)|is \w{1,20}(?: \w{1,20})? running\?",
    r"timeout of \d{1,9}ms exceeded|(?:are|be|appears?(?: to be)?) offline",
)

# A gateway that can't reach its engine has answered us, so neither our network nor our machine is at fault.
BEHIND_THE_GATEWAY = (
    rf"(?:{status(SERVER_STATUSES)}|service unavailable|bad gateway)(?!.{{0,80}}tunnel).{{0,300}}?"
    r"(?:connection refused|connect error|ECONNREFUSED|connection reset|timed? ?out|dial tcp|no such host"
    r"|getaddrinfo|dns error)",
    r"upstream connect error|no healthy upstream|no capacity available|MODEL_CAPACITY_EXHAUSTED",
)
DEAD_ENGINE = (
    r"(?:runner|llama-server)(?: process)?(?: has)? "
    r"(?:unexpectedly stopped|terminated|no longer running|crashed)",
    r"model (?:is (?:still |currently )?loading|has crashed|(?:is |was )?unloaded)|server loading model",
    r"EngineDeadError|AsyncEngineDead"
    r"|engine\w{0,6}(?: loop| process)? (?:is dead|(?:has )?(?:died|failed)|encountered)"
    r"|background loop has errored",
    r"requires more system memory|error was encountered while running the model|CUDA (?:error|out of memory)",
    r"POST predict: |model is not ready|ModelNotReady|no (?:instances|workers|backends) available",
    r"exited before becoming healthy|timed out waiting for llama runner|no slots? (?:is )?available",
)
SERVER_FAULT = (
    r"overloaded(?:_error)?\b|(?:at|over|out of) capacity|capacity (?:exceeded|constraints)",
    r"(?:high|heavy) (?:demand|load|traffic)"
    r"|(?:servers?|service|system) (?:is |are )?(?:too |currently )?busy",
    r"internal[ _]?server[ _]?(?:error|exception)"
    r"|internal (?:error (?:has occurred|encountered)|service error)",
    r"(?:service|server|endpoint|upstream|provider)[ _]?(?:is )?(?:currently |temporarily )?unavailable",
    r"bad gateway|gateway time-?out|server[ _]error|server had an error"
    r"|an error occurred while processing your",
    r"unable to (?:handle|process) (?:the|your) request(?!.{0,200}\b4\d\d\b)|unavailable_error"
    r"|transient api issue|(?:wrong|error|problem|issue) on our (?:end|side)",
    r"服务(?:器)?(?:繁忙|内部错误)|负载已饱和",
)
LOOSE_SERVER_FAULT = (
    r"JSON-RPC 5\d\d|\"api_error\"|(?:error|message)\W{1,4}loading model",
    r"(?<!resource )temporarily unavailable",
    r"failed to load (?:the )?model\b|status\W{1,4}(?-i:UNAVAILABLE|INTERNAL)\b",
)
