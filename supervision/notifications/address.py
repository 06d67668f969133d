"""The dashboard's address is kept for links that are read outside it."""

from contextlib import suppress

from django.conf import settings

from supervision.workspace.files.save import save_text
from supervision.workspace.home import home_folder

_FILE = "address"


def remember_address(address: str) -> None:
    save_text(home_folder() / _FILE, address.rstrip("/"), None)


def site_address() -> str:
    """Returns ZQK_PUBLIC_URL, or where this home was last served, or nothing if it never was."""
    with suppress(FileNotFoundError):
        return settings.ZQK_PUBLIC_URL or (home_folder() / _FILE).read_text().strip()
    return ""
