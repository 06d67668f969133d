"""A change is looked up by the name in an address, in both its files and its row."""

from dataclasses import dataclass

from dashboards.projects.pages import NoSuchChange
from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import Change, Project, Run
from supervision.workspace.changes.read import (
    CHANGES,
    ChangeFiles,
    archived_folder,
    change_names,
    read_change,
    validate_name,
)


@dataclass(frozen=True)
class FoundChange:
    """A change outlives its folder: its runs and hypotheses stay after it is archived or deleted."""

    files: ChangeFiles
    row: Change | None
    is_open: bool
    is_archived: bool

    @property
    def name(self) -> str:
        return self.files.name

    @property
    def is_merged(self) -> bool:
        return self.row is not None and self.row.runs.filter(disposition=Run.Disposition.MERGED).exists()

    @property
    def title(self) -> str:
        if self.files.proposal or not self.row:
            return self.files.title
        return self.row.title or self.name


def find_change(project: Project, name: str) -> FoundChange:
    try:
        validate_name(name)
    except Refused as refusal:
        raise NoSuchChange(str(refusal)) from refusal
    row = project.changes.filter(name=name).first()
    is_open = name in change_names(project.root)
    is_archived = not is_open and archived_folder(project.root, name) is not None
    if not (is_open or is_archived or row):
        raise NoSuchChange(
            f'{project.name} has no change "{one_line(name)}" in {CHANGES}. It may be on another branch '
            "than the one checked out. The Changes tab lists those that are there."
        )
    return FoundChange(read_change(project.root, name), row, is_open, is_archived)
