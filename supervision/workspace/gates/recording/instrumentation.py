"""Making a command's test runners write reports. It works through the environment, so behind wrappers too."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from supervision.engine.outcomes import Selection
from supervision.workspace.gates.recording.shims import LINTERS, write_shims

_HOOKS = Path(__file__).with_name("hooks")
_ENTRY_POINTS = "[pytest11]\nzqk_pytest = zqk_pytest\n[tox]\nzqk = zqk_tox\n"


def instrumented_environment(
    env: Mapping[str, str], *, command: str, root: Path, folder: Path, only: Selection | None
) -> dict[str, str]:
    """`env`, with what makes the runners write to `folder`/reports. `folder` must be empty and writable."""
    node_option = f"--require {json.dumps(str(folder / 'zqk_node.cjs'), ensure_ascii=False)}"
    settings = {"root": str(root), "node_option": node_option, "linters": LINTERS}
    _copy_hooks(folder)
    chosen = {} if only is None else {"only": only.to_json()}
    (folder / "settings.json").write_text(json.dumps(settings | chosen))
    path = env.get("PATH", os.defpath)
    shims = write_shims(folder, command=command, root=root, path=path, is_extra_run=only is not None)
    return {
        **env,
        "PATH": os.pathsep.join([*map(str, shims), path]),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), env.get("PYTHONPATH")])),
        "NODE_OPTIONS": " ".join(filter(None, [env.get("NODE_OPTIONS"), node_option])),
    }


def instrumented_command(command: str, folder: Path) -> str:
    """The command, with the hooks put back on a PYTHONPATH that it sets itself."""
    if shlex.quote(str(folder)) != str(folder):
        return command
    return re.sub(r"(?<![\w${])PYTHONPATH=(?=[\w./$~]|\"[^\"]|'[^'])", rf"\g<0>{folder}{os.pathsep}", command)


def _copy_hooks(folder: Path) -> None:
    (folder / "reports").mkdir()
    for hook in _HOOKS.glob("zqk_*"):
        shutil.copyfile(hook, folder / hook.name)
    startup = (_HOOKS / "startup.py").read_text(encoding="utf-8")
    scope = {"FOLDER": str(folder), "__name__": "zqk_startup"}
    (folder / "sitecustomize.py").write_text(f"exec(compile({startup!a}, '<zqk>', 'exec'), {scope!a})\n")
    package = folder / "zqk_report-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: zqk-report\nVersion: 1\n")
    (package / "entry_points.txt").write_text(_ENTRY_POINTS)
