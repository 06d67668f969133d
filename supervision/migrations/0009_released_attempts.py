from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("supervision", "0008_sandbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="released",
            field=models.BooleanField(default=False),
        ),
    ]
