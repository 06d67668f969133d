"""What an agent asks a person, and what a person says to a live run."""

from django.db import models
from django.utils import timezone

from supervision.models.attempts import Attempt
from supervision.models.runs import Run


class Question(models.Model):
    """What an agent asked in one turn. It stays in every later prompt of the run, with its answer."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="questions")
    attempt = models.OneToOneField(Attempt, models.CASCADE, related_name="question")
    text = models.TextField()
    asked_at = models.DateTimeField(default=timezone.now)
    answer = models.TextField(blank=True)
    answered_by = models.TextField(blank=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Message(models.Model):
    """A person's word to a live run. It too stays in every later prompt."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="messages")
    author = models.TextField()
    text = models.TextField()
    sent_at = models.DateTimeField(default=timezone.now)
    # This is the first attempt that could act on it, and whose agent read its prompt.
    delivered_to = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="messages")
    delivered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
