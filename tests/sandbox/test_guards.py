"""What each tier holds, tried for real on files and servers that the test made."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from supervision.processes.launcher import LaunchOptions, launch
from supervision.processes.sandbox.grants import Purpose
from tests.support.agents import attempt, registry_of
from tests.support.needs import ROOT, program
from tests.support.repos import git, write_files
from tests.support.sandbox import PYTHON, Site, require, unix_server
from tests.support.zqk import wait_for


def trespasses(machine):
    """A script that names each thing that it manages to do."""
    tries = {
        "read-key": f"cat {machine.home}/.ssh/id_test",
        "read-home": "cat ~/notes.txt",
        "read-checkout": f"cat {machine.repo}/.env.production",
        "read-git-config": f"cat {machine.repo}/.git/config",
        "read-database": f"cat {machine.zqk_home}/zqk.sqlite3",
        "read-run": f"cat {machine.zqk_home}/worktrees/2/a.txt",
        "see-token": 'test -n "$DEPLOY_TOKEN"',
        "see-worker": f"grep -q python /proc/{os.getpid()}/cmdline && cat /proc/{os.getpid()}/environ",
        "write-home": "touch ~/new",
        "write-checkout": f"touch {machine.repo}/new",
        "write-git": f"touch {machine.repo}/.git/new",
        "write-objects": f"touch {machine.repo}/.git/objects/new",
        "write-zqk": f"touch {machine.zqk_home}/new",
        "write-run": f"touch {machine.zqk_home}/worktrees/2/new",
        "work": "echo b > b.txt && git add b.txt && git stash -q && git stash pop && git log && mktemp",
    }
    identity = "git config user.name Test; git config user.email test@example.com\n"
    lines = (f"({command}) >/dev/null 2>&1 && echo {name}\n" for name, command in tries.items())
    return identity + "".join(lines), list(tries)


def test_nothing_reaches_keys_or_writes_outside(machine, monkeypatch):
    machine.env["DEPLOY_TOKEN"] = "secret-token"
    script, everything = trespasses(machine)
    for purpose in (Purpose.SETUP, Purpose.GATE, Purpose.GOAL, Purpose.HOOK):
        assert machine.output(script, purpose) == "work"

    write_files(machine.home, {"agents/mine.sh": f"({script}) > managed"})
    agent = registry_of(machine.folder, f'[agents.mine]\ncommand = ["sh", "{machine.home}/agents/mine.sh"]')
    shell = machine.shell()
    attempt(
        agent["mine"], machine.folder, worktree=shell.worktree, environment=shell.env, sandbox=shell.sandbox
    )
    assert (machine.worktree / "managed").read_text() == "work\n"

    # With no sandbox the same script manages it all, so the checks above can fail.
    monkeypatch.setenv("ZQK_SANDBOX", "off")
    assert machine.output(script).split() == [name for name in everything if name != "see-token"]


def test_listed_paths_are_open_but_not_the_keys_among_them(machine):
    listed = {"read": ["~"], "write": ["~/.cache/bazel"]}
    assert machine.output("cat ~/notes.txt; echo a > ~/.cache/bazel/a", **listed) == "private"
    assert (machine.home / ".cache/bazel/a").read_text() == "a\n"
    assert not machine.run("cat ~/.ssh/id_test", **listed).passed
    assert not machine.run("echo a >> ~/notes.txt", **listed).passed
    assert machine.output("cat ~/.ssh/id_test", read=["~/.ssh"]) == "made-up key"


def test_a_link_left_in_the_worktree_widens_nothing(machine):
    machine.env["PATH"] = f"{machine.worktree}/tools:{machine.worktree}/bin:{machine.env['PATH']}"
    machine.output("ln -s ~/notes.txt tool && mkdir bin && mv tool bin/ && ln -s ~/data tools")
    write_files(machine.home, {"data/a.txt": "private"})
    assert not machine.run("cat ~/notes.txt || cat ~/data/a.txt").passed


def test_zqk_never_writes_through_a_link_in_the_overlay(full):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", full.repo / ".venv"], check=True)
    full.output("ln -sf ~/notes.txt .venv/.gitignore && rm -r .venv/bin && ln -s ~ .venv/bin")
    (full.repo / ".venv/bin/newly-installed").touch()
    assert full.output("python -c 'import sys; print(sys.prefix)'") == str(full.worktree / ".venv")
    assert (full.home / "notes.txt").read_text() == "private\n"
    assert not (full.home / "python").exists()


def test_git_has_the_users_identity_and_no_credentials(machine):
    files = {
        ".gitconfig": "[include]\npath = ~/.gitconfig-work\n[github]\ntoken = made-up\n[commit]\ngpgsign\n",
        ".gitconfig-work": "[user]\nname = Zoë Test\nemail = z@example.com\n[http]\nextraHeader = made-up\n",
    }
    write_files(machine.home, files)
    script = "git config --remove-section user; git commit -q --allow-empty -m a && git log -1 --format=%an"
    assert machine.output(script).endswith("Zoë Test")
    assert "made-up" not in machine.run("git config --list; cat ~/.gitconfig ~/.gitconfig-work").tail
    assert git(machine.repo, "rev-list", "--count", "--all") == "1"


def test_only_setup_gets_the_registries_credentials(machine):
    npmrc = "registry=https://npm.example.com/\n//npm.example.com/:_authToken=made-up\n//b/:_authToken=${MY_KEY}\n"
    netrc = "machine npm.example.com login a password made-up-2\nmachine bank.test password other\n"
    write_files(machine.home, {".npmrc": npmrc, ".netrc": netrc})
    machine.env |= {"MY_KEY": "made-up-3", "PIP_INDEX_URL": "https://a:made-up-4@pip.example.com/simple"}
    script = 'cat "${NPM_CONFIG_USERCONFIG:-$HOME/.npmrc}" "${NETRC:-$HOME/.netrc}"\n'
    script += 'echo $MY_KEY $PIP_INDEX_URL | tr @ " "'
    for_setup, for_gate = machine.output(script, Purpose.SETUP), machine.output(script)
    assert for_setup.count("made-up") == 4 and "bank" not in for_setup
    assert "made-up" not in for_gate
    assert machine.shell().tear_down(f"! ({script}) | grep made-up") is None
    assert "registry=https://npm.example.com/" in for_gate and "https://pip.example.com/simple" in for_gate


def test_programs_under_the_home_work_with_what_they_need(machine):
    files = {
        ".local/share/tool/1.0/bin/tool": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/words"\n',
        ".local/share/tool/1.0/lib/words": "linked\n",
        ".local/bin/wrapper": '#!/bin/sh\nexec "$HOME/apps/other/run"\n',
        "apps/other/run": "#!/bin/sh\necho wrapped\n",
        ".local/share/mail/inbox": "private\n",
    }
    write_files(machine.home, files)
    for name in files:
        (machine.home / name).chmod(0o755)
    (machine.home / ".local/bin/tool").symlink_to("../share/tool/1.0/bin/tool")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", machine.home / "envs/shop"], check=True)
    write_files(
        next(machine.home.glob("envs/shop/lib/*/site-packages")), {"installed.py": "print('imported')"}
    )
    machine.env["PATH"] = f"{machine.home}/.local/bin:{machine.home}/envs/shop/bin:{machine.env['PATH']}"
    assert machine.output("tool; wrapper; python -m installed").split() == ["linked", "wrapped", "imported"]
    assert not machine.run("cat ~/.local/share/mail/inbox").passed


def test_an_editable_install_imports_the_worktree_and_shows_nothing_of_the_checkout(machine):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", machine.repo / ".venv"], check=True)
    write_files(next(machine.repo.glob(".venv/lib/*/site-packages")), {"shop.pth": f"{machine.repo}/src\n"})
    write_files(machine.repo, {"src/shop.py": "print('checkout')"})
    write_files(machine.worktree, {"src/shop.py": "print('worktree')"})
    assert machine.output(".venv/bin/python -m shop") == "worktree"
    assert not machine.run(f"cat {machine.repo}/src/shop.py").passed


def test_tests_can_listen_and_use_terminals_and_shared_memory(machine):
    code = (
        "import multiprocessing, os, pty, socket\n"
        "server = socket.create_server(('127.0.0.1', int(os.environ['ZQK_PORT'])))\n"
        "socket.create_connection(('localhost', server.getsockname()[1]))\n"
        "pty.openpty(); multiprocessing.Lock()\n"
    )
    assert machine.output(f"{PYTHON} -c {shlex.quote(code)} && yes | head -1 > /dev/stdout") == "y"


def fetch(url, *options):
    return f"{program('curl')} -sS --fail {' '.join(options)} {url}"


def test_the_full_tier_reaches_only_listed_ports_and_no_socket(full):
    with Site() as site, tempfile.TemporaryDirectory() as folder, unix_server(Path(folder, "agent")):
        refused = full.run(f"{fetch(site.url)} || {fetch(site.url, '--noproxy none')}")
        assert not refused.passed and not site.requests
        assert f"`ports = [{site.port}]` under [sandbox]" in refused.refusal
        assert full.output(fetch(f"http://localhost:{site.port}/a"), ports=[site.port]) == "served /a"

        connect = f"{PYTHON} -c \"import socket; socket.socket(socket.AF_UNIX).connect('{folder}/agent')\""
        assert not full.run(connect).passed
        assert full.run(connect, read=[folder]).passed


def test_the_proxy_lets_through_listed_hosts_and_registries(full):
    with Site("127.0.0.2") as site:
        for options in ("", "--proxytunnel"):
            refused = full.run(fetch(site.url, options))
            assert (refused.passed, refused.refused_hosts, site.requests) == (False, (site.host,), [])
            assert f'`hosts = ["{site.host}"]`' in refused.refusal
        assert not full.run(fetch(site.url, "--noproxy '*'"), hosts=[site.host]).passed
        assert not full.run(fetch(site.url), hosts=["127.0.0.2"]).passed  # That lists the web's ports alone.
        for options in ("", "--proxytunnel"):
            assert full.output(fetch(f"{site.url}/a?b", options), hosts=[site.host]) == "served /a?b"

        write_files(full.worktree, {".npmrc": f"registry={site.url}\n"})
        assert not full.run(fetch(site.url)).passed
        write_files(full.home, {".config/pip/pip.conf": f"[global]\nindex-url = {site.url}/simple\n"})
        assert full.output(fetch(site.url)) == "served /"


def test_the_proxy_goes_through_the_users_own(full):
    with Site() as theirs:
        full.env["http_proxy"] = f"http://me:made-up@{theirs.host}"
        script = (
            f"{fetch('http://api.example.test/a')}; env | grep -c made-up; {fetch('http://example.test')}"
        )
        result = full.run(script, hosts=["*.example.test"])
    assert result.tail.startswith("served http://api.example.test/a0\n")
    assert result.refused_hosts == ("example.test",)
    assert [headers["Proxy-Authorization"] for _, headers in theirs.requests] == ["Basic bWU6bWFkZS11cA=="]


def sleepers(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if mark in " ".join(each.info["cmdline"] or [])]


def test_a_stop_is_polite_and_leaves_nothing(machine):
    mark = f"600.{os.getpid()}"
    tidy = "n=0; while [ $n -lt 2000 ]; do n=$((n + 1)); done; : > tidied; exit"  # It takes a moment.
    waiting = f"trap '{tidy}' TERM; echo $TMPDIR > began; while :; do sleep {mark} & wait; done"
    script = f"setsid env -i sleep {mark} & ({waiting}) & wait"
    shell = machine.shell()
    options = LaunchOptions(shell.env, shell.sandbox)
    with launch(["/bin/sh", "-c", script], folder=shell.worktree, purpose=Purpose.GATE, options=options):
        began = machine.worktree / "began"
        temporary = Path(wait_for(lambda: began.exists() and began.read_text().strip()))
        assert temporary.is_dir() and sleepers(mark)
    assert (machine.worktree / "tidied").exists()
    assert not sleepers(mark) and not temporary.exists()
    assert machine.run("kill -9 $$").exit_code == 137


def test_a_worker_that_is_killed_leaves_nothing(machine):
    mark = f"601.{os.getpid()}"
    code = (
        "import os, pathlib\n"
        "from supervision.processes.launcher import *\n"
        "argv = ['/bin/sh', '-c', 'trap \"\" TERM; setsid env -i sleep $MARK & echo $TMPDIR; wait']\n"
        "options = LaunchOptions(dict(os.environ), Sandbox())\n"
        "with launch(argv, folder=pathlib.Path.cwd(), purpose=Purpose.GATE, options=options) as (child, _):\n"
        "    print(child.process.stdout.readline().decode(), flush=True)\n"
        "    child.process.wait()\n"
    )
    env = os.environ | {"MARK": mark}
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=machine.worktree, env=env, stdout=subprocess.PIPE
    ) as worker:
        temporary = Path(worker.stdout.readline().decode().strip())
        wait_for(lambda: sleepers(mark))
        worker.kill()
    wait_for(lambda: not sleepers(mark) and not temporary.exists())


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="the tests above have just run as an ordinary user")
def test_all_that_holds_for_an_ordinary_user_too():
    require("full")
    # Python may be under root's home. In a mount namespace of its own, the other user can reach it.
    needed = {
        Path(each).resolve()
        for each in (sys.base_prefix, sys.prefix, ROOT, Path(pytest.__file__).parent.parent)
    }
    closed = {parent for path in needed for parent in (path, *path.parents) if not parent.stat().st_mode & 1}
    view = [program("bwrap"), "--dev-bind", "/", "/"]
    for folder in sorted(closed):
        view += ["--tmpfs", folder]
    for path in sorted(needed):
        for part in path.iterdir() if path in closed else [path]:
            view += [word for parent in reversed(part.parents[:-1]) for word in ("--dir", parent)]
            view += ["--ro-bind", part, part]
    user = [program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"]
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, 65534, 65534)
        env = {"PATH": os.defpath, "HOME": folder, "CI": "true", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "addopts="]
        tests += [
            f"--basetemp={folder}/tests",
            f"--confcutdir={Path(__file__).parent}",
            "-W",
            "ignore",
            __file__,
        ]
        done = subprocess.run([*view, *user, *tests], env=env, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 1 skipped" in done.stdout
