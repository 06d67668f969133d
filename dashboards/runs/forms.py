"""What each action takes from a page. Field names are those of the action's own arguments."""

from django import forms

from supervision.runs.actions import Act


class TypedText(forms.CharField):
    """Browsers send every line break as CRLF."""

    def to_python(self, value: str | None) -> str | None:
        return super().to_python(value and value.replace("\r\n", "\n"))


class NoteForm(forms.Form):
    note = TypedText(required=False)


class SeenForm(forms.Form):
    seen = forms.IntegerField(required=False)


class RetryForm(NoteForm, SeenForm):
    agent = forms.CharField(required=False, empty_value=None)


class PermissionForm(forms.Form):
    request_id = forms.IntegerField()
    granted = forms.TypedChoiceField(
        choices=[("true", ""), ("false", "")], coerce=lambda word: word == "true"
    )


class TaskForm(forms.Form):
    task = TypedText(strip=False)


class CommentForm(forms.Form):
    file = forms.CharField(strip=False)
    line = forms.IntegerField()
    on_removed_line = forms.BooleanField(required=False)
    code = forms.CharField(required=False, strip=False)
    remark = TypedText(required=False)


FORMS: dict[Act, type[forms.Form]] = {
    Act.APPROVE: SeenForm,
    Act.RETRY: RetryForm,
    Act.REJECT: NoteForm,
    Act.SEND_COMMENTS: NoteForm,
    Act.ANSWER_PERMISSION: PermissionForm,
    Act.TICK_TASK: TaskForm,
}
