"""Reading what a run's page sends: an action's arguments, or a comment on a line."""

from typing import Any, get_origin

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from supervision.engine.errors import Refused
from supervision.runs.action_arguments import Arguments


class TypedText(forms.CharField):
    def to_python(self, value: str | None) -> str | None:
        return super().to_python(value and _with_newlines(value))


class SeenForm(forms.Form):
    seen = forms.IntegerField(required=False)


class CommentForm(forms.Form):
    file = forms.CharField(strip=False)
    line = forms.IntegerField()
    on_removed_line = forms.BooleanField(required=False)
    code = forms.CharField(required=False, strip=False)
    remark = TypedText(required=False)


def read_arguments(schema: type[Arguments], posted: QueryDict) -> Arguments:
    """Reads an action's arguments from a form, where all is text and an empty field means none.

    A mapping such as `keep` has a field for each key: `keep.logo.png`.
    """
    sent = {_with_newlines(name): _with_newlines(str(text)) for name, text in posted.items() if text}
    values: dict[str, object] = {}
    for name, field in schema.model_fields.items():
        if get_origin(field.annotation) is dict:
            prefix = f"{name}."
            values[name] = {key.removeprefix(prefix): sent[key] for key in sent if key.startswith(prefix)}
        elif name in sent:
            values[name] = sent[name]
    try:
        return schema.model_validate(values, strict=False)
    except ValidationError as error:
        raise _refusal([f"{each['loc'][0]}: {each['msg']}." for each in error.errors()]) from None


def read_form(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise _refusal([f"{name}: {errors[0]}" for name, errors in form.errors.items()])
    return form.cleaned_data


def _with_newlines(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n")


def _refusal(problems: list[str]) -> Refused:
    return Refused(
        f"{' '.join(problems)} Nothing was changed. Fix that, or reload the page, and send it again."
    )
