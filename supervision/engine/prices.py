"""List prices and context windows, from the table that genai-prices ships. Nothing is downloaded."""

import re
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from supervision.engine.transcript import TokenCount

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

# Programs add an option to the model's name, as in "gpt-5.5[high]" and "claude-sonnet-4-6[1m]".
_OPTION = re.compile(r"\[\w*\]$")
_MAX_NAME_CHARS = 200


def load_table() -> None:
    """Load the table now. The first price would otherwise wait a third of a second for it, or longer."""
    import_module("genai_prices")


@lru_cache(maxsize=256)  # A program reports a reply's usage again with each part of the reply.
def list_price(model: str, count: TokenCount, *, is_one_request: bool) -> float | None:
    """Return the price in dollars, or None for a model that the table lacks.

    A long request can cost more per token. A sum of requests is not a long request, so it gets the base rate.
    """
    entry = _look_up(model)
    if entry is None:
        return None
    from genai_prices.types import ModelPrice, TieredPrices, Usage

    rates = entry.model_price
    if not is_one_request:
        base_rates = {
            name: rate.base if isinstance(rate, TieredPrices) else rate for name, rate in vars(rates).items()
        }
        rates = ModelPrice(**base_rates)
    # The library refuses a part that is larger than its whole, and the counts come from another program.
    input_tokens = count.input or 0
    cache_read = min(count.cache_read, input_tokens)
    cache_write = min(count.cache_write, input_tokens - cache_read)
    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=count.output or 0,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
        cache_write_1h_tokens=min(count.cache_write_1h, cache_write),
    )
    return float(rates.calc_price(usage)["total_price"])


def context_window(model: str) -> int | None:
    entry = _look_up(model)
    return entry.model.context_window if entry else None


@lru_cache(maxsize=64)
def _look_up(model: str) -> "PriceCalculation | None":
    if not model or len(model) > _MAX_NAME_CHARS:
        return None
    import genai_prices  # It is slow to load, and most commands never need it.

    name = _OPTION.sub("", model).rpartition("/")[2]
    try:
        return genai_prices.calc_price(genai_prices.Usage(), name)
    except LookupError:
        return None
