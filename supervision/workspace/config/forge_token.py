"""Finding which variables a checkout's zqk.toml keeps for its forge, even while another key is wrong."""

import re
from functools import lru_cache
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.forge_settings import GH_VARIABLES
from supervision.processes.forge_tokens import withhold_variables
from supervision.workspace.config.project_settings import SETTINGS_FILE, parse_settings
from supervision.workspace.files.text import read_text
from supervision.workspace.git.stamps import file_stamp

_TOKEN_ENV = re.compile(r"""(?m)^[^#\n]*\btoken_env["']?\s*=\s*["']*\s*(\w+)""")


def withhold_forge_token(root: Path) -> None:
    """A run keeps the settings that it started with, which may be older than [forge]."""
    path = root / SETTINGS_FILE
    if stamp := file_stamp(path):
        withhold_variables(_variables_in(path, stamp))


@lru_cache(maxsize=256)
def _variables_in(path: Path, stamp: object) -> tuple[str, ...]:
    text = ""
    try:
        text = read_text(path)
        return parse_settings(text, path).forge.token_variables
    except Refused:
        return tuple(_TOKEN_ENV.findall(text)) or (GH_VARIABLES if "[forge]" in text else ())
