"""A form that edits stored text never undoes what someone else saved while it was open."""

from typing import Any

from django import forms

from supervision.engine.text import printable

CONFLICT = "conflict"  # This is the code of the error where both changed one field.


class EditForm(forms.Form):
    """Given `initial`, the stored values, it sends back what it was opened with and merges three ways."""

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(None if data is None else data.copy(), **options)
        for field in self.fields.values():
            field.show_hidden_initial = bool(self.initial)

    def clean(self) -> None:
        for field in self:
            if field.name not in self.cleaned_data or field.html_initial_name not in self.data:
                continue
            sides = self.data[field.html_initial_name], self.cleaned_data[field.name], field.initial
            opened, typed, stored = (printable(str(text)).strip() for text in sides)
            if typed == opened:
                self.cleaned_data[field.name] = stored
            elif stored not in (opened, typed):
                self.data[field.html_initial_name] = stored  # type: ignore[index]
                problem = f'Someone else has changed this to: "{stored}". Save again to replace that.'
                self.add_error(field.name, forms.ValidationError(problem, CONFLICT))
