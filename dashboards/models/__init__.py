from dashboards.models.api import IdempotentRequest
from dashboards.models.people import ApiToken, PasswordTries, SignInLink

__all__ = ["ApiToken", "IdempotentRequest", "PasswordTries", "SignInLink"]
