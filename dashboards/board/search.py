"""A run is found by its number, change, project, agents and reason, and by who started it."""

from django.db.models import Q

from dashboards.numbers import whole_number
from supervision.models import Attempt, Change, Project, Run
from supervision.models.text_search import MOST_CANDIDATES, few_candidates, holding, searched_fields
from supervision.runs.agent_work import worked_on_by

_MAX_WORDS = 8
_FIELDS = (*searched_fields(Run), *searched_fields(Change, "change__"), "project__name")


def mentioning(words: str) -> Q:
    """Matches the runs that have every word, or part of a word."""
    wanted = words.split()[:_MAX_WORDS]
    exact = Q(*map(_mentions, wanted))
    for word in sorted(wanted, key=len, reverse=True):
        if (candidates := _candidates(word)) is not None:
            # Settled here once, since each column makes queries of its own.
            return Q(pk__in=list(Run.objects.filter(exact, pk__in=candidates).values_list("pk", flat=True)))
    return exact


def _mentions(word: str) -> Q:
    by_agent = worked_on_by(holding(word, searched_fields(Attempt)))
    return Q(pk=_run_number(word)) | holding(word, _FIELDS) | Q(by_agent)


def _candidates(word: str) -> list[int] | None:
    """Returns the ids of all runs that may mention the word, or None if there are many."""
    found = []
    for model in (Change, Run, Attempt):
        if (ids := few_candidates(model, word)) is None:
            return None
        found.append(ids)
    changes, runs, attempts = found
    projects = list(Project.objects.filter(holding(word, ["name"])).values_list("pk", flat=True))
    # In one condition with OR, PostgreSQL would read every run.
    related = (
        Run.objects.filter(change__in=changes)
        .values_list("pk", flat=True)
        .union(
            Run.objects.filter(project__in=projects).values_list("pk"),
            Attempt.objects.filter(pk__in=attempts).order_by().values_list("run"),
            all=True,
        )
    )
    others = list(related[: MOST_CANDIDATES + 1])
    return [_run_number(word), *runs, *others] if len(others) <= MOST_CANDIDATES else None


def _run_number(word: str) -> int:
    return whole_number(word.removeprefix("#")) or 0
