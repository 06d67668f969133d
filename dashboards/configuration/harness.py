"""The form of a harness file: a change's own or, with no change, the global one."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from dashboards.access import Role
from dashboards.configuration.agents import agent_choices
from dashboards.configuration.documents import look_up, read_values, write_values
from dashboards.configuration.editor import Editor, FormReview, Inherited, InvalidFile
from dashboards.configuration.fields import Choice, Group, Setting, Table, Values, fields_in
from dashboards.configuration.harness_fields import ATTEMPTS, AUTONOMY, MODE, harness_sections
from dashboards.configuration.harness_shapes import as_written, long_form
from dashboards.configuration.outcomes import outcomes
from supervision.engine.errors import Refused
from supervision.engine.harness import (
    DEFAULT_AGENT,
    Harness,
    Mode,
    RawHarness,
    Scope,
    check,
    errors_in,
    merge,
)
from supervision.engine.harness.values import MIN_ATTEMPTS_TO_ACT
from supervision.engine.stages import AGENT_STAGES, Autonomy
from supervision.models import Project
from supervision.runs import actions
from supervision.runs.config import registry_for
from supervision.workspace.changes.harness_files import (
    harness_path,
    harness_text,
    load_harness,
    read_harness_file,
)
from supervision.workspace.files.json_files import parse_json

_ACT_CAUTION = (
    "Act can spend money without asking. Each retry is one more attempt, and a switch sends your code to the "
    "fallback's provider. The boxes below say which fallbacks it may use, and Limits caps the cost."
)


class HarnessEditor(Editor):
    def __init__(self, project: Project, change: str | None) -> None:
        super().__init__(harness_path(project.root, change))
        registry = registry_for(project)
        self.project = project
        self.change = change
        self.profiles = registry.profiles
        self.role = Role.OPERATOR if change else Role.ADMIN
        self.template = "configuration/change_harness.html" if change else "configuration/global_harness.html"
        self.sections = harness_sections(agent_choices(registry, project.root), of_change=bool(change))
        self._below = load_harness(project.root, None, self.profiles).raw if change else {}
        self._from_below = read_values(long_form(self._below), self.sections)

    @cached_property
    def _raw(self) -> RawHarness:
        try:
            return read_harness_file(self.project.root, self.change, self.profiles).valid_raw()
        except Refused as refusal:
            raise InvalidFile(str(refusal)) from refusal

    def values(self) -> Values:
        return read_values(long_form(self._raw), self.sections)

    def settled(self, values: Values) -> Values:
        values = values | {
            setting.key: ""
            for setting in fields_in(self.sections)
            if isinstance(setting, Setting) and not self._for_agent(setting, values)
        }
        if values[MODE] == Mode.ACT and values[AUTONOMY] != Autonomy.AUTONOMOUS:
            values[MODE] = Mode.ADVISE.value
        if values[MODE] == Mode.ACT and self._has_one_attempt(values):
            values[ATTEMPTS] = str(MIN_ATTEMPTS_TO_ACT)
        return values

    def review(self, values: Values) -> FormReview:
        raw = self._raw_with(values)
        found = check(raw, Scope.CHANGE if self.change else Scope.GLOBAL, self.profiles, self._below)
        review = FormReview(
            [
                replace(each, items=[self._offered(item, values) for item in each.items])
                for each in self.sections
            ],
            problems=[(re.sub(r"\[(\d+)\]", r".\1", each.key), str(each)) for each in errors_in(found)],
            context={"warnings": [str(each) for each in found if each.is_warning], "kept": self._kept(raw)},
        )
        merged = merge(self._below, raw)
        self._note_inheritance(review, read_values(long_form(merged), self.sections))
        if values[MODE] == Mode.ACT:
            review.cautions[MODE] = _ACT_CAUTION
            if self._has_one_attempt(self.values()) and not self._has_one_attempt(values):
                review.cautions[ATTEMPTS] = "Act needs a second attempt to retry with, so this was raised."
        if self.change and not review.problems:
            review.context["outcomes"] = outcomes(Harness.from_merged(merged), self.project)
        return review

    def save(self, values: Values, actor: str) -> None:
        if (raw := self._raw_with(values)) != self._raw:  # else the file keeps its own layout
            self._save(raw, actor)

    def says(self, text: str) -> bool:
        with suppress(Refused):
            return harness_text(parse_json(text, self.path)) == self.text()
        return False

    def save_text(self, text: str, actor: str) -> None:
        self._save(parse_json(text, self.path), actor)

    def _save(self, raw: RawHarness, actor: str) -> None:
        actions.save_harness(
            project=self.project,
            change=self.change,
            raw=raw,
            expected_fingerprint=self.fingerprint,
            actor=actor,
        )

    def _raw_with(self, values: Values) -> RawHarness:
        long = long_form(self._raw)
        write_values(long, self.sections, self.values(), values)
        raw = as_written(long, self._raw)
        for stage, entry in raw.get("stepAgents", {}).items():
            if stage in AGENT_STAGES and isinstance(entry, dict) and "agent" not in entry:
                # An entry can't hold options alone, so it names the agent that it was inheriting.
                raw["stepAgents"][stage] = {"agent": self._agent_of(stage, values)} | entry
        return raw

    def _agent_of(self, stage: str, values: Values) -> str:
        key = f"stepAgents.{stage}.agent"
        return values[key] or self._from_below[key] or DEFAULT_AGENT

    def _has_one_attempt(self, values: Values) -> bool:
        return (values[ATTEMPTS].strip() or self._from_below[ATTEMPTS] or "1") in ("1", "1.0")

    def _offered(self, item: Setting | Table | Group, values: Values) -> Setting | Table | Group:
        if isinstance(item, Group):
            tailored = [self._for_agent(each, values) for each in item.settings]
            with_a_use = [
                new or old for old, new in zip(item.settings, tailored, strict=True) if new or values[old.key]
            ]
            return replace(item, settings=with_a_use)
        if isinstance(item, Setting) and item.key == MODE and values[AUTONOMY] != Autonomy.AUTONOMOUS:
            hint = "Act is offered under Autonomous." if self.change else ""
            return replace(item, choices=[each for each in item.choices if each.value != Mode.ACT], help=hint)
        return item

    def _for_agent(self, setting: Setting, values: Values) -> Setting | None:
        """An option of a stage as its agent takes it; None where it doesn't."""
        option = re.fullmatch(r"stepAgents\.(\w+)\.(?!agent)(.+)", setting.key)
        if not option:
            return setting
        profile = self.profiles.get(self._agent_of(option[1], values))
        if profile and profile.efforts and option[2] == "effort":
            return replace(setting, choices=[Choice(effort, effort) for effort in profile.efforts])
        takes = profile and {
            "model": profile.takes_model,
            "customAgent": profile.takes_custom_agent,
            f"budget.{profile.budget_key}": True,
        }
        return setting if takes and takes.get(option[2]) else None

    def _note_inheritance(self, review: FormReview, in_force: Values) -> None:
        """`merge` says what holds, since a change's table can replace the whole of the global one."""
        for field in fields_in(self.sections):
            below = self._from_below[field.key]
            words = _describe_value(field, below)
            if below and in_force[field.key]:
                review.inherited[field.key] = Inherited(words, "global")
            elif isinstance(field, Setting):
                review.inherited[field.key] = Inherited(field.default, "default")
            if below and not in_force[field.key] and not field.key.startswith("stepAgents"):
                review.cautions[field.key] = (
                    f"The global file's value ({words}) no longer holds: this change's "
                    f"{field.key.rpartition('.')[0]} replaces it whole. Repeat the value to keep it."
                )

    def _kept(self, raw: RawHarness) -> dict[str, Any]:
        """Fallbacks are offered on a change's form only, but the global file may hold some."""
        return {} if self.change else look_up(raw, "supervisor.fallback") or {}


def _describe_value(field: Setting | Table, value: Any) -> str:
    if isinstance(field, Setting):
        return field.label_for(value)
    return ", ".join(" ".join(row[column.key] for column in field.columns) for row in value)
