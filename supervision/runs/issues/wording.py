"""What ZQK writes on a forge about a run. Anyone else's words in it are masked and defused."""

import re
from collections.abc import Sequence
from pathlib import Path

from supervision.engine.commit_message import MAX_TITLE_CHARACTERS, commit_message, subject_from
from supervision.engine.forge_text import as_text, defuse, quoted
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import counted, one_line, shorten
from supervision.models import Issue, Project, Run
from supervision.runs import proofs
from supervision.runs.agent_work import work_of
from supervision.runs.config import masker_for, settings_of
from supervision.runs.costs import cost_in_words
from supervision.runs.merge_queue.message import summaries_of
from supervision.workspace.forge.records import StatusState
from supervision.workspace.home import home_path

PROOF_CONTEXT = "zqk/proof"

_BEGIN = "<!-- zqk:begin -->"
_END = "<!-- zqk:end -->"
_OURS = re.compile(f"{_BEGIN}.*{_END}", re.DOTALL)
# With these, a description stays under the 65,536 characters that GitHub takes.
_SUMMARY_CHARACTERS = 20_000
_ITEM_CHARACTERS = 400
_MOST_ITEMS = 20
_STATUS_CHARACTERS = 140


class PublicText:
    """Makes a project's text fit for a page that anyone may read."""

    def __init__(self, project: Project, settings: ProjectSettings) -> None:
        self.masker = masker_for(project, settings)
        self._places = {home_path(): "$ZQK_HOME", project.root: ".", Path.home(): "~"}

    def clean(self, text: str) -> str:
        """Returns the text without secrets, and without the folders of this machine."""
        text = self.masker.mask(text)
        for folder, stand_in in self._places.items():
            if folder != folder.parent:
                text = re.sub(rf"(?<![\w/]){re.escape(str(folder))}(?![\w-])", stand_in, text)
        return text

    def bullets(self, items: Sequence[str]) -> str:
        lines = [f"- {as_text(one_line(self.clean(item), _ITEM_CHARACTERS))}" for item in items[:_MOST_ITEMS]]
        if len(items) > _MOST_ITEMS:
            lines.append(f"- and {len(items) - _MOST_ITEMS:,} more")
        return "\n".join(lines)


def cost_of(run: Run) -> str:
    work = work_of(run)
    attempts = f"{counted(work.attempts_spent, 'attempt')} by {', '.join(work.writers) or 'no agent'}"
    return f"{attempts}: {cost_in_words(run)}"


class Wording:
    def __init__(self, run: Run, issue: Issue) -> None:
        self._run = run
        self._issue = issue
        self._settings = settings_of(run)
        self._public = PublicText(run.project, self._settings)

    @property
    def title(self) -> str:
        change = self._run.change
        title = one_line(self._issue.title, MAX_TITLE_CHARACTERS) or change.name
        subject = subject_from(self._settings.merge.subject, title=title, change=change.name)
        return one_line(defuse(self._public.clean(subject)), MAX_TITLE_CHARACTERS)

    def commit_message(self, *, is_rework: bool = False) -> str:
        """A rework's commit says only what the last agent did."""
        run = self._run
        summaries = summaries_of(run)
        sections = summaries[-1:] if is_rework else [*summaries, *self._assumed(summaries)]
        trailers = [("Change", run.change.name), *(("Agent", agent) for agent in work_of(run).writers)]
        trailers.append(("Proof", proofs.headline(run)))
        return defuse(commit_message(self.title, list(map(self._public.clean, sections)), trailers))

    def proof_status(self) -> tuple[StatusState, str]:
        """Returns the state and the description of the commit status."""
        run = self._run
        level = (run.current_proof or {})["level"]
        if self._settings.gates and run.passed_tree != run.tree:
            return "failure", f"{level}: the gates still have failures of the base."
        return "success", shorten(f"{proofs.headline(run)}: {proofs.MEANINGS[level]}", _STATUS_CHARACTERS)

    def description(self, present: str | None = None) -> str:
        """Returns the pull request's body. In one that is there, only what is between the marks changes."""
        run = self._run
        summary = shorten(self._public.clean("\n\n".join(summaries_of(run))), _SUMMARY_CHARACTERS)
        proof = proofs.report(run) or {}
        findings = proofs.findings(run)
        concerns = [text for label, text in findings if label == "Concern"]
        evidence = [f"{label}: {text}" for label, text in findings if label not in ("Proof", "Concern")]
        evidence.append(f"Verifier: {run.current_review or 'no verdict'}")
        parts = [
            f"Closes #{self._issue.number}",
            "## What was done",
            quoted(summary) if summary.strip() else "Its agent gave no summary.",
            "## Proof",
            f"**{as_text(proofs.headline(run))}.** {proofs.MEANINGS[proof['level']]}",
            self._public.bullets(evidence),
            "## Concerns",
            self._public.bullets(concerns) or "None.",
            "## Assumed",
            self._public.bullets(run.assumptions) or "Nothing was stated.",
            "## Cost",
            as_text(f"{cost_of(run)}."),
            f"ZQK wrote this as run {run.pk}, and keeps its status in a comment on the issue.",
        ]
        ours = "\n\n".join([_BEGIN, *parts, _END])
        return ours if present is None else _OURS.sub(lambda _: ours, present)

    def _assumed(self, summaries: Sequence[str]) -> list[str]:
        said = "\n".join(summaries)
        return [f"Assumed: {each}" for each in self._run.assumptions if each not in said]
