from django import forms

_LONGEST_PASSWORD = 1024


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(
        label=label, help_text=help_text, widget=widget, strip=False, max_length=_LONGEST_PASSWORD
    )


class SignInForm(forms.Form):
    name = forms.CharField(
        max_length=150,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none", "autofocus": True}),
    )
    password = _password("Password", "current-password")
