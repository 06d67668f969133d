import hashlib
from contextlib import suppress
from itertools import groupby
from typing import Any
from uuid import uuid4

from django import forms

from dashboards.configuration.agents import agent_choices
from dashboards.edit_forms import EditForm
from supervision.engine.errors import Refused
from supervision.engine.harness.presets import Preset
from supervision.engine.settings import Defaults
from supervision.engine.stages import StageName
from supervision.models import Project, Run
from supervision.runs.config import registry_for
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.config.project_settings import declared_settings

_RUNS_TO_FOLLOW = 50


class ChoicesForm(forms.Form):
    """It chooses a new change's agent and preset."""

    usual_preset = Preset.DEFAULT

    preset = forms.ChoiceField(choices=[(each.value, each.value) for each in Preset], required=False)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        registry = registry_for(project)
        choices = agent_choices(registry, project.root)
        defaults = Defaults()
        with suppress(Refused):  # Sending the form says what is wrong with zqk.toml.
            defaults = declared_settings(project.root).defaults
        self.initial["preset"] = defaults.preset or self.usual_preset
        if self.is_bound and "preset" not in self.data:
            self.data = {"preset": self.initial["preset"]} | dict(self.data.items())
        usual = (
            defaults.agent
            or load_harness(project.root, None, registry.profiles).agents[StageName.APPLY].agent
        )
        state = next((f", {each.help.lower()}" for each in choices if each.value == usual), "")
        self.overnight = registry.overnight
        self.fields["agent"] = forms.ChoiceField(
            required=False,
            choices=[
                ("", f"The project's default ({usual}{state})"),
                *(
                    (heading, [(each.value, each.label) for each in listed])
                    for heading, listed in groupby(choices, lambda choice: choice.help)
                ),
            ],
        )


class NewChangeForm(ChoicesForm):
    title = forms.CharField(
        widget=forms.TextInput(
            {"placeholder": "Fix the cart total", "autofocus": True, "autocomplete": "off"}
        )
    )
    description = forms.CharField(
        required=False,
        help_text='What to do, and how to tell that it is done. Lines that start "- [ ]" become its tasks.',
        widget=forms.Textarea({"rows": 9}),
    )


class ListForm(ChoicesForm):
    usual_preset = Preset.OVERNIGHT

    text = forms.CharField(
        label="List",
        strip=False,
        help_text="Checkboxes, bullets, numbers or plain lines. Indent an item's notes.",
        widget=forms.Textarea({"rows": 8, "placeholder": "- Fix the cart total\n- Add a CSV export"}),
    )

    @property
    def digest(self) -> str:
        """Browsers differ in how they send line breaks."""
        return hashlib.sha256(ascii(self.cleaned_data["text"].splitlines()).encode()).hexdigest()

    def was_shown(self) -> bool:
        """Says whether the page showed how this very text was read."""
        return self.data.get("shown") == self.digest

    def chosen_order(self) -> list[str] | None:
        """Returns the line numbers of the items as the person has arranged them, if they have."""
        if "read" in self.data or not self.was_shown():
            return None
        return str(self.data.get("move", self.data.get("order", ""))).split(",")


class OnceForm(forms.Form):
    """The form's key keeps a doubled click from starting anything twice."""

    key = forms.UUIDField(initial=uuid4, widget=forms.HiddenInput)


class StartForm(OnceForm):
    after = forms.ModelChoiceField(
        Run.objects.none(),
        required=False,
        label="Start after",
        empty_label="No other run",
        help_text="It starts from that run's branch once that passes, and is held if it fails.",
    )
    base = forms.CharField(
        required=False,
        label="Start from",
        help_text="A branch, tag or commit.",
        widget=forms.TextInput({"placeholder": "HEAD"}),
    )
    priority = forms.TypedChoiceField(
        choices=Run.Priority.choices,
        coerce=int,
        initial=Run.Priority.MEDIUM,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        after = self.fields["after"]
        assert isinstance(after, forms.ModelChoiceField)
        after.queryset = project.runs.all()
        newest = project.runs.order_by("-pk").select_related("change").defer("harness", "settings")
        after.widget.choices = [
            ("", after.empty_label),
            *(
                (run.pk, f"#{run.pk} {run.change.name} ({run.status})")
                for run in newest[:_RUNS_TO_FOLLOW]
                if run.is_live or (run.state == Run.State.COMPLETED and not run.disposition)
            ),
        ]

    def clean(self) -> None:
        if self.cleaned_data.get("after") and self.cleaned_data.get("base"):
            self.add_error("base", "A run that follows another starts from its branch. Clear one of the two.")


class QueueForm(OnceForm):
    in_order = forms.BooleanField(required=False)


class HypothesisForm(EditForm):
    invalidated_approach = forms.CharField(label="What not to try", widget=forms.Textarea({"rows": 4}))
    failure_reason = forms.CharField(label="Why it fails", widget=forms.Textarea({"rows": 4}))
