"""A project that takes its issues from a forge, with the `loop` fixture for its worker."""

from django.utils import timezone

from supervision.models import ForgeWatch, Run
from supervision.runs import actions
from tests.support.repos import commit, git
from tests.support.shop import FIX, GATE
from tests.support.zqk import wait_for

EVERY = 60


def edit(text, file="app.txt"):
    """Returns a step that adds a line, as a round of fixes would."""
    return f"echo '{text}' >> {file}; echo 'Added {text}.'"


class Team:
    def __init__(self, loop, forge, monkeypatch):
        self.loop, self.forge, self.repo = loop, forge, forge.repo
        monkeypatch.setenv(forge.TOKEN_ENV, forge.tokens["bot"])

    def set_up(self, *steps, toml="", verify="echo 'VERDICT: approved'", **keys):
        """The agent plays `steps` at apply, one for each attempt."""
        self.actor = self.loop.actor(apply=list(steps or [FIX]), verify=verify)
        table = self.forge.table(**{"label": "zqk", "agent": "actor"} | keys)
        commit(self.repo, {"zqk.toml": GATE + table + toml})
        git(self.repo, "push", "-q", "origin", "main")
        self.project = actions.add_project(path=self.repo, actor="test")
        self.loop.do_task("follow_project", self.project.pk)
        return self

    def poll(self):
        """Moves the clock on by one `every`, and polls. No run is worked on."""
        self.loop.advance(EVERY + 1)
        assert self.watch.due_at <= timezone.now()
        self.loop.do_task("poll_forge", self.project.pk)
        assert "Internal error" not in self.watch.problem

    def work(self, polls=1):
        for _ in range(polls):
            self.poll()
            self.loop.run_to_rest(skip_waits=False)

    def open(self, *words, **options):
        """Takes a labelled issue as far as its pull request, and returns that one's number."""
        self.issue = self.forge.open_issue(*words, labelled=True, **options)
        self.work()
        assert self.run.pull_request, self.run.reason
        return self.run.pull.number

    def wait_for_head(self, number):
        """Gitea learns of a push in the background."""
        wait_for(lambda: self.forge.pull_request(number)["head"]["sha"] == self.head)

    @property
    def watch(self):
        return ForgeWatch.objects.get()

    @property
    def run(self):
        return Run.objects.latest("pk")

    @property
    def head(self):
        return self.forge.tip(self.run.branch)

    def prompts(self):
        return self.actor.prompts(change=self.run.change.name)

    def all_prompts(self):
        return "\n".join(file.read_text() for file in self.actor.folder.glob("*.prompt"))

    def status_comment(self, number=None):
        [text] = [text for author, text in self.forge.comments(number or self.issue) if author == "bot"]
        return text
