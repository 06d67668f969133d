"""Committing a project and a change to it, and proving that with the real test runners."""

import json
from dataclasses import dataclass

import pytest

from supervision.proof.branch import prove_branch
from supervision.workspace.git.repository import open_repository
from tests.proof.projects import JS_TOOLS
from tests.support import needs
from tests.support.repos import commit, git, make_repo

CODE, TESTS = object(), object()  # These stand for the project's own two files.


def swap(path, old, new):
    def edit(project, files):
        name = _name(project, path)
        assert old in files[name], f"{name} has no {old!r}"
        files[name] = files[name].replace(old, new)

    return edit


def append(path, text):
    return lambda project, files: files.update({_name(project, path): files[_name(project, path)] + text})


def write(path, text):
    return lambda project, files: files.update({_name(project, path): text})


def move(path, to):
    return lambda project, files: files.update({to: files.pop(_name(project, path))})


def delete(path):
    return lambda project, files: files.pop(_name(project, path))


def fix(project, files):
    swap(CODE, *project.fix)(project, files)


def drop_red_test(project, files):
    swap(TESTS, project.red_test, "")(project, files)


def add_red_test(project, files):
    """Puts back what `Project.green` took out."""
    text = files[project.tests]
    end = len(text) if project.tests.endswith((".py", ".go")) else text.rindex("}")
    files[project.tests] = text[:end] + project.red_test + text[end:]


def _name(project, path):
    return {CODE: project.code, TESTS: project.tests}.get(path, path)


def needs_tools(project):
    if project.program:
        needs.program(project.program)
    if project.program == "npm" and not JS_TOOLS.exists():
        needs.missing("the JavaScript test runners are not installed; run .ci/install")


def repository(folder, project, *edits):
    """A repository with the project on main, and the edits on the branch that is checked out."""
    needs_tools(project)
    gate = f'[[gates]]\nname = "tests"\ncommand = {json.dumps(project.command)}\n'
    settings = project.settings + gate + project.gate
    before = {"zqk.toml": settings, **project.files}
    repo = make_repo(folder / "shop", before)
    files = dict(before)
    for edit in edits:
        edit(project, files)
    git(repo, "switch", "-qc", "work")
    for name in before.keys() - files.keys():
        (repo / name).unlink()
    commit(repo, files)
    return repo


def judge(folder, project, *edits, named=()):
    repo = repository(folder, project, *edits)
    return prove_branch(open_repository(repo), None, named=named).proof


@dataclass(frozen=True)
class Scenario:
    project: object
    edits: tuple
    concerns: frozenset
    says: str


def scenario(name, project, *edits, concerns=(), says="", quick=False, costly=False):
    """`says` is a part of a reason, a shown test or a note.

    Only a `quick` one runs in `make test`, and a `costly` one is left out of CI too.
    """
    marks = [pytest.mark.toolchain] if project.program else []
    if not quick:
        marks.append(pytest.mark.exhaustive if costly else pytest.mark.slow)
    return pytest.param(Scenario(project, edits, frozenset(concerns), says), id=name, marks=marks)
