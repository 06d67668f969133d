"""Starting the demo creates a sample repository and runs its changes."""

import shutil
import sys
import tempfile
from pathlib import Path

import tomlkit

from supervision.agents.registry import registry_path
from supervision.demo import sample
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.models import Project
from supervision.runs import actions
from supervision.workspace.git.command import Git
from supervision.workspace.git.trees import make_commit
from supervision.workspace.home import home_folder


def start_demo(project: Project, *, actor: str) -> None:
    for change in sample.CHANGES:
        actions.start_run(project=project, change=change.name, actor=actor)


def add_demo_project(*, actor: str) -> Project:
    """Each call makes a repository of its own, so the demo can be run again."""
    folder = Path(tempfile.mkdtemp(dir=home_folder("demo")))
    agents_file = folder / "agents.toml"
    agents_file.write_text(_stand_in_agents(), encoding="utf-8")
    _make_repository(folder / sample.NAME)
    return actions.add_project(path=folder / sample.NAME, actor=actor, demo_agents_file=str(agents_file))


def install_stand_in_agents(project: Project) -> None:
    """Gives a throw-away home the stand-ins too, so that it never starts the user's own agents."""
    shutil.copyfile(project.demo_agents_file, registry_path())


def _stand_in_agents() -> str:
    """Every built-in agent is replaced: the local ones by the script, the rest by a name that nothing has."""
    scripted = {"command": [sys.executable, "-E", "-P", "-m", "supervision.demo.agent"], "protocol": "acp"}
    agents = {
        name: scripted if profile.is_free else {"command": [f"zqk-demo-has-no-{name}"], "protocol": "text"}
        for name, profile in BUILT_IN_PROFILES.items()
    }
    return tomlkit.dumps({"agents": agents})


def _make_repository(root: Path) -> None:
    for name, text in sample.files(python=sys.executable).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    git = Git(root)
    git("init", "--quiet", "--template=", "--initial-branch=main")
    # The merge queue commits as the user does, and the demo must not need their key or start their hooks.
    git("config", "commit.gpgSign", "false")
    git("config", "core.hooksPath", ".git/hooks")
    git("add", "--all", "--force")
    git("update-ref", "HEAD", make_commit(git, git("write-tree"), [], "Start the shop"))
