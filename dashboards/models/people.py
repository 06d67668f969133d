"""These rows are the ways of signing in. A secret is kept only as its digest."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from dashboards.access import Role


class SignInLink(models.Model):
    """A link is deleted when it is used."""

    user = models.ForeignKey(User, models.CASCADE, related_name="sign_in_links")
    digest = models.TextField(unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"sign-in link {self.pk}"


class ApiToken(models.Model):
    """A token is deleted when it is revoked."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.TextField()
    digest = models.TextField(unique=True)
    ceiling = models.SmallIntegerField()  # the highest role that it grants, whatever its owner's becomes
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def role(self) -> Role:
        return Role(self.ceiling)

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class PasswordTries(models.Model):
    """A row counts the recent tries for one name or from one address, across every server."""

    key = models.TextField(unique=True)
    count = models.IntegerField(default=0)
    since = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.count} tries"
