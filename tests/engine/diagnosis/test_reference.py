import json
from datetime import datetime

from supervision.engine.diagnosis import failed
from tests.support.needs import shared
from tests.support.streams import NOW, diagnosis_of, turn_of


def labelled(name):
    return [json.loads(line) for line in shared(f"{name}.jsonl").read_text().splitlines()]


def recordings():
    paths = sorted(shared("agents/recordings").glob("*/*.json"))
    return [{"id": f"{path.parent.name}/{path.stem}", **json.loads(path.read_text())} for path in paths]


def moment(text):
    return text and datetime.fromisoformat(text)


def disagreements(cases):
    assert cases
    found = {}
    for case in cases:
        got = diagnosis_of(
            case.get("output") or case["stdout"],
            case.get("stderr", ""),
            exit_code=case["exit_code"],
            now=moment(case.get("now")) or NOW,
        )
        label = (case["cause"] or "unknown", case.get("retry_after_seconds"), moment(case.get("resets_at")))
        if (got.cause, got.retry_after_seconds, got.resets_at) != label:
            found[case["id"]] = got
    return found


def test_reported_failures_get_their_cause_wait_and_reset():
    assert disagreements(labelled("diagnosis/cases")) == {}


def test_failures_that_release_0_1_0_got_wrong():
    assert disagreements(labelled("cases/diagnosis")) == {}


def test_decoys_are_unknown():
    assert disagreements(labelled("diagnosis/decoys")) == {}


def test_recordings_of_real_programs_agree_with_their_labels():
    assert disagreements(recordings()) == {}


def test_a_recording_reads_the_same_with_both_channels_in_one_file():
    merged = [
        {**case, "stdout": case["stdout"] + "\n" + case["stderr"], "stderr": ""} for case in recordings()
    ]
    assert disagreements(merged) == {}


def test_recorded_successes_did_work_and_did_not_fail():
    successes = [case for case in recordings() if "/success" in case["id"]]
    turns = {case["id"]: turn_of(case["stdout"], case["stderr"]) for case in successes}
    assert turns
    assert [name for name, turn in turns.items() if failed(turn, 0) or not turn.last_words] == []


def test_recorded_refusals_show_what_was_denied():
    refusals = [case for case in recordings() if case["id"].endswith("edit_not_permitted")]
    assert refusals
    assert [case["id"] for case in refusals if not turn_of(case["stdout"]).denied] == []
