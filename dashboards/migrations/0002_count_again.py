from typing import Any

from django.db import migrations


def forget_tallies(apps: Any, schema_editor: Any) -> None:
    """The figures are defined anew, so Insights counts every run again when it is next opened."""
    for name in ("DayTally", "RunTally", "TallyCursor"):
        apps.get_model("dashboards", name).objects.using(schema_editor.connection.alias).all().delete()


class Migration(migrations.Migration):
    dependencies = [("dashboards", "0001_initial")]

    operations = [migrations.RunPython(forget_tallies, migrations.RunPython.noop)]
