"""The harness says who runs each stage, how freely, and what the supervisor may do.

The files keep OpenSpec-UI's format. `schema` says what one file may hold, `merge` lays a change's file
over the global one, and `values` is the typed result.
"""

from supervision.engine.harness.entries import EDITOR_CHAT
from supervision.engine.harness.merge import check, merge, resolve
from supervision.engine.harness.problems import InvalidHarness, Problem, Scope, Severity, errors_in
from supervision.engine.harness.schema import validate
from supervision.engine.harness.values import (
    DEFAULT_AGENT,
    Allowlist,
    AwaitStep,
    Harness,
    HarnessBudget,
    Mode,
    Policy,
    RawHarness,
    Timeouts,
)

__all__ = [
    "DEFAULT_AGENT",
    "EDITOR_CHAT",
    "Allowlist",
    "AwaitStep",
    "Harness",
    "HarnessBudget",
    "InvalidHarness",
    "Mode",
    "Policy",
    "Problem",
    "RawHarness",
    "Scope",
    "Severity",
    "Timeouts",
    "check",
    "errors_in",
    "merge",
    "resolve",
    "validate",
]
