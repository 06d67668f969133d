from typing import Any

from django.db import migrations

from supervision.models.text_index import create_indexes, drop_indexes

INDEXED = {
    "supervision_run": ("reason", "started_by"),
    "supervision_change": ("name", "title"),
    "supervision_attempt": ("agent",),
    "supervision_auditentry": ("reason", "actor", "kind", "change"),
}


def create(apps: Any, schema_editor: Any) -> None:
    create_indexes(schema_editor.connection, INDEXED)


def drop(apps: Any, schema_editor: Any) -> None:
    drop_indexes(schema_editor.connection, INDEXED)


class Migration(migrations.Migration):
    dependencies = [("supervision", "0013_forge")]

    operations = [migrations.RunPython(create, drop)]
