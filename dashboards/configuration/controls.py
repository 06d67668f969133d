"""A settings form as its templates draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dashboards.configuration.documents import PLACE
from dashboards.configuration.editor import FormReview, Inherited
from dashboards.configuration.fields import Choice, Group, Kind, Row, Section, Setting, Table, Values


@dataclass
class Control:
    name: str
    setting: Setting
    text: str
    inherited: Inherited
    caution: str = ""
    errors: list[str] = field(default_factory=list)

    @property
    def choices(self) -> Sequence[Choice]:
        """With a value that the form would not offer, so that opening and saving never drops it."""
        known = {"", *(choice.text for choice in self.setting.choices)}
        others = [Choice(text, text) for text in self.picks if text not in known]
        return [*self.setting.choices, *others]

    @property
    def picks(self) -> list[str]:
        """Each agent of a list, and then room for one more."""
        return [*filter(None, self.text.split("\n")), ""]

    @property
    def is_tall(self) -> bool:
        return self.setting.kind in (Kind.COMMAND, Kind.LINES) or "\n" in self.text


@dataclass
class FormRow:
    """A setting, a group or a table."""

    item: Setting | Group | Table
    controls: list[Control] = field(default_factory=list)
    rows: list[tuple[str, list[Control]]] = field(default_factory=list)  # each with its place in the file
    inherited: Inherited | None = None
    caution: str = ""
    errors: list[str] = field(default_factory=list)

    @property
    def template(self) -> str:
        return f"configuration/parts/{type(self.item).__name__.lower()}.html"


def form_sections(review: FormReview, values: Values) -> list[tuple[Section, list[FormRow]]]:
    cards = [(each, [_line(item, review, values) for item in each.items]) for each in review.sections]
    _place_problems(review, [line for _, lines in cards for line in lines])
    return cards


def _line(item: Setting | Group | Table, review: FormReview, values: Values) -> FormRow:
    if isinstance(item, Table):
        rows = [(row[PLACE], _cells(item, index, row)) for index, row in enumerate(values[item.key])]
        caution = review.cautions.get(item.key, "")
        return FormRow(item, rows=rows, inherited=review.inherited.get(item.key), caution=caution)
    controls = [
        Control(
            each.key, each, values[each.key], review.inherited[each.key], review.cautions.get(each.key, "")
        )
        for each in (item.settings if isinstance(item, Group) else [item])
    ]
    return FormRow(item, controls)


def _cells(table: Table, index: int, row: Row) -> list[Control]:
    return [
        Control(f"{table.key}.{index}.{each.key}", each, row[each.key], Inherited(each.default, ""))
        for each in table.columns
    ]


def _place_problems(review: FormReview, lines: list[FormRow]) -> None:
    """Each beside the field whose key it names, or else the nearest that holds that key."""
    places: dict[str, list[str]] = {}
    for line in lines:
        cells = [control for _, controls in line.rows for control in controls]
        places |= {control.name: control.errors for control in [*line.controls, *cells]}
        if isinstance(line.item, Table):
            places[line.item.key] = line.errors
    for key, message in review.problems:
        holders = sorted((name for name in places if f"{key}.".startswith(f"{name}.")), key=len, reverse=True)
        if near := holders or [name for name in places if name.startswith(f"{key}.")]:
            places[near[0]].append(message)
