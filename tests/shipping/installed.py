"""Installs ZQK outside the checkout, as a user would, then runs the demo and a change with it.

python -m tests.shipping.installed wheel   # the working tree, by way of its source archive
python -m tests.shipping.installed git     # the last commit, by URL
python -m tests.shipping.installed lowest  # on the lowest versions that pyproject.toml allows, with no demo
"""

import argparse
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.needs import ROOT
from tests.support.programs import finished, running
from tests.support.repos import git, make_repo
from tests.support.zqk import Zqk, add_change, wait_for


def quietly(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout


def built_wheel(folder):
    quietly(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT)
    return next(folder.glob("dist/*.whl"))


def install(requirement, folder):
    quietly(sys.executable, "-m", "venv", folder)
    quietly(folder / "bin/pip", "install", requirement)
    return folder / "bin/zqk"


def install_lowest(folder):
    uv = (sys.executable, "-m", "uv")
    quietly(*uv, "venv", "--python", sys.executable, folder)
    pip_install = (*uv, "pip", "install", "--python", folder)
    quietly(*pip_install, "--resolution", "lowest-direct", "--requirements", ROOT / "pyproject.toml")
    quietly(*pip_install, "--no-deps", "--reinstall", ROOT)
    return folder / "bin/zqk"


@contextmanager
def signed_in(server):
    link, url = server.says(r"Sign in.*?((http://[^/]+)/\S+)\n").groups()
    with httpx.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=30) as browser:
        browser.get(link)
        if "zqk_session" not in browser.cookies:  # the link's page asks first
            browser.post(link, data={"csrfmiddlewaretoken": browser.cookies["zqk_csrf"]})
        yield browser


def check_a_run_under_a_server(zqk, program):
    with running(zqk, program, "serve", "--port", "0") as server, signed_in(server) as browser:
        check_a_run(zqk, program)
        assert " completed] " in browser.get("/runs/1/log.txt").text
        for path in ("/", "/runs/1/", "/api/v1/openapi.json"):
            browser.get(path).raise_for_status()
    print("`zqk serve` showed that run.")


def check_the_demo(zqk, program):
    with running(zqk, program, "demo", "--port", "0") as demo, signed_in(demo) as browser:
        wait_for(lambda: " completed] " in browser.get("/runs/4/log.txt").text, 180)  # It is the shortest.
        pages = "".join(
            browser.get(path).raise_for_status().text for path in ("/", "/report/", "/runs/1/", "/admin/")
        )
        assets = set(re.findall(r'"(/static/[^"#]+)', pages))
        kinds = {browser.get(asset).raise_for_status().headers["Content-Type"] for asset in assets}
    assert any(kind.startswith("text/css") for kind in kinds), kinds
    print(f"A run of the demo completed, and its pages came with their {len(assets)} static files.")


def check_a_run(zqk, program):
    gate = '[[gates]]\nname = "tests"\ncommand = "grep fixed app.txt"\n'
    repo = make_repo(zqk.folder / "shop", {"app.txt": "broken\n", "zqk.toml": gate})
    zqk.actor(apply="echo fixed > app.txt; tick")

    ran = finished(zqk, program, "run", add_change(repo), "--repo", repo)

    assert ran.code == 0, ran.out + ran.err
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed"
    print("`zqk run` left the fix on its branch.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", choices=["wheel", "git", "lowest"])
    source = parser.parse_args().source
    with tempfile.TemporaryDirectory(prefix="zqk-installed-") as name:
        folder = Path(name).resolve()
        if source == "lowest":
            program = install_lowest(folder / "venv")
        else:
            requirement = built_wheel(folder) if source == "wheel" else f"git+{ROOT.as_uri()}"
            program = install(requirement, folder / "venv")
        zqk = Zqk(folder, folder / "path")
        zqk.env["PATH"] = zqk.env["PATH"].replace(str(Path(sys.executable).parent), str(program.parent))
        if source == "lowest":
            check_a_run_under_a_server(zqk, program)
        else:
            check_the_demo(zqk, program)
            check_a_run(zqk, program)


if __name__ == "__main__":
    main()
