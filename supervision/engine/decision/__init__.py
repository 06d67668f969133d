"""What happens after a failure: repeat, move or none. `rules.decide` is the place to start reading."""

from supervision.engine.decision.inputs import Failure, History, Outage, Situation
from supervision.engine.decision.outcome import Action, Candidate, Obstacle, Ruling
from supervision.engine.decision.preview import preview, preview_table
from supervision.engine.decision.rules import MAX_INTERRUPTIONS, decide
from supervision.engine.decision.waits import MAX_WAIT_SECONDS

__all__ = [
    "MAX_INTERRUPTIONS",
    "MAX_WAIT_SECONDS",
    "Action",
    "Candidate",
    "Failure",
    "History",
    "Obstacle",
    "Outage",
    "Ruling",
    "Situation",
    "decide",
    "preview",
    "preview_table",
]
