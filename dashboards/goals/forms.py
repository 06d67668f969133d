from datetime import date, datetime, time
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from dashboards.configuration.three_way import DiskEdit
from dashboards.edit_forms import EditForm
from supervision.engine.durations import exact_duration, format_duration, parse_duration
from supervision.engine.goals.numbers import as_json
from supervision.engine.key_help import help_for
from supervision.engine.keys import MAX_NAME_LENGTH
from supervision.engine.settings import Goal, ProjectSettings
from supervision.engine.text import printable
from supervision.goals.lessons import MAX_LESSON_CHARS
from supervision.models import Project


class DurationField(forms.CharField):
    """The field keeps the person's own spelling of a duration."""

    def __init__(self, default: float, *, allow_zero: bool = False, **options: Any) -> None:
        widget = forms.TextInput({"placeholder": format_duration(default)})
        super().__init__(required=False, widget=widget, **options)
        self.allow_zero = allow_zero

    def validate(self, value: str) -> None:
        try:
            seconds = parse_duration(value) if value else None
        except ValueError as error:
            raise ValidationError(f"{error}.") from error
        if seconds == 0 and not self.allow_zero:
            raise ValidationError("Give a length of time above zero.")


class MomentField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.TextInput({"type": "date"}), **options)

    def clean(self, value: Any) -> date | None:
        if not (text := super().clean(value)):
            return None
        try:
            moment = datetime.fromisoformat(text)
        except ValueError as error:
            raise ValidationError("Write it as 2026-03-01, or 2026-03-01T17:00:00Z.") from error
        return moment if moment.tzinfo or moment.time() != time() else moment.date()


class LinesField(forms.CharField):
    """A browser sends each line's end as CR LF, which is no edit."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def _about(key: str) -> str:
    return help_for(Goal, key).about


class GoalForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text=_about("name"))
    description = LinesField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text=_about("description"),
    )
    command = LinesField(
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono", "spellcheck": "false"}),
        help_text=_about("command"),
    )
    direction = forms.ChoiceField(choices=[("at-least", "At least"), ("at-most", "At most")])
    target = forms.FloatField()
    start = MomentField(help_text="By default, its first check.")
    deadline = MomentField(help_text=_about("deadline"))
    every = DurationField(Goal.every, label="Measure every")
    timeout = DurationField(Goal.timeout, label="Command timeout")
    cooldown = DurationField(Goal.cooldown, allow_zero=True)
    role = forms.ChoiceField(
        required=False, help_text="Who takes its tasks. Roles are in the project's settings."
    )
    auto_start = forms.BooleanField(required=False, label="Start its tasks automatically")

    def __init__(self, data: Any, settings: ProjectSettings, goal: Goal | None) -> None:
        super().__init__(data, initial=_initial(goal) if goal else {"direction": Goal.direction})
        self.taken = {each.name for each in settings.goals if each is not goal}
        role: Any = self.fields["role"]
        role.choices = [
            ("", "Whichever fits"),
            *((each.name, printable(each.name)) for each in settings.roles),
        ]
        for name, field in self.fields.items():
            # Only what the person changed is written, so another's edit to the same goal survives.
            field.show_hidden_initial = goal is not None
            if isinstance(field, MomentField) and "T" in self.initial.get(name, ""):
                field.widget = forms.TextInput()
        self.fields["name"].disabled = goal is not None

    def clean_name(self) -> str:
        name = " ".join(printable(self.cleaned_data["name"]).split())
        if self.fields["name"].disabled:
            return self.cleaned_data["name"]
        if not name or name in self.taken:
            raise ValidationError("The project has a goal of that name. Choose another.")
        return name

    def unsaved(self) -> list[str]:
        """Returns the fields that the person edited, and that the file has otherwise."""
        return [name for name in self.changed_data if self._differs_from_file(name, self[name].data)]

    def disk_edits(self) -> list[DiskEdit]:
        """Returns what changed in this goal's entry while the form was open."""
        opened = {field.name: self.data.get(field.html_initial_name) for field in self}
        return [
            DiskEdit(
                name, _describe_value(before), _describe_value(self[name].initial), name in self.unsaved()
            )
            for name, before in opened.items()
            if before is not None and self._differs_from_file(name, before)
        ]

    def laid_over_the_file(self) -> dict[str, Any]:
        """Returns the data of a form that was opened just now, and given the same edits."""
        data = {}
        for field in self:
            data[field.html_initial_name] = field.initial
            data[field.html_name] = field.data if field.name in self.changed_data else field.initial
        return data

    def _differs_from_file(self, name: str, sent: Any) -> bool:
        return self.fields[name].has_changed(self[name].initial, sent)

    def changed_values(self) -> dict[str, Any]:
        """Returns the changed keys as zqk.toml is to have them. None is a key to leave out."""
        return {name: _toml_value(self.cleaned_data[name]) for name in self.changed_data if name != "name"}


class LessonForm(EditForm):
    text = forms.CharField(label="Lesson", max_length=MAX_LESSON_CHARS, widget=forms.Textarea({"rows": 4}))


class NewLessonForm(LessonForm):
    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.fields["goal"] = forms.ModelChoiceField(
            project.goals.filter(is_declared=True),
            required=False,
            empty_label="Any goal that it is relevant to",
            label="For the goal",
        )


def _initial(goal: Goal) -> dict[str, Any]:
    texts = {
        name: printable(getattr(goal, name) or "").strip() for name in ("name", "description", "command")
    }
    moments = {name: _moment_text(getattr(goal, name)) for name in ("start", "deadline")}
    durations = {name: exact_duration(getattr(goal, name)) for name in ("every", "timeout", "cooldown")}
    return vars(goal) | texts | moments | durations | {"target": as_json(goal.target)}


def _describe_value(value: Any) -> str:
    return "not set" if value in (None, "") else str(value)


def _moment_text(moment: datetime | None) -> str:
    return moment.isoformat().removesuffix("T00:00:00+00:00").replace("+00:00", "Z") if moment else ""


def _toml_value(value: Any) -> Any:
    if isinstance(value, float):
        return as_json(value)
    return value or None
