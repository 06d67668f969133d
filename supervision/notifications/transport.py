"""Apprise carries each notice. It is imported only when needed, because it is slow to load."""

import logging
import re
from typing import NamedTuple

from supervision.engine.errors import Refused
from supervision.models import Delivery
from supervision.notifications.address import site_address
from supervision.notifications.notices import Notice
from supervision.notifications.services import plugin_for

ANSWER_SECONDS = 30.0

# Chat services read mentions, tags and links out of plain text too. A space of no width breaks each.
_MENTION_OR_LINK = re.compile(r"(?<=@)(?<![A-Za-z0-9]@)|(?<=<)(?=\S)|(?<=\])(?=[(\[])")
_HTTP_STATUS = re.compile(r"error=(\d{3})\b")

# Its own lines can quote an address, so they reach only `send`. The debug ones say why a connection failed.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.DEBUG)


class SendResult(NamedTuple):
    state: str  # It is sent, unanswered or failed, as a delivery can be.
    problem: str = ""  # It holds no part of the address.


def as_plain_text(text: str) -> str:
    return _MENTION_OR_LINK.sub("\u200b", text)


def send(notice: Notice, url: str, answer_seconds: float = ANSWER_SECONDS) -> SendResult:
    """Sends the notice once, and waits that long for the service's answer."""
    from apprise import Apprise, NotifyFormat

    try:
        plugin = plugin_for(url)
    except Refused as refusal:
        return SendResult(Delivery.State.FAILED, str(refusal))
    plugin.socket_read_timeout = answer_seconds
    body = as_plain_text(notice.text or notice.title)
    if address := site_address():
        body += f"\n{address}{notice.path}"
    with Apprise(plugin).notify(
        title=as_plain_text(notice.title),
        body=body,
        notify_type=notice.tone,
        body_format=NotifyFormat.TEXT,  # so that Apprise escapes it for a service that takes markup
        timeout=2 * ANSWER_SECONDS,
        log_level=logging.DEBUG,
    ) as result:
        if result:
            return SendResult(Delivery.State.SENT)
        lines = list(result.logs())
    warnings = " ".join(line.message for line in lines if line.level != "DEBUG")
    if status := _HTTP_STATUS.search(warnings):
        return SendResult(Delivery.State.FAILED, f"The service answered {status[1]}.")
    # A TLS handshake that hangs is worded alike, but with the time limit for connecting.
    if any(line.message.endswith(f"Read timed out. (read timeout={answer_seconds})") for line in lines):
        problem = f"The message was sent, but the service did not answer in {answer_seconds:.0f} seconds."
        return SendResult(Delivery.State.UNANSWERED, problem)
    return SendResult(Delivery.State.FAILED, "The service could not be reached, or refused it.")
