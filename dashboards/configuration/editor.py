"""What the pages need of a settings file, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dashboards.access import Role
from dashboards.configuration.fields import Section, Values
from supervision.engine.errors import Refused
from supervision.workspace.files.save import ABSENT, fingerprint
from supervision.workspace.files.text import is_present, read_text


@dataclass(frozen=True)
class Inherited:
    """What holds while a field is empty."""

    words: str
    origin: str  # "default", "global" or "detected"


@dataclass
class FormReview:
    """A form's values, judged as if they were saved. The mappings are by key."""

    sections: Sequence[Section]  # as they are offered with these values
    problems: list[tuple[str, str]] = field(default_factory=list)
    inherited: dict[str, Inherited] = field(default_factory=dict)
    cautions: dict[str, str] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict)  # for the file's own template


class InvalidFile(Refused):
    """The file is invalid as it stands, so it has to be fixed as text."""


class Editor(ABC):
    role: Role  # that saving needs
    template: str
    sections: list[Section]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fingerprint = fingerprint(path) if is_present(path) else ABSENT

    @property
    def exists(self) -> bool:
        return self.fingerprint != ABSENT

    def text(self) -> str:
        return read_text(self.path) if self.exists else ""

    def settled(self, values: Values) -> Values:
        """With the fields that follow from the others brought into line, for the person to see."""
        return values

    @abstractmethod
    def values(self) -> Values:
        """Those of the file on disk. Raises `InvalidFile`."""

    @abstractmethod
    def review(self, values: Values) -> FormReview: ...

    @abstractmethod
    def save(self, values: Values, actor: str) -> None: ...

    @abstractmethod
    def says(self, text: str) -> bool:
        """Whether saving that text would leave the file as it is."""

    @abstractmethod
    def save_text(self, text: str, actor: str) -> None: ...
