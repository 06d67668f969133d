"""A tox plugin. Tox gives its commands a fresh environment, which the other hooks must be put back into."""

from __future__ import annotations

import os
from typing import Any

from tox.plugin import impl
from zqk_report import FOLDER


@impl
def tox_before_run_commands(tox_env: Any) -> None:
    variables = tox_env.environment_variables
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [FOLDER, variables.get("PYTHONPATH")]))
