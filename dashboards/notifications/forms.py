from django import forms
from django.conf import settings

from supervision.models import Project
from supervision.notifications.notices import TOPICS
from supervision.notifications.targets import MAX_NAME_CHARACTERS


class TargetForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_CHARACTERS, help_text="Where it goes, such as #builds.")
    # So named that a page which shows what was sent leaves it out.
    secret_url = forms.CharField(
        label="Webhook or Apprise URL",
        max_length=4000,
        help_text="A webhook's own https:// address, or an Apprise URL such as slack://A/B/C or "
        "mailtos://USER:PASSWORD@HOST. It is a secret, and is never shown again.",
        # The browser keeps what was typed across a refusal, since the server never sends it back.
        widget=forms.PasswordInput({"autocomplete": "new-password", "hx-preserve": True}),
    )
    project = forms.ModelChoiceField(Project.objects.all(), required=False, empty_label="Every project")
    kinds = forms.MultipleChoiceField(
        label="Send when",
        choices=[(kind, topic.label) for kind, topic in TOPICS.items()],
        initial=list(TOPICS),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    digest_hour = forms.TypedChoiceField(
        label="Daily digest",
        choices=[("", "None"), *((hour, f"At {hour:02}:00") for hour in range(24))],
        coerce=int,
        empty_value=None,
        required=False,
        help_text=f"The report in one message. The hour is in the server's zone, {settings.TIME_ZONE}.",
    )
