from typing import cast

from django import forms
from django.http import QueryDict

from dashboards.access import Role
from dashboards.people.rules.accounts import role_named
from dashboards.people.rules.passwords import MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH
from dashboards.people.rules.tokens import MAX_NAME_CHARACTERS


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(
        label=label, help_text=help_text, widget=widget, strip=False, max_length=MAX_PASSWORD_LENGTH
    )


class SignInForm(forms.Form):
    name = forms.CharField(
        max_length=150,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )
    password = _password("Password", "current-password")


class PasswordForm(forms.Form):
    current = _password("Current password", "current-password")
    new = _password("New password", "new-password", f"At least {MIN_PASSWORD_LENGTH} characters.")
    again = _password("New password, again", "new-password")

    def __init__(self, data: QueryDict | None = None, *, asks_current: bool) -> None:
        super().__init__(data)
        if not asks_current:
            del self.fields["current"]

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("new"):
            raise forms.ValidationError("The two differ. Type the same password twice.")
        return self.cleaned_data["again"]


def _role_choices(highest: Role) -> list[tuple[str, str]]:
    return [(role.label, role.label.title()) for role in Role if role <= highest]


class PersonForm(forms.Form):
    name = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}))
    role = forms.TypedChoiceField(choices=_role_choices(Role.ADMIN), coerce=role_named)


class TokenForm(forms.Form):
    name = forms.CharField(label="What will use it", max_length=MAX_NAME_CHARACTERS)
    role = forms.TypedChoiceField(coerce=role_named)
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), ("", "Never")],
        coerce=int,
        empty_value=None,
        required=False,
        initial=90,
    )

    def __init__(self, data: QueryDict | None = None, *, highest: Role) -> None:
        super().__init__(data)
        cast(forms.ChoiceField, self.fields["role"]).choices = _role_choices(highest)
