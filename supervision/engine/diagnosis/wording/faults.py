"""Failures that no cause covers."""

from supervision.engine.diagnosis.wording.statuses import status

# These quote the code or the agent's work, whatever words it has.
QUOTING_BUGS = (
    r"cannot read propert|is not (?:defined|a function|a constructor|iterable|a char boundary)\b",
    r"(?:Syntax|Reference|Assertion|Key|Index|Attribute|Name)Error:|assertion\b.{0,20} failed",
    r"invalid schema for|(?:tools|messages)\.\d{1,4}\.[\w.]{1,60}: ",
    r"tool (?:arguments|parameters?)\b|(?:unknown|invalid|no such) tool|apply_patch|string to replace",
)
CRASHES = (
    r"(?:Type|Range|Value|Recursion|ZeroDivision)Error\b|unexpected (?:end of|token)",
    r"panicked at|panic(?:\(.{0,20}\))?:|segmentation fault|out of memory|stack overflow",
    r"invalid (?:string|array) length|maximum call stack",
)
OWN_LIMITS = (
    r"max(?:imum)?[ _](?:number of |session )?(?:turns|budget)|turn limit|output token maximum|loop detected",
)
BAD_REQUESTS = (
    r"(?:unknown|unrecognized|unexpected|invalid|bad) (?:option|argument|flag|value)s?\b",
    r"(?:invalid|loading|parsing|reading|in) \S{0,200}(?:config|settings)",
    r"invalid params|validation failed|failed to parse \S{1,200}\.(?:json|toml)|invalid_request_error",
    status("40[0459]|422"),
)
WRONG_MODEL = (r"model\b.{0,60} (?:is not supported|not found|does not exist)",)
