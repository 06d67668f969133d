from dashboards.models.api import IdempotentRequest
from dashboards.models.people import ApiToken, PasswordTries, SignInLink
from dashboards.models.tallies import DayTally, RunTally, TallyCursor

__all__ = [
    "ApiToken",
    "DayTally",
    "IdempotentRequest",
    "PasswordTries",
    "RunTally",
    "SignInLink",
    "TallyCursor",
]
