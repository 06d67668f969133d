"""Whether a test shows that a change does something, and whether its gates were got round."""

from supervision.proof.analysis import prove
from supervision.proof.result import Concern, ConcernKind, Level, Measurement, Proof, RunGate

__all__ = ["Concern", "ConcernKind", "Level", "Measurement", "Proof", "RunGate", "prove"]
