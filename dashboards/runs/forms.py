"""Reading what a run's page sends: an action's arguments, or a comment on a line."""

from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from supervision.engine.errors import Refused
from supervision.runs.action_arguments import Arguments


class TypedText(forms.CharField):
    """Browsers send every line break as CRLF."""

    def to_python(self, value: str | None) -> str | None:
        return super().to_python(value and value.replace("\r\n", "\n"))


class SeenForm(forms.Form):
    seen = forms.IntegerField(required=False)


class CommentForm(forms.Form):
    file = forms.CharField(strip=False)
    line = forms.IntegerField()
    on_removed_line = forms.BooleanField(required=False)
    code = forms.CharField(required=False, strip=False)
    remark = TypedText(required=False)


def read_arguments(schema: type[Arguments], posted: QueryDict) -> Arguments:
    """Reads an action's arguments from a form, where all is text and an empty field means none."""
    values = {}
    for name in schema.model_fields:
        if text := posted.get(name):
            values[name] = text.replace("\r\n", "\n")
    try:
        return schema.model_validate(values, strict=False)
    except ValidationError as error:
        raise _refusal([f"{each['loc'][0]}: {each['msg']}." for each in error.errors()]) from None


def read_form(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise _refusal([f"{name}: {errors[0]}" for name, errors in form.errors.items()])
    return form.cleaned_data


def _refusal(problems: list[str]) -> Refused:
    return Refused(
        f"{' '.join(problems)} Nothing was changed. Fix that, or reload the page, and send it again."
    )
