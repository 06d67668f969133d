"""What ZQK writes on a forge about a run. Anyone else's words in it are masked and defused."""

import re

from supervision.engine.commit_message import MAX_TITLE_CHARACTERS, commit_message, subject_from
from supervision.engine.forge_text import as_text, defuse, quoted
from supervision.engine.text import counted, one_line, shorten
from supervision.models import Issue, Run
from supervision.processes.masking import Masker
from supervision.runs import proofs
from supervision.runs.agent_work import work_of
from supervision.runs.config import settings_of
from supervision.runs.costs import cost_in_words
from supervision.runs.issues.public_text import PublicText
from supervision.runs.merge_queue.message import credit_lines, sections_of, summaries_of, trailers_of
from supervision.workspace.forge.records import StatusState

PROOF_CONTEXT = "zqk/proof"

_BEGIN = "<!-- zqk:begin -->"
_END = "<!-- zqk:end -->"
_OURS = re.compile(f"{_BEGIN}.*{_END}", re.DOTALL)
# With this, a description stays under the 65,536 characters that GitHub takes.
_SUMMARY_CHARACTERS = 20_000
_STATUS_CHARACTERS = 140


def cost_of(run: Run) -> str:
    work = work_of(run)
    attempts = f"{counted(work.attempts_spent, 'attempt')} by {', '.join(work.writers) or 'no agent'}"
    return f"{attempts}: {cost_in_words(run)}"


class Wording:
    def __init__(self, run: Run, issue: Issue, masker: Masker) -> None:
        self._run = run
        self._issue = issue
        self._settings = settings_of(run)
        self._public = PublicText(run.project, masker)

    @property
    def title(self) -> str:
        change = self._run.change
        title = one_line(self._issue.title, MAX_TITLE_CHARACTERS) or change.name
        subject = subject_from(self._settings.merge.subject, title=title, change=change.name)
        return one_line(defuse(self._public.clean(subject)), MAX_TITLE_CHARACTERS)

    def commit_message(self, *, is_rework: bool = False) -> str:
        """A rework's commit says only what the last agent did, and holds nobody else's work."""
        run = self._run
        sections = summaries_of(run)[-1:] if is_rework else sections_of(run)
        message = commit_message(self.title, list(map(self._public.clean, sections)), trailers_of(run))
        # A defused address would credit nobody, and these are in the authors' own commits already.
        return defuse(message) + ("" if is_rework else credit_lines(run))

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
