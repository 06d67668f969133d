import pytest

from supervision.engine.errors import Refused
from supervision.engine.harness import InvalidHarness
from supervision.engine.profiles import BUILT_IN_PROFILES as PROFILES
from supervision.workspace.changes.harness_files import (
    harness_warnings,
    load_harness,
    read_harness_file,
    save_harness_file,
)
from tests.support.repos import write_files

GLOBAL, OWN = "openspec/agent-harness.json", "openspec/changes/a/harness.json"


def test_no_files_mean_the_defaults(tmp_path):
    harness = load_harness(tmp_path, "a", PROFILES)
    assert (harness.autonomy, harness.max_attempts, harness.policy.mode) == ("assisted", 1, "advise")


def test_a_fault_is_blamed_on_the_file_that_holds_it(tmp_path):
    write_files(tmp_path, {GLOBAL: '{\n"autonomyLevel": "autonomous"}', OWN: "{}"})
    with pytest.raises(InvalidHarness, match=r"agent-harness\.json is invalid: autonomyLevel"):
        load_harness(tmp_path, "a", PROFILES)


def test_both_files_give_warnings(tmp_path):
    hints = '{"hints": {"enabled": true, "%s": 1}}'
    write_files(tmp_path, {GLOBAL: hints % "other", OWN: hints % "enable"})
    first, second = harness_warnings(tmp_path, "a", PROFILES)
    assert "hints.other" in first and '"enabled"?' in second


def test_a_form_opens_an_invalid_file_and_mends_it(tmp_path):
    write_files(tmp_path, {OWN: '{"supervisor": {"mode": "act"}, "hints": {"enabled": false}}'})
    file = read_harness_file(tmp_path, "a", PROFILES)
    with pytest.raises(InvalidHarness):
        save_harness_file(tmp_path, "a", file.raw, PROFILES, file.fingerprint)
    mended = file.raw | {"autonomyLevel": "autonomous", "maxStageAttempts": 2}
    save_harness_file(tmp_path, "a", mended, PROFILES, file.fingerprint)
    assert load_harness(tmp_path, "a", PROFILES).raw == mended


def test_an_edit_made_meanwhile_is_kept(tmp_path):
    file = read_harness_file(tmp_path, None, PROFILES)
    write_files(tmp_path, {GLOBAL: '{"maxStageAttempts": 4}'})
    with pytest.raises(Refused, match="changed on disk"):
        save_harness_file(tmp_path, None, {"maxStageAttempts": 2}, PROFILES, file.fingerprint)
    assert load_harness(tmp_path, None, PROFILES).max_attempts == 4


def test_saving_does_not_bring_back_a_change_that_has_gone(tmp_path):
    with pytest.raises(Refused, match="no longer"):
        save_harness_file(tmp_path, "a", {}, PROFILES, None)
    assert list(tmp_path.iterdir()) == []
