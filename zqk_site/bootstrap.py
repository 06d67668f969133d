"""Starting Django in a shell whose DJANGO_* and CELERY_* variables belong to someone else's application."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from supervision.processes.environment import remember_user_environment

# Python's 700 has it search the objects of a module that is imported late over and over.
_COLLECT_AFTER_OBJECTS = 50_000


@cache
def claim_environment() -> None:
    """Keep the user's environment for agents and gates, then clear what Django and Celery would obey."""
    remember_user_environment()
    for name in [name for name in os.environ if name.startswith(("DJANGO_", "CELERY_"))]:
        del os.environ[name]
    os.environ["DJANGO_SETTINGS_MODULE"] = "zqk_site.settings"


@contextmanager
def importing() -> Iterator[None]:
    """Modules last as long as the process, so the garbage collector never searches what the block makes."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def start_django(*, migrate: bool = True) -> None:
    """Call this before importing anything that has models."""
    claim_environment()
    gc.set_threshold(_COLLECT_AFTER_OBJECTS)
    with importing():
        import django

        django.setup()
    if migrate:
        from zqk_site.schema import migrate_database

        migrate_database()
    atexit.register(gc.freeze)  # the last collection, at exit, would only delay it
