"""A real Gitea on loopback. Each test gets a repository of its own on it."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess

import httpx

from tests.support import needs
from tests.support.forges.project import PEOPLE, Project
from tests.support.repos import git
from tests.support.servers import Server
from tests.support.zqk import wait_for

PASSWORD = "only-for-git"

# Whatever reaches outside is off, and so is whatever only costs time.
_SETTINGS = """
RUN_MODE = prod
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[repository]
ROOT = {folder}/repositories
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
DISABLE_WEBHOOKS = true
[oauth2]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[picture]
DISABLE_GRAVATAR = true
[i18n]
LANGS = en-US
NAMES = English
[log]
LEVEL = Warn
"""


class GiteaServer(Server):
    CRASH = signal.SIGKILL

    def __init__(self):
        self._program = needs.TOOLS / "gitea/bin/gitea"
        if not self._program.exists():
            needs.missing("Gitea is not installed for the tests; .ci/install does that")
        self._options = {}
        self._numbers = itertools.count(1)
        self._http = httpx.Client(verify=False, timeout=60)
        super().__init__()
        self.tokens = self._make_people()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def new_project(self, repo, organisation=None):
        return GiteaProject(self, repo, f"shop-{next(self._numbers)}", organisation)

    def start(self):
        self._launch([self._program, "--config", self.folder / "app.ini", "web"], **self._options)

    def close(self):
        self._http.close()
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)  # Its last git commands may still be ending.

    def _prepare(self):
        (self.folder / "app.ini").write_text(_SETTINGS.format(folder=self.folder, port=self.port))
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        # A test's own PATH may lead through folders that only its user can enter.
        path = os.pathsep.join([os.path.dirname(os.path.realpath(needs.program("git"))), os.defpath])
        self._options["env"] = {"HOME": str(self.folder), "USER": account.pw_name, "PATH": path}
        if os.geteuid() == 0:  # Gitea refuses to run as root.
            self._options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            if not all(folder.stat().st_mode & 0o001 for folder in self._program.resolve().parents):
                self._program = shutil.copy(self._program, self.folder)
            for path in (self.folder, self.folder / "app.ini"):
                os.chown(path, account.pw_uid, account.pw_gid)
        self._program = os.path.realpath(self._program)

    def _answers(self):
        try:
            return self._http.get(f"{self.url}/api/v1/version").is_success
        except httpx.TransportError:
            return False

    def _make_people(self):
        create = [self._program, "--config", "app.ini", "admin", "user", "create", "--admin"]
        create += ["--username=site", f"--password={PASSWORD}", "--email=site@example.com"]
        create += ["--must-change-password=false", "--work-path", self.folder]
        done = subprocess.run(create, cwd=self.folder, capture_output=True, text=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr
        tokens = {}
        for name in PEOPLE:
            account = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
            self.post("site", "/admin/users", {**account, "must_change_password": False})
            tokens[name] = self.new_token(name, "all")
        return tokens

    def new_token(self, name, *scopes):
        fields = {"name": f"token-{next(self._numbers)}", "scopes": scopes}
        return self.post(name, f"/users/{name}/tokens", fields)["sha1"]

    def post(self, name, path, body):
        return (
            self._http.post(f"{self.url}/api/v1{path}", json=body, auth=(name, PASSWORD))
            .raise_for_status()
            .json()
        )


class GiteaProject(Project):
    kind = "gitea"
    LINE, APPROVE = "new_position", "APPROVED"

    def __init__(self, server, repo, name, organisation):
        super().__init__()
        self.server, self.repo, self.tokens = server, repo, server.tokens
        self.url, self.api_url = server.url, f"{server.url}/api/v1"
        self.name = f"{organisation or 'owner'}/{name}"
        self.bare = server.folder / "repositories" / f"{self.name}.git"
        place = f"/orgs/{organisation}/repos" if organisation else "/user/repos"
        self.api("POST", place, {"name": name, "default_branch": "main"}, by="owner")
        for person in ("bot", "writer"):
            self.api("PUT", f"collaborators/{person}", {"permission": "write"}, by="owner")
        self.add_label(self.LABEL)
        git(repo, "remote", "add", "origin", self.remote_for("bot"))
        git(repo, "push", "-q", "origin", "main")

    def remote_for(self, person):
        return f"http://{person}:{PASSWORD}@127.0.0.1:{self.server.port}/{self.name}.git"

    def unlabel(self, number, name=Project.LABEL, *, by="writer"):
        (label,) = (each["id"] for each in self.api("GET", "labels") if each["name"] == name)
        self.api("DELETE", f"issues/{number}/labels/{label}", by=by)

    def block(self, number, *, on):
        owner, repo = self.name.split("/")
        self.api("POST", f"issues/{number}/dependencies", {"owner": owner, "repo": repo, "index": on})

    def open_pull_request(self, branch, base="main", *, by="bot"):
        wait_for(lambda: not self.api("GET", "")["empty"])  # It learns of the first push in the background.
        return super().open_pull_request(branch, base, by=by)

    def resolve(self, number, comment_id):
        """Only its pages can do this."""
        with httpx.Client(base_url=self.url, verify=False) as browser:
            browser.post("/user/login", data={"user_name": "writer", "password": PASSWORD})
            browser.get(f"/{self.name}/labels")
            form = {"origin": "diff", "action": "Resolve", "comment_id": comment_id}
            form["_csrf"] = browser.cookies.get("_csrf")
            browser.post(f"/{self.name}/issues/resolve_conversation", data=form).raise_for_status()

    def merge(self, number, *, by="writer"):
        """It refuses for as long as it is looking for conflicts, which it starts on in the background."""
        url = f"{self.api_url}/repos/{self.name}/pulls/{number}/merge"
        wait_for(lambda: self._http.post(url, json={"Do": "merge"}, auth=(by, PASSWORD)).status_code != 405)
        assert self.pull_request(number)["merged"]
