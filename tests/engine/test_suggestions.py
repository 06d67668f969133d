import pytest

from supervision.engine.causes import Cause
from supervision.engine.harness import Harness
from supervision.engine.suggestions import FailedRun, LiveRun, suggest

ADVISE = Harness.from_merged({}).policy
OFF = Harness.from_merged({"supervisor": {"mode": "off"}}).policy
SIGNED_OUT = FailedRun("cart", "claude-cli", Cause.NOT_SIGNED_IN, "Not logged in", "Sign in.", "local-llm")


@pytest.mark.parametrize(
    ("run", "kind"),
    [
        (LiveRun("cart", waiting_seconds=61), "run-waits-on-you"),
        (LiveRun("cart", waiting_seconds=60, quiet_seconds=900), None),
        (LiveRun("cart", quiet_seconds=601), "run-says-nothing-new"),
        (LiveRun("cart", quiet_seconds=600), None),
        (SIGNED_OUT, "last-run-cannot-be-repeated"),
        (FailedRun("cart", "claude-cli", Cause.RATE_LIMITED), None),
    ],
)
def test_each_suggestion_has_its_occasion_unless_the_supervisor_is_off(run, kind):
    assert getattr(suggest(run, ADVISE), "kind", None) == kind
    assert suggest(run, OFF) is None


def test_a_failed_run_is_offered_its_fallback():
    suggestion = suggest(SIGNED_OUT, ADVISE)
    assert suggestion.because.endswith("Its fallback local-llm is allowed to take over.")
    assert all(words in suggestion.because for words in ("is not signed in", "Not logged in", "Sign in."))


def test_a_quiet_run_is_described_by_its_last_words():
    suggestion = suggest(LiveRun("cart", quiet_seconds=900, last_words="\x1b[1mBuilding\n"), ADVISE)
    assert suggestion.because == 'It has been quiet for 15m. It last said: "Building"'
