"""A project on the stand-in for GitHub."""

from functools import cached_property

from tests.support.forges.github_server import Fault, GitHubServer, LogHost
from tests.support.forges.project import Project
from tests.support.repos import git


class GitHubProject(Project):
    kind = "github"
    LINE, APPROVE = "line", "APPROVE"

    def __init__(self, repo, folder):
        self.repo, self.bare = repo, folder / "shop.git"
        self.server = GitHubServer(self.bare)
        super().__init__()
        self.state, self.tokens = self.server.state, self.server.tokens
        self.url, self.api_url, self.name = self.server.url, f"{self.server.url}/api/v3", self.state.name
        self.state.create_label("writer", {"name": self.LABEL})
        git(folder, "init", "-q", "--bare", "--template=", "-b", "main", self.bare)
        git(repo, "remote", "add", "origin", f"{self.url}/{self.name}.git")
        git(repo, "config", f"url.{self.bare}.insteadOf", f"{self.url}/{self.name}.git")
        git(repo, "push", "-q", "origin", "main")

    def close(self):
        super().close()
        self.server.close()
        if "log_host" in vars(self):
            self.log_host.close()

    @cached_property
    def log_host(self):
        return LogHost()

    def remote_for(self, person):
        return str(self.bare)

    def unlabel(self, number, name=Project.LABEL, *, by="writer"):
        self.api("DELETE", f"issues/{number}/labels/{name}", by=by)

    def block(self, number, *, on):
        self.state.blocked_by[number].append(on)

    def resolve(self, number, comment_id):
        self.state.resolved.add(comment_id)

    def merge(self, number, *, by="writer"):
        self.api("PUT", f"pulls/{number}/merge", {}, by=by)

    # Gitea has none of these.

    def fail(self, status=503, **details):
        """See Fault. The outage lasts until `recover`, unless `times` is given."""
        self.server.outages.append(Fault(status, **details))

    def recover(self):
        self.server.outages.clear()

    def job(self, commit, name, conclusion, *, log=None, workflow=1):
        """Adds a run of an Actions workflow, with one job. Without a conclusion, it is still running."""
        state = self.state
        job, run = next(state.ids), next(state.ids)
        facts = {
            "head_sha": commit,
            "status": "completed" if conclusion else "in_progress",
            "conclusion": conclusion,
        }
        facts["html_url"] = f"{state.page}/actions/runs/{run}"
        app = {"id": 15368, "slug": "github-actions", "owner": {"login": "github"}, "permissions": {}}
        with self.server.lock:
            state.workflow_runs.append(
                {"id": run, "name": "CI", "workflow_id": workflow, "check_suite_id": run, **facts}
            )
            state.jobs[job] = {"id": job, "run_id": run, "name": name, **facts}
            state.check_runs.append(
                {"id": job, "name": name, "app": app, "check_suite": {"id": run}, **facts}
            )
            if log is not None:
                self.log_host.texts[f"/{job}"] = log
                state.logs[job] = f"{self.log_host.url}/{job}"
        return job
