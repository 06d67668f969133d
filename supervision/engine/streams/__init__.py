"""Reading what an agent prints, in any of its formats, into one transcript."""

from supervision.engine.streams.record import Report
from supervision.engine.streams.turn import Turn

__all__ = ["Report", "Turn"]
