#!/usr/bin/env python
import os
import sys


def main() -> None:
    try:
        from django.core.management import execute_from_command_line
    except ImportError:
        sys.exit("Django is not installed here. Run `make install`, then `.venv/bin/python manage.py`.")
    if sys.argv[1:2] == ["test"]:
        os.execv(sys.executable, [sys.executable, "-m", "pytest", "-m", "not opt_in", *sys.argv[2:]])

    from django.db.models.signals import pre_migrate

    from supervision.engine.errors import Refused
    from zqk_site.bootstrap import claim_environment

    claim_environment()
    pre_migrate.connect(_copy_the_database)
    try:
        execute_from_command_line(sys.argv)
    except Refused as refusal:
        sys.exit(f"manage.py: {refusal}")


def _copy_the_database(app_config, plan, **_) -> None:
    from zqk_site.schema import copy_before_migrating

    if plan and app_config.label == "supervision":  # the signal comes once for each app
        copy_before_migrating()


if __name__ == "__main__":
    main()
