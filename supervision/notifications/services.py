"""Turns an address into the Apprise plugin that sends to it. Apprise is slow, so it is imported late."""

from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from supervision.engine.errors import Refused
from supervision.notifications.address import site_address

if TYPE_CHECKING:
    from apprise import NotifyBase

_JSON_SCHEMES = {"http": "json", "https": "jsons"}
_WEBHOOK_SCHEMES = ("json", "jsons", "form", "forms", "xml", "xmls")
# With one of these in front, Apprise makes a query's key a header, a parameter or a field of the body.
_APPRISE_PREFIXES = ("+", " ", "-", ":")
_SIGN_IN_KEYS = ("user", "pass", "password")


def service_of(url: str) -> str:
    return str(plugin_for(url).service_name)


def plugin_for(url: str) -> "NotifyBase":
    try:
        plugin = _known_service(url) or _plain_webhook(url)
    except ValueError:
        plugin = None
    if plugin is None:
        raise Refused(
            "That address can't be used. Give a webhook's own, such as https://HOST/PATH, or an Apprise URL, "
            "such as slack://TOKEN_A/TOKEN_B/TOKEN_C or mailtos://USER:PASSWORD@HOST."
        )
    return plugin


def _known_service(url: str) -> "NotifyBase | None":
    """Apprise drops the part of a webhook's query that is not its own, though the receiver needs it."""
    plugin = _instantiate(url)
    if plugin and url.partition("://")[0].lower() in _WEBHOOK_SCHEMES:
        own = {*plugin.template_args, *_SIGN_IN_KEYS}
        pairs = [pair for pair in urlsplit(url).query.split("&") if pair and not _is_for_apprise(pair, own)]
        _aim(plugin, plugin.fullpath or "", "&".join(pairs))
    return plugin


def _plain_webhook(url: str) -> "NotifyBase | None":
    """Any other web address is posted to exactly as it is written, since its query may be signed."""
    parts = urlsplit(url)
    if parts.scheme not in _JSON_SCHEMES:
        return None
    if plugin := _instantiate(f"{_JSON_SCHEMES[parts.scheme]}://{parts.netloc}"):
        _aim(plugin, parts.path, parts.query)
    return plugin


def _is_for_apprise(pair: str, own: set[str]) -> bool:
    key = unquote(pair.partition("=")[0])
    return key.startswith(_APPRISE_PREFIXES) or key.lower() in own


def _aim(plugin: "NotifyBase", path: str, query: str) -> None:
    plugin.fullpath = f"{path or '/'}?{query}" if query else path


def _instantiate(url: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset

    asset = AppriseAsset(app_id="ZQK", app_desc="ZQK", app_url=site_address(), async_mode=False)
    return Apprise.instantiate(url, asset=asset)
