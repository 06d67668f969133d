"""What an attempt and a goal's analysis have in common: each reserves, uses and is charged."""

from django.db import models

from supervision.engine.reservations import Reservation
from supervision.engine.transcript import Usage

RESERVED = "reserved"


class Metered(models.Model):
    input_tokens = models.BigIntegerField(null=True)
    output_tokens = models.BigIntegerField(null=True)
    cost_usd = models.FloatField(null=True)
    cost_is_estimate = models.BooleanField(default=False)
    tokens_are_estimate = models.BooleanField(default=False)  # A reservation was charged, as input.
    on_subscription = models.BooleanField(default=False)  # The cost is notional, and is not billed.

    # It is RESERVED while the agent runs, and then a `CostReport`. It is blank in rows from 0.1.0.
    cost_report = models.TextField(blank=True)
    reserved_usd = models.FloatField(null=True)
    reserved_tokens = models.BigIntegerField(null=True)
    reserved_a_guess = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def usage(self) -> Usage:
        notional_usd = (self.cost_usd or 0.0) if self.on_subscription else 0.0
        return Usage(
            self.input_tokens,
            self.output_tokens,
            self.cost_usd,
            is_estimate=self.cost_is_estimate,
            notional_usd=notional_usd,
        )

    @property
    def reservation(self) -> Reservation:
        return Reservation(self.reserved_usd, self.reserved_tokens, self.reserved_a_guess)

    @property
    def is_reserved(self) -> bool:
        return self.cost_report == RESERVED

    @property
    def held_usd(self) -> float | None:
        """This is the reservation for as long as it is held."""
        return self.reserved_usd if self.is_reserved else None


METERED_FIELDS = tuple(field.name for field in Metered._meta.fields)
