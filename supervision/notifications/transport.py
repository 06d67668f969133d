"""Apprise carries each notice. It is imported only when needed, because it is slow to load."""

import logging
import re
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.notifications.address import site_address
from supervision.notifications.notices import Notice

if TYPE_CHECKING:
    from apprise import NotifyBase

TIMEOUT_SECONDS = 30

# Chat services read mentions, tags and links out of plain text too. A space of no width breaks each.
_MENTION_OR_LINK = re.compile(r"(?<=@)(?<![A-Za-z0-9]@)|(?<=<)(?=\S)|(?<=\])(?=[(\[])")
_HTTP_STATUS = re.compile(r"error=(\d{3})\b")

# Its own lines can quote an address.
logging.getLogger("apprise").propagate = False


def service_of(url: str) -> str:
    return str(_apprise_plugin(url).service_name)


def as_plain_text(text: str) -> str:
    return _MENTION_OR_LINK.sub("\u200b", text)


def send(notice: Notice, url: str) -> str:
    """Returns why the notice was not delivered, with no part of the address, or nothing if it was."""
    from apprise import Apprise, NotifyFormat

    try:
        sender = Apprise(_apprise_plugin(url))
    except Refused as refusal:
        return str(refusal)
    body = as_plain_text(notice.text or notice.title)
    if address := site_address():
        body += f"\n{address}{notice.path}"
    with sender.notify(
        title=as_plain_text(notice.title),
        body=body,
        notify_type=notice.tone,
        body_format=NotifyFormat.TEXT,  # so that Apprise escapes it for a service that takes markup
        timeout=TIMEOUT_SECONDS,
        log_level=logging.WARNING,
    ) as result:
        if result:
            return ""
        status = _HTTP_STATUS.search(" ".join(line.message for line in result.logs()))
    if status:
        return f"The service answered {status[1]}."
    return "The service could not be reached, or refused it."


def _apprise_plugin(url: str) -> "NotifyBase":
    from apprise import Apprise, AppriseAsset

    asset = AppriseAsset(app_id="ZQK", app_desc="ZQK", app_url=site_address(), async_mode=False)
    try:
        plugin = Apprise.instantiate(url, asset=asset)
    except ValueError:
        plugin = None
    if plugin is None:
        raise Refused(
            "Apprise can't use that address. Write it as slack://TOKEN_A/TOKEN_B/TOKEN_C, "
            "mailtos://USER:PASSWORD@HOST or, for a webhook, jsons://HOST/PATH."
        )
    return plugin
