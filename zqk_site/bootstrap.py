"""Starting Django in a shell whose DJANGO_* and CELERY_* variables belong to someone else's application."""

import os
from functools import cache

from supervision.processes.environment import remember_user_environment


@cache
def claim_environment() -> None:
    """Keep the user's environment for agents and gates, then clear what Django and Celery would obey."""
    remember_user_environment()
    for name in [name for name in os.environ if name.startswith(("DJANGO_", "CELERY_"))]:
        del os.environ[name]
    os.environ["DJANGO_SETTINGS_MODULE"] = "zqk_site.settings"


def start_django(*, migrate: bool = True) -> None:
    """Call this before importing anything that has models."""
    claim_environment()
    import django

    django.setup()
    if migrate:
        from zqk_site.schema import bring_up_to_date

        bring_up_to_date()
