from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_own_origin(origin: str, host: str) -> bool:
    """The port counts too: cookies ignore it, and an agent's own dev server is also on localhost."""
    try:
        theirs = urlsplit(origin)
    except ValueError:
        return False
    if settings.ZQK_PUBLIC_URL and theirs[:2] == urlsplit(settings.ZQK_PUBLIC_URL)[:2]:
        return True
    domain, _ = split_domain_port(host)
    return bool(domain) and theirs.netloc == host and validate_host(domain, settings.ALLOWED_HOSTS)
