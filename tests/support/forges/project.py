"""What people do on a forge, through its API. All of PEOPLE may write to it, except the stranger."""

from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import tomlkit

from supervision.engine.forge_settings import ForgeSettings
from supervision.workspace.forge.connect import connect
from supervision.workspace.git.repository import open_repository
from tests.support.repos import commit, git

PEOPLE = ("owner", "bot", "writer", "stranger")


class Project:
    """A subclass sets `kind`, `url`, `api_url`, `name`, `tokens`, `bare` and `repo`."""

    TOKEN_ENV = "SHOP_FORGE"  # Nothing in this name shows that it holds a secret.
    LABEL = "zqk"

    def __init__(self):
        self._http = httpx.Client(verify=False, timeout=60)  # It is plain HTTP, so no certificate is loaded.

    def close(self):
        self._http.close()

    def settings(self, **keys):
        return {"kind": self.kind, "token_env": self.TOKEN_ENV, **keys}

    def table(self, **keys):
        """Returns [forge], to add to a zqk.toml. The address comes from the remote."""
        return tomlkit.dumps({"forge": self.settings(**keys)})

    def client(self, cache=None, **keys):
        return connect(open_repository(self.repo), ForgeSettings(**self.settings(**keys)), cache=cache)

    def api(self, method, path, body=None, *, by="writer", **query):
        """A path with no slash at its start is under the repository."""
        path = path if path.startswith("/") else f"/repos/{self.name}/{path}".rstrip("/")
        headers = {"Authorization": f"Bearer {self.tokens[by]}"}
        reply = self._http.request(method, self.api_url + path, json=body, params=query, headers=headers)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def add_label(self, name):
        self.api("POST", "labels", {"name": name, "color": "336699"})

    def open_issue(self, title="Fix it", body="It is broken.", *, by="writer", labelled=False):
        number = self.api("POST", "issues", {"title": title, "body": body}, by=by)["number"]
        if labelled:
            self.label(number)
        return number

    def edit_issue(self, number, *, by="writer", **fields):
        self.api("PATCH", f"issues/{number}", fields, by=by)

    def close_issue(self, number, *, by="writer"):
        self.edit_issue(number, by=by, state="closed")

    def label(self, number, name=LABEL, *, by="writer"):
        self.api("POST", f"issues/{number}/labels", {"labels": [name]}, by=by)

    def issue(self, number):
        return self.api("GET", f"issues/{number}")

    def comment(self, number, body, *, by="writer"):
        return self.api("POST", f"issues/{number}/comments", {"body": body}, by=by)["id"]

    def edit_comment(self, comment_id, body, *, by="writer"):
        self.api("PATCH", f"issues/comments/{comment_id}", {"body": body}, by=by)

    def comments(self, number):
        """Returns each one's author and text."""
        return [
            (each["user"]["login"], each["body"]) for each in self.api("GET", f"issues/{number}/comments")
        ]

    def open_pull_request(self, branch, base="main", *, by="bot"):
        return self.api("POST", "pulls", {"head": branch, "base": base, "title": branch}, by=by)["number"]

    def pull_request(self, number):
        return self.api("GET", f"pulls/{number}")

    def pull_requests(self):
        return sorted(self.api("GET", "pulls", state="all"), key=lambda each: each["number"])

    def close_pull_request(self, number, *, by="writer"):
        self.api("PATCH", f"pulls/{number}", {"state": "closed"}, by=by)

    def review(self, number, verdict, body="", *, inline=(), by="writer"):
        """The verdict is "approve", "request-changes", "comment" or "unsent".

        Each of `inline` is a path, a line and a text.
        """
        comments = [{"path": path, self.LINE: line, "body": text} for path, line, text in inline]
        fields = {"body": body, "comments": comments, "commit_id": self.pull_request(number)["head"]["sha"]}
        if verdict != "unsent":
            events = {"approve": self.APPROVE, "request-changes": "REQUEST_CHANGES", "comment": "COMMENT"}
            fields["event"] = events[verdict]
        return self.api("POST", f"pulls/{number}/reviews", fields, by=by)["id"]

    def set_status(self, commit, name, state, description="", *, by="writer"):
        fields = {"context": name, "state": state, "description": description}
        self.api("POST", f"statuses/{commit}", fields, by=by)

    def statuses(self, commit):
        """Returns the latest state of each name."""
        found = self.api("GET", f"commits/{commit}/status")["statuses"] or []
        return {each["context"]: each.get("state") or each["status"] for each in found}

    def tip(self, branch):
        return (
            git(self.bare, "--git-dir=.", "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")
            or None
        )

    def read(self, branch, path):
        return git(self.bare, "--git-dir=.", "show", f"refs/heads/{branch}:{path}")

    def push(self, branch, files, message="By hand"):
        """A writer commits from a clone of their own. A new branch begins at main. Returns the commit."""
        with TemporaryDirectory() as name:
            folder, remote = Path(name), self.remote_for("writer")
            git(folder, "clone", "-q", "--branch", branch if self.tip(branch) else "main", remote, ".")
            made = commit(folder, files, message)
            git(folder, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")
        return made
