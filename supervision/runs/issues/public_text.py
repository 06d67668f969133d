"""Making a project's text fit for a page that anyone may read."""

import re
from collections.abc import Sequence
from pathlib import Path

from supervision.engine.forge_text import as_text
from supervision.engine.text import one_line
from supervision.models import Project
from supervision.processes.masking import Masker
from supervision.workspace.home import home_path

# With these, a description stays under the 65,536 characters that GitHub takes.
_ITEM_CHARACTERS = 400
_MOST_ITEMS = 20


class PublicText:
    def __init__(self, project: Project, masker: Masker) -> None:
        self._masker = masker
        self._places = {home_path(): "$ZQK_HOME", project.root: ".", Path.home(): "~"}

    def clean(self, text: str) -> str:
        """Returns the text without secrets, and without the folders of this machine."""
        text = self._masker.mask(text)
        for folder, stand_in in self._places.items():
            if folder != folder.parent:
                text = re.sub(rf"(?<![\w/]){re.escape(str(folder))}(?![\w-])", stand_in, text)
        return text

    def bullets(self, items: Sequence[str]) -> str:
        lines = [f"- {as_text(one_line(self.clean(item), _ITEM_CHARACTERS))}" for item in items[:_MOST_ITEMS]]
        if len(items) > _MOST_ITEMS:
            lines.append(f"- and {len(items) - _MOST_ITEMS:,} more")
        return "\n".join(lines)
