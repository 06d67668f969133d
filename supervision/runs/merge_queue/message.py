"""What a commit says about its run, whether the queue lands it or a forge does."""

from django.db.models import Q

from supervision.agents.watch import LAST_WORDS_CHARS
from supervision.engine.commit_message import commit_message, subject_from
from supervision.engine.replies import read_assumptions
from supervision.engine.stages import StageName
from supervision.engine.text import one_line
from supervision.models import Attempt, MergeEntry, Run
from supervision.runs import proofs


def message_for(run: Run, entry: MergeEntry, template: str) -> str:
    title = entry.title or run.change.title or run.change.name
    subject = subject_from(template, title=title, change=run.change.name)
    trailers = trailers_of(run)
    if entry.overridden_gates:
        trailers.append(("Merged-anyway", f"despite failing gates ({', '.join(entry.overridden_gates)})"))
    return commit_message(subject, sections_of(run), trailers) + credit_lines(run)


def summaries_of(run: Run) -> list[str]:
    """Lists what the agent said of the work, and of each rework."""
    passed = run.attempts.filter(
        Q(purpose=Attempt.Purpose.WORK) | Q(keeps_note=True),  # An update may come with a reviewer's note.
        stage__name=StageName.APPLY,
        outcome=Attempt.Outcome.COMPLETED,
    )
    return [
        _from_a_lines_start(words) for words in dict.fromkeys(passed.values_list("last_words", flat=True))
    ]


def sections_of(run: Run) -> list[str]:
    """Lists the body's paragraphs: the summaries, and what was assumed."""
    summaries = summaries_of(run)
    stated = {assumption for summary in summaries for assumption in read_assumptions(summary)}
    return [*summaries, *(f"Assumed: {each}" for each in run.assumptions if each not in stated)]


def _from_a_lines_start(words: str) -> str:
    """Only the end of a long summary is stored, and that begins in the middle of a line."""
    if len(words) < LAST_WORDS_CHARS:
        return words
    return words.partition("\n")[2].strip() or f"…{words}"


def trailers_of(run: Run) -> list[tuple[str, str]]:
    trailers = [("Change", run.change.name)]
    trailers += [("Agent", agent) for agent in _agents(run)]
    if run.proof:  # A run stored by 0.1.0 has none.
        trailers.append(("Proof", proofs.headline(run) or "none, as the work changed after it was proved"))
    return trailers


def credit_lines(run: Run) -> str:
    """Returns the last trailers: one for each person who committed."""
    authors = dict.fromkeys(one_line(each["author"]) for each in run.hand_commits)
    return "".join(f"Co-authored-by: {author}\n" for author in authors)


def _agents(run: Run) -> list[str]:
    """Lists the agents that changed the files at the apply stage, or else those that worked there."""
    worked = run.attempts.filter(stage__name=StageName.APPLY, uses_agent=True).exclude(started_at=None)
    rows = list(worked.values_list("agent", "tree_before", "tree"))
    authors = [agent for agent, before, after in rows if after not in ("", before)]
    return authors or [agent for agent, _, _ in rows]
