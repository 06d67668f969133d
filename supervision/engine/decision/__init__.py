"""A decision says what follows a failure: repeat, move or none. Start reading at `rules.decide`."""

from supervision.engine.decision.inputs import Failure, History, Outage, Situation
from supervision.engine.decision.preview import preview, preview_table
from supervision.engine.decision.rules import MAX_INTERRUPTIONS, decide
from supervision.engine.decision.ruling import Action, Candidate, FallbackRule, Ruling
from supervision.engine.decision.waits import MAX_WAIT_SECONDS

__all__ = [
    "MAX_INTERRUPTIONS",
    "MAX_WAIT_SECONDS",
    "Action",
    "Candidate",
    "Failure",
    "FallbackRule",
    "History",
    "Outage",
    "Ruling",
    "Situation",
    "decide",
    "preview",
    "preview_table",
]
