"""Starting Django in a shell whose DJANGO_* and CELERY_* variables belong to someone else's application."""

import atexit
import gc
import os
from functools import cache

from supervision.processes.environment import remember_user_environment

# Python's 700 has it search the objects of every imported module over and over as a command starts.
_COLLECT_AFTER_OBJECTS = 50_000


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
    gc.set_threshold(_COLLECT_AFTER_OBJECTS)
    import django

    django.setup()
    if migrate:
        from zqk_site.schema import migrate_database

        migrate_database()
    gc.freeze()
    atexit.register(gc.freeze)  # the last collection, at exit, would only delay it
