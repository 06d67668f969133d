import os
import py_compile
import venv

import pytest

from supervision.processes.masking import Masker
from supervision.workspace.commands.python_paths import worktree_environment
from supervision.workspace.commands.python_paths.venvs import site_packages
from supervision.workspace.commands.run import run_command
from tests.support.repos import write_files

# An import hook of the kind that setuptools installs for a flat layout.
FINDER = """
import importlib.util, sys
MAPPING = {"shop": %r}
class Finder:
    @staticmethod
    def find_spec(name, *_):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""
SHOW = "import shop, library; print(shop.WHERE)"


class Project:
    """A checkout, installed as editable in an active environment, and a worktree of it."""

    def __init__(self, folder, *, source="src", hook=False, venv_at="my repo/.venv"):
        self.repo, self.worktree, self.venv = folder / "my repo", folder / "worktree", folder / venv_at
        for root, where in ((self.repo, "checkout"), (self.worktree, "worktree")):
            write_files(root, {"pyproject.toml": "", f"{source}/shop/__init__.py": f"WHERE = {where!r}"})
        venv.create(self.venv, symlinks=True)
        installed = {"library.py": "", "shop.pth": str(self.repo / source)}
        if hook:
            installed["shop.pth"] = "import __editable___shop_finder"
            installed["__editable___shop_finder.py"] = FINDER % str(self.repo / source / "shop")
        write_files(site_packages(self.venv), installed)
        write_files(self.venv, {"bin/show": f"#!{self.venv}/bin/python\n{SHOW}"})
        (self.venv / "bin/show").chmod(0o755)
        self.env = {
            "PATH": f"{self.venv}/bin:{os.defpath}",
            "VIRTUAL_ENV": str(self.venv),
            "ZQK_REPO": str(self.repo),
        }

    def run(self, command, setup=None):
        env = worktree_environment(self.env, repo=self.repo, worktree=self.worktree, setup=setup)
        log = self.repo.with_name("log")
        run_command(command, worktree=self.worktree, env=env, lock=None, timeout=60, log=log, masker=Masker())
        return log.read_text().split()


@pytest.mark.parametrize("venv_at", ["my repo/.venv", "elsewhere"])
@pytest.mark.parametrize("hook", [False, True], ids=["path file", "import hook"])
@pytest.mark.parametrize("source", ["src", "."])
def test_every_way_of_starting_python_imports_the_worktree(tmp_path, source, hook, venv_at):
    project = Project(tmp_path, source=source, hook=hook, venv_at=venv_at)
    before = set(project.repo.rglob("*"))
    ways = [
        "show",
        f"python -c '{SHOW}'",
        f"python -I -B -c '{SHOW}'",
        f"'{project.venv}/bin/python' -c '{SHOW}'",
    ]
    assert project.run("cd /; " + "; ".join(ways)) == ["worktree"] * 4
    assert set(project.repo.rglob("*")) == before


def test_the_checkouts_environment_is_used_though_not_active(tmp_path):
    project = Project(tmp_path)
    project.env = {"PATH": os.defpath}
    assert project.run("show; .venv/bin/show; . .venv/bin/activate; show") == ["worktree"] * 3


def test_a_module_that_only_the_checkout_has_is_not_found(tmp_path):
    project = Project(tmp_path)
    project.env["PYTHONPATH"] = str(project.repo / "src")
    write_files(project.repo, {"src/uncommitted.py": ""})
    assert "ModuleNotFoundError:" in project.run("python -c 'import uncommitted'")


def test_installs_go_to_the_worktree(tmp_path):
    project = Project(tmp_path)
    [target] = project.run("""python -c 'import sysconfig; print(sysconfig.get_path("purelib"))'""")
    assert target.startswith(str(project.worktree))


@pytest.mark.parametrize(
    ("setup", "folder"),
    [("uv sync", ".venv"), ("uv venv -p 3.12 && uv pip install .", ".venv"), ("python3 -m venv env", "env")],
)
def test_an_environment_that_setup_makes_is_the_active_one(tmp_path, setup, folder):
    project = Project(tmp_path)
    own = project.worktree / folder
    assert project.run("echo $VIRTUAL_ENV ${PATH%%:*}", setup) == [str(own), str(own / "bin")]
    assert not own.exists()


def test_stale_bytecode_does_not_hide_an_edit_in_the_same_second(tmp_path):
    project = Project(tmp_path)
    source = project.worktree / "src/shop/__init__.py"
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    written = source.stat().st_mtime_ns
    source.write_text("WHERE = 'the-edit'")
    os.utime(source, ns=(written, written))
    assert project.run("show") == ["the-edit"]
