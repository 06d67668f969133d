"""Why an agent program failed, from what the program itself reported."""

from supervision.engine.diagnosis.signal import Signal
from supervision.engine.diagnosis.verdict import Diagnosis, diagnose, diagnose_running, failed, has_replied

__all__ = ["Diagnosis", "Signal", "diagnose", "diagnose_running", "failed", "has_replied"]
