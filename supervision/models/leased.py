"""The columns of a row that one process at a time works on."""

from django.db import models


class Leased(models.Model):
    """Each claim raises the token, and the holder checks it before every write."""

    holder = models.TextField(blank=True)
    host = models.TextField(blank=True)
    token = models.BigIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)

    class Meta:
        abstract = True
