"""The harness of a new change comes from what a person chose, and otherwise from [defaults] in zqk.toml."""

from dataclasses import dataclass
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.harness.presets import Preset
from supervision.engine.profiles import Profiles
from supervision.engine.spelling import correction
from supervision.engine.text import one_line
from supervision.workspace.config.project_settings import SETTINGS_FILE, declared_settings


@dataclass(frozen=True)
class Choices:
    agent: str | None  # None leaves it to the global harness.
    preset: Preset


def with_defaults(
    root: Path, profiles: Profiles, agent: str | None, preset: str | None, usual: Preset = Preset.DEFAULT
) -> Choices:
    """`usual` is the preset where neither the person nor the file names one."""
    defaults = declared_settings(root).defaults
    if agent is None and defaults.agent and defaults.agent not in profiles:
        raise Refused(
            f'{root / SETTINGS_FILE}: defaults.agent is "{one_line(defaults.agent, 80)}", which is not a '
            f"known agent. {correction(defaults.agent, profiles)}"
        )
    return Choices(defaults.agent if agent is None else agent, Preset(preset or defaults.preset or usual))
