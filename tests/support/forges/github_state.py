"""What the stand-in for GitHub holds, and what each route does. Its branches are a real repository's."""

import itertools
import re
import subprocess
from collections import defaultdict
from datetime import UTC, datetime
from functools import cache

from tests.support.forges.project import PEOPLE
from tests.support.repos import git

ROUTES = {}


class Failure(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


def route(method, path):
    def register(handler):
        ROUTES[f"{method} {path.replace('~', '/repos/{owner}/{repo}')}"] = handler
        return handler

    return register


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def account(login):
    number = PEOPLE.index(login) + 1 if login in PEOPLE else 99
    return {"id": number, "login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def found(table, key):
    if key not in table:
        raise Failure(404, "Not Found")
    return table[key]


class GitHubState:
    name = "owner/shop"

    def __init__(self, url, bare):
        self.page, self.bare = f"{url}/{self.name}", bare
        self.ids = itertools.count(1000)
        self.permissions = {"owner": "admin", "bot": "write", "writer": "write", "stranger": "read"}
        self.methods = {"allow_merge_commit": True, "allow_squash_merge": True, "allow_rebase_merge": True}
        self.has_merge_queue, self.queued = False, []
        self.labels, self.issues, self.pulls, self.comments = [], {}, {}, {}
        self.events, self.edits, self.blocked_by = defaultdict(list), defaultdict(list), defaultdict(list)
        self.reviews, self.inline, self.resolved = defaultdict(list), defaultdict(list), set()
        self.statuses, self.check_runs = defaultdict(dict), []
        self.workflow_runs, self.jobs, self.logs, self.reruns = [], {}, {}, []

    def tip(self, branch):
        file = self.bare / "refs/heads" / branch  # Nothing packs these, and git would cost a process.
        return file.read_text().strip() if file.is_file() else None

    def _require_writer(self, user):
        if self.permissions.get(user, "write") == "read":
            raise Failure(403, "Resource not accessible by personal access token")

    # The repository

    @route("GET", "/user")
    def get_user(self, user):
        return 200, account(user) | {"user_view_type": "private", "business_plus": False}

    @route("GET", "~")
    def get_repository(self, user):
        level = self.permissions[user]
        rights = {"admin": level == "admin", "push": level != "read", "pull": True}
        facts = {"full_name": self.name, "html_url": self.page, "default_branch": "main", "has_issues": True}
        return 200, {
            "id": 1,
            **facts,
            **self.methods,
            "permissions": rights,
            "temp_clone_token": "CLONE-TOKEN",
        }

    @route("GET", "~/collaborators/{username}/permission")
    def get_permission(self, user, username):
        self._require_writer(user)
        return 200, {"permission": found(self.permissions, username), "user": account(username)}

    @route("GET", "~/labels")
    def list_labels(self, user):
        return 200, self.labels

    @route("POST", "~/labels")
    def create_label(self, user, body):
        self.labels.append({"id": next(self.ids), **body})
        return 201, self.labels[-1]

    # Issues. A pull request is an issue too.

    @route("POST", "~/issues")
    def create_issue(self, user, body, kind="issues"):
        number = len(self.issues) + 1
        self.issues[number] = {
            "id": next(self.ids),
            "number": number,
            "html_url": f"{self.page}/{kind}/{number}",
            "title": body["title"],
            "body": body.get("body") or None,
            "user": account(user),
            "labels": [],
            "state": "open",
            "created_at": now(),
            "updated_at": now(),
        }
        return 201, self._issue(number)

    def _issue(self, number):
        blockers = {"total_blocked_by": len(self.blocked_by[number])}
        extra = {"pull_request": {}} if number in self.pulls else {"issue_dependencies_summary": blockers}
        return found(self.issues, number) | extra

    @route("GET", "~/issues")
    def list_issues(self, user, state="open", labels="", sort="created", direction="desc"):
        wanted = set(filter(None, labels.lower().split(",")))
        numbers = [
            number
            for number, issue in self.issues.items()
            if state in ("all", issue["state"])
            and wanted <= {each["name"].lower() for each in issue["labels"]}
        ]
        return 200, [self._issue(number) for number in sorted(numbers, reverse=direction == "desc")]

    @route("GET", "~/issues/{issue_number}")
    def get_issue(self, user, issue_number):
        return 200, self._issue(issue_number)

    @route("PATCH", "~/issues/{issue_number}")
    def edit_issue(self, user, issue_number, body):
        issue = found(self.issues, issue_number)
        if issue["user"]["login"] != user:
            self._require_writer(user)
        if "title" in body:
            self._note(issue_number, user, "renamed")
        if "body" in body:
            edits = self.edits[issue_number]
            edits += [] if edits else [(issue["user"]["login"], issue["created_at"])]
            edits.append((user, now()))
        issue |= body | {"updated_at": now()}
        return 200, self._issue(issue_number)

    def _note(self, number, user, event, **details):
        event = {"id": next(self.ids), "event": event, "actor": account(user), "created_at": now(), **details}
        self.events[number].append(event)
        self.issues[number]["updated_at"] = now()

    @route("GET", "~/issues/{issue_number}/events")
    def list_events(self, user, issue_number):
        return 200, self.events[issue_number]

    @route("POST", "~/issues/{issue_number}/labels")
    def add_labels(self, user, issue_number, body):
        """Anyone may, as someone with the right to triage can on GitHub."""
        labels = self.issues[issue_number]["labels"]
        for label in self.labels:
            if label["name"] in body["labels"] and label not in labels:
                labels.append(label)
                self._note(issue_number, user, "labeled", label={"name": label["name"]})
        return 200, labels

    @route("DELETE", "~/issues/{issue_number}/labels/{name}")
    def remove_label(self, user, issue_number, name, body):
        issue = self.issues[issue_number]
        issue["labels"] = [label for label in issue["labels"] if label["name"] != name]
        self._note(issue_number, user, "unlabeled", label={"name": name})
        return 200, issue["labels"]

    @route("GET", "~/issues/{issue_number}/dependencies/blocked_by")
    def list_blockers(self, user, issue_number):
        return 200, [self._issue(number) for number in self.blocked_by[issue_number]]

    @route("GET", "~/issues/{issue_number}/comments")
    def list_comments(self, user, issue_number):
        found(self.issues, issue_number)
        return 200, [comment for number, comment in self.comments.values() if number == issue_number]

    @route("POST", "~/issues/{issue_number}/comments")
    def create_comment(self, user, issue_number, body):
        found(self.issues, issue_number)["updated_at"] = now()
        comment = self._text(user, issue_number, body["body"])
        self.comments[comment["id"]] = (issue_number, comment)
        return 201, comment

    def _text(self, user, number, body):
        key = next(self.ids)
        facts = {"id": key, "html_url": f"{self.issues[number]['html_url']}#{key}", "user": account(user)}
        return {**facts, "body": body, "created_at": now(), "updated_at": now()}

    @route("PATCH", "~/issues/comments/{comment_id}")
    def edit_comment(self, user, comment_id, body):
        _, comment = found(self.comments, comment_id)
        comment |= body | {"updated_at": now()}
        return 200, comment

    @route("DELETE", "~/issues/comments/{comment_id}")
    def delete_comment(self, user, comment_id, body):
        del self.comments[comment_id]
        return 204, None

    # Pull requests

    @route("POST", "~/pulls")
    def create_pull(self, user, body):
        self._require_writer(user)
        if not self.tip(body["head"]) or not self.tip(body["base"]):
            raise Failure(422, "Validation Failed")
        if self.list_pulls(user, head=f"owner:{body['head']}", base=body["base"])[1]:
            raise Failure(422, "A pull request already exists")
        number = self.create_issue(user, body, "pull")[1]["number"]
        self.pulls[number] = {"branch": body["head"], "base": body["base"], "merge": {}}
        return 201, self._pull(number)

    def _pull(self, number, *, is_listed=False):
        issue, pull = self.issues[number], found(self.pulls, number)
        if issue["state"] == "open":
            pull["head"] = self.tip(pull["branch"]) or pull["head"]
        sides = {
            "head": {"ref": pull["branch"], "sha": pull["head"], "repo": {"id": 1}},
            "base": {"ref": pull["base"], "sha": self.tip(pull["base"]), "repo": {"id": 1}},
        }
        reply = {**issue, **sides, "merged_at": pull["merge"].get("merged_at")}
        if is_listed:
            return reply
        is_open = issue["state"] == "open"
        mergeable = bool(_merged_tree(self.bare, sides["base"]["sha"], pull["head"])) if is_open else None
        state = {True: "clean", False: "dirty", None: "unknown"}[mergeable]
        return {
            **reply,
            **pull["merge"],
            "merged": bool(pull["merge"]),
            "mergeable": mergeable,
            "mergeable_state": state,
        }

    @route("GET", "~/pulls")
    def list_pulls(self, user, state="open", head=None, base=None):
        return 200, [
            self._pull(number, is_listed=True)
            for number, pull in reversed(self.pulls.items())
            if state in ("all", self.issues[number]["state"])
            and head in (None, f"owner:{pull['branch']}")
            and base in (None, pull["base"])
        ]

    @route("GET", "~/pulls/{pull_number}")
    def get_pull(self, user, pull_number):
        found(self.pulls, pull_number)
        return 200, self._pull(pull_number)

    @route("PATCH", "~/pulls/{pull_number}")
    def edit_pull(self, user, pull_number, body):
        self.get_pull(user, pull_number)
        self.edit_issue(user, pull_number, body)
        return 200, self._pull(pull_number)

    @route("PUT", "~/pulls/{pull_number}/merge")
    def merge_pull(self, user, pull_number, body):
        self._require_writer(user)
        pull, method = self.get_pull(user, pull_number)[1], body.get("merge_method", "merge")
        base, head = pull["base"]["sha"], pull["head"]["sha"]
        if self.has_merge_queue and user == "bot":
            raise Failure(405, "Changes must be made through the merge queue")
        if not pull["mergeable"]:
            raise Failure(405, "Pull Request is not mergeable")
        if not self.methods["allow_merge_commit" if method == "merge" else f"allow_{method}_merge"]:
            raise Failure(405, "That merge method is not allowed on this repository")
        if body.get("sha", head) != head:
            raise Failure(409, "Head branch was modified. Review and try the merge again.")
        parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
        message = f"{body.get('commit_title', pull['title'])}\n\n{body.get('commit_message', '')}"
        made = git(self.bare, "commit-tree", _merged_tree(self.bare, base, head), *parents, "-m", message)
        git(self.bare, "update-ref", f"refs/heads/{pull['base']['ref']}", made, base)
        self.pulls[pull_number]["merge"] = {
            "merged_at": now(),
            "merged_by": account(user),
            "merge_commit_sha": made,
        }
        outside_code = re.sub(r"(?s)(`+).*?\1", "", pull["body"] or "")
        closed = re.findall(
            r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)", f"{outside_code} {message}"
        )
        for number in {pull_number, *map(int, closed)} & self.issues.keys():
            self.edit_issue(user, number, {"state": "closed"})
        return 200, {"sha": made, "merged": True}

    @route("PUT", "~/pulls/{pull_number}/merge-async")
    def enqueue_pull(self, user, pull_number, body):
        self.queued.append((pull_number, body["sha"]))
        return 200, {"status": "enqueued", "details": {"message": "It is in the merge queue."}}

    @route("POST", "~/pulls/{pull_number}/reviews")
    def create_review(self, user, pull_number, body):
        states = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
        text = self._text(user, pull_number, body["body"])
        review = {key: text[key] for key in ("id", "html_url", "user", "body")} | {
            "commit_id": body["commit_id"]
        }
        review |= (
            {"state": states[body["event"]], "submitted_at": now()}
            if "event" in body
            else {"state": "PENDING"}
        )
        self.reviews[pull_number].append(review)
        for each in body["comments"]:
            place = {"path": each["path"], "line": each["line"], "pull_request_review_id": review["id"]}
            self.inline[pull_number].append(self._text(user, pull_number, each["body"]) | place)
        return 200, review

    @route("GET", "~/pulls/{pull_number}/reviews")
    def list_reviews(self, user, pull_number):
        """An unsent review is shown to its author alone."""
        reviews = self.reviews[pull_number]
        return 200, [each for each in reviews if each["state"] != "PENDING" or each["user"]["login"] == user]

    @route("GET", "~/pulls/{pull_number}/comments")
    def list_inline_comments(self, user, pull_number):
        seen = {review["id"] for review in self.list_reviews(user, pull_number)[1]}
        return 200, [each for each in self.inline[pull_number] if each["pull_request_review_id"] in seen]

    # Checks

    @route("POST", "~/statuses/{sha}")
    def create_status(self, user, sha, body):
        self._require_writer(user)
        self.statuses[sha][body["context"]] = {"id": next(self.ids), **body}
        return 201, self.statuses[sha][body["context"]]

    @route("GET", "~/commits/{ref}/status")
    def get_statuses(self, user, ref):
        statuses = list(self.statuses[ref].values())
        return 200, {"total_count": len(statuses), "statuses": statuses}

    @route("GET", "~/commits/{ref}/check-runs")
    def list_check_runs(self, user, ref):
        runs = [each for each in reversed(self.check_runs) if each["head_sha"] == ref]
        return 200, {"total_count": len(runs), "check_runs": runs}

    @route("GET", "~/actions/runs")
    def list_workflow_runs(self, user, head_sha):
        runs = [each for each in reversed(self.workflow_runs) if each["head_sha"] == head_sha]
        return 200, {"total_count": len(runs), "workflow_runs": runs}

    @route("GET", "~/actions/runs/{run_id}/jobs")
    def list_jobs(self, user, run_id):
        jobs = [each for each in self.jobs.values() if each["run_id"] == run_id]
        return 200, {"total_count": len(jobs), "jobs": jobs}

    @route("GET", "~/actions/jobs/{job_id}")
    def get_job(self, user, job_id):
        return 200, found(self.jobs, job_id)

    @route("GET", "~/actions/jobs/{job_id}/logs")
    def get_log(self, user, job_id):
        return 302, found(self.logs, job_id)

    @route("POST", "~/actions/runs/{run_id}/rerun-failed-jobs")
    def rerun(self, user, run_id, body):
        self.reruns.append(run_id)
        return 201, {}

    def graphql_root(self, user):
        def issue(_, number):
            edits = [{"editedAt": at, "editor": _actor(login)} for login, at in reversed(self.edits[number])]
            return {"userContentEdits": _connection(edits)}

        def pull_request(_, number):
            threads = [
                {
                    "isResolved": each["id"] in self.resolved,
                    "comments": _connection([{"fullDatabaseId": str(each["id"])}]),
                }
                for each in self.inline[number]
            ]
            return {"reviewThreads": _connection(threads)}

        return {"viewer": {"login": user}, "repository": {"issue": issue, "pullRequest": pull_request}}


def _actor(login):
    return {"__typename": account(login)["type"], "login": login.removesuffix("[bot]")}


def _connection(nodes):
    def page(_, first, after=None, **__):
        end = int(after or 0) + first
        return {
            "nodes": nodes[end - first : end],
            "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)},
        }

    return page


@cache
def _merged_tree(bare, base, head):
    """Returns None for a conflict."""
    done = subprocess.run(
        ["git", "merge-tree", "--write-tree", base, head], cwd=bare, capture_output=True, text=True
    )
    return None if done.returncode else done.stdout.strip()
