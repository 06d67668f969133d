from django import forms


class PathForm(forms.Form):
    path = forms.CharField(
        label="Folder of the repository",
        help_text="On the machine that runs ZQK. Any folder inside the repository will do.",
        max_length=4096,
        widget=forms.TextInput(
            {"placeholder": "~/code/shop", "autofocus": True, "spellcheck": "false", "autocapitalize": "none"}
        ),
    )

    def clean_path(self) -> str:
        path = self.cleaned_data["path"]
        if path[0] == path[-1] and path[0] in "'\"":  # as a file manager copies it
            path = path[1:-1]
        if not path.startswith(("/", "~")):
            raise forms.ValidationError("Give the whole path, starting with / or ~. `pwd` prints it.")
        return path
