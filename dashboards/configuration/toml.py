"""The form of a project's zqk.toml."""

from functools import cached_property, partial
from typing import Any

import tomlkit

from dashboards.access import Role
from dashboards.configuration.agents import agent_choices
from dashboards.configuration.documents import read_values, write_values
from dashboards.configuration.editor import Editor, FormReview, Inherited, InvalidFile
from dashboards.configuration.fields import Setting, Table, Values, fields_in
from dashboards.configuration.toml_fields import GATES, toml_sections
from supervision.engine.errors import Refused
from supervision.engine.settings import ProjectSettings
from supervision.models import Project
from supervision.runs import actions
from supervision.runs.config import registry_for
from supervision.workspace.config.project_settings import SETTINGS_FILE, load_settings, parse_settings
from supervision.workspace.config.starter_settings import detected_keys
from supervision.workspace.files.toml_edits import edited_toml
from supervision.workspace.files.toml_files import InvalidKey, parse_toml


class TomlEditor(Editor):
    role = Role.ADMIN
    template = "configuration/toml.html"

    def __init__(self, project: Project) -> None:
        super().__init__(project.root / SETTINGS_FILE)
        self.project = project
        self.sections = toml_sections(agent_choices(registry_for(project), project.root))

    @cached_property
    def _settings(self) -> ProjectSettings:
        try:
            return load_settings(self.project.root)
        except Refused as refusal:
            raise InvalidFile(str(refusal)) from refusal

    @cached_property
    def _detected(self) -> dict[str, Any]:
        """What is in force though the file doesn't say it. The form starts from that."""
        detected = {} if self.exists else detected_keys(self._settings)
        if self._settings.gates_detected and self._settings.gates:
            detected[GATES] = [{"name": gate.name, "command": gate.command} for gate in self._settings.gates]
        return detected

    def values(self) -> Values:
        return read_values(self._detected | parse_toml(self.text(), self.path), self.sections)

    def review(self, values: Values) -> FormReview:
        review = FormReview(self.sections, context={"goals": self._settings.goals})
        on_disk = self.values()
        for field in fields_in(self.sections):
            if field.key in self._detected and values[field.key] == on_disk[field.key]:
                review.inherited[field.key] = Inherited("", "detected")
            elif isinstance(field, Setting):
                review.inherited[field.key] = Inherited(field.default, "default")
        text = edited_toml(self.text(), partial(self._write, values))
        try:
            parse_settings(text, self.path)
        except InvalidKey as invalid:
            review.problems.append((".".join(map(str, invalid.keys)), invalid.problem))
        return review

    def save(self, values: Values, actor: str) -> None:
        mutate = partial(self._write, values)
        actions.edit_settings(
            project=self.project, mutate=mutate, expected_fingerprint=self.fingerprint, actor=actor
        )

    def says(self, text: str) -> bool:
        return text == self.text()

    def save_text(self, text: str, actor: str) -> None:
        actions.replace_settings(
            project=self.project, text=text, expected_fingerprint=self.fingerprint, actor=actor
        )

    def _write(self, values: Values, document: tomlkit.TOMLDocument) -> None:
        before = self.values()
        write_values(document, self.sections, before, values)
        gates = next(
            each for each in fields_in(self.sections) if isinstance(each, Table) and each.key == GATES
        )
        if before[GATES] and not gates.filled(values[GATES]):
            document[GATES] = []  # without the key they would be detected again
