from typing import Any

from django.db import migrations, models

import supervision.models.runs


def fill_in(apps: Any, schema_editor: Any) -> None:
    """Runs keep their `verified` for their stored tree, and an update that is under way keeps its conflicts."""
    attempts = apps.get_model("supervision", "Attempt").objects.using(schema_editor.connection.alias)
    runs = apps.get_model("supervision", "Run").objects.using(schema_editor.connection.alias)
    attempts.exclude(prompt="").update(uses_agent=True)
    runs.update(uid="")
    runs.filter(verified=True).update(passed_tree=models.F("tree"), passed_recipes=None)
    for run in runs.filter(disposition="").exclude(state="completed"):
        last = attempts.filter(run=run).exclude(outcome="pending").order_by("pk").last()
        if last and last.conflicts and last.outcome != "completed":
            sides = {"ours": run.tip or run.start_tree, "theirs": run.base_commit}
            runs.filter(pk=run.pk).update(conflicts=sides | {"marked": last.conflicts, "unmarked": {}})
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")  # Pending checks would block the next step.


class Migration(migrations.Migration):
    dependencies = [("supervision", "0001_initial")]

    operations = [
        migrations.AddField("project", "gate_recipes", models.JSONField(default=list)),
        migrations.AddField("attempt", "uses_agent", models.BooleanField(default=False)),
        migrations.AddField("attempt", "keeps_note", models.BooleanField(default=False)),
        migrations.AddField("attempt", "left_out", models.JSONField(default=list)),
        migrations.AddField("run", "uid", models.TextField(blank=True, default=supervision.models.runs.new_uid)),
        migrations.AddField("run", "hand_commits", models.JSONField(default=list)),
        migrations.AddField("run", "conflicts", models.JSONField(default=dict)),
        migrations.AddField("run", "kept_sides", models.JSONField(default=dict)),
        migrations.AddField("run", "large_files", models.JSONField(default=dict)),
        migrations.AddField("run", "waits_for_gates", models.BooleanField(default=False)),
        migrations.AddField("run", "passed_tree", models.TextField(blank=True)),
        migrations.AddField("run", "passed_recipes", models.JSONField(default=list, null=True)),
        migrations.AlterField(
            "run",
            "need",
            models.TextField(
                blank=True,
                choices=[
                    ("checkpoint", "Approve the next stage"),
                    ("permission", "Answer the agent's request"),
                    ("human-tasks", "Do the tasks that are a person's"),
                    ("no-change", "The agent changed no code"),
                    ("taken-over", "Taken over by a person"),
                    ("held", "The run before it did not pass"),
                    ("conflict", "Pick a side in a conflict"),
                    ("large-files", "The work holds large files"),
                ],
            ),
        ),
        migrations.AlterField(
            "gateresult",
            "attempt",
            models.ForeignKey("supervision.attempt", models.CASCADE, null=True, related_name="gate_results"),
        ),
        migrations.AddField(
            "gateresult",
            "project",
            models.ForeignKey(
                "supervision.project", models.CASCADE, null=True, related_name="gate_results", db_index=False
            ),
        ),
        migrations.AddField("gateresult", "complete", models.BooleanField(default=True)),
        migrations.AddField("gateresult", "code_id", models.TextField(blank=True)),
        migrations.AddField("gateresult", "plans_id", models.TextField(blank=True)),
        migrations.AddField("gateresult", "recipe", models.TextField(blank=True)),
        migrations.AddField("gateresult", "record", models.JSONField(null=True)),
        migrations.AddIndex("gateresult", models.Index(fields=["project", "code_id"], name="gate_results_by_code")),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
        migrations.RemoveField("run", "verified"),
        # It was only a cache, and of results from outside the clean checkout.
        migrations.DeleteModel("Baseline"),
    ]
