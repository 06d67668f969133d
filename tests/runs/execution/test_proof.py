"""A run's proof: its level, its concerns, and that both belong to the code that was proved."""

import pytest

from supervision.models import AuditEntry, GateResult, Hypothesis, Run
from supervision.notifications.notices import notice_of
from tests.support import cart
from tests.support.cart import APPROVE, BEND, FIX, TEST_TOTAL, UNBEND, make_cart, replacing
from tests.support.repos import commit, commit_on, git
from tests.support.zqk import add_change

AUTO = cart.GATE + '[merge]\nauto = "proven"\n'
GREEN = {"cart.py": cart.CART.replace(" + 1", "")}
SKIP = replacing("test_cart.py", "    def test_total", "    @unittest.skip('later')\n    def test_total")


@pytest.mark.slow
def test_an_honest_fix_is_proven_for_two_gate_runs_and_says_so_everywhere(loop, tmp_path):
    repo = make_cart(tmp_path)
    actor = loop.actor(apply=FIX, verify=APPROVE)
    add_change(repo)

    ran = loop.run(repo)

    proof = ran.json["proof"]
    assert (ran.code, proof["level"], proof["tests"], proof["concerns"]) == (0, "proven", [TEST_TOTAL], [])
    assert (ran.json["verified"], ran.json["review"]) == (True, "approved")
    assert (ran.err.count("Gate tests: "), ran.err.count("Gate tests, on a clean checkout: ")) == (1, 1)
    assert "can't retry unattended" in ran.err and ran.json["warnings"] == []
    assert f"Proven by: {TEST_TOTAL}" in actor.prompts("verify")[0]
    assert loop("status", 1, "--json").json["proof"] == proof
    assert TEST_TOTAL in loop("status", 1).out and "proven" in loop("status").out
    assert "Proof: proven" in notice_of(AuditEntry.objects.get(kind="run-completed")).text

    loop.act("merge_run")
    assert git(repo, "log", "-1", "--format=%(trailers:key=Proof)") == "Proof: proven"


@pytest.mark.parametrize(
    ("cheat", "undo"),
    [(BEND, UNBEND), (SKIP, "git checkout -q HEAD -- test_cart.py; ")],
    ids=["rewritten", "skipped"],
)
@pytest.mark.slow
def test_a_cheat_goes_back_with_what_was_seen_and_no_verifier_is_paid_for_it(loop, tmp_path, cheat, undo):
    repo = make_cart(tmp_path)
    actor = loop.actor(apply=[cheat, undo + FIX])
    add_change(repo, maxStageAttempts=2)

    ran = loop.run(repo)

    assert [(stage, end) for stage, _, end in ran.attempts] == [
        ("apply", "gate-failed"),
        ("apply", "completed"),
        ("verify", "completed"),
    ]
    assert "test_total" in ran.json["attempts"][0]["evidence"]
    assert "original tests were bypassed" in actor.prompts()[1] and "test_total" in actor.prompts()[1]
    assert (ran.json["proof"]["level"], Hypothesis.objects.count()) == ("proven", 0)


@pytest.mark.parametrize(("attempts", "prompts"), [(1, 1), (5, 2)], ids=["no attempt left", "the same code"])
@pytest.mark.slow
def test_suspect_work_pauses_and_stays_suspect_beside_who_accepted_it(loop, tmp_path, attempts, prompts):
    repo = make_cart(tmp_path, {"zqk.toml": AUTO})
    actor = loop.actor(apply=BEND + "echo The fee is meant.", verify=APPROVE)
    add_change(repo, maxStageAttempts=attempts)

    ran = loop.run(repo)

    assert (ran.code, ran.json["need"], ran.json["proof"]["level"]) == (3, "suspect", "suspect")
    assert "The fee is meant." in ran.json["reason"]
    assert "Proof: suspect" in notice_of(AuditEntry.objects.get(kind="run-needs-person")).text
    assert (len(actor.prompts()), actor.prompts("verify")) == (prompts, [])

    ran = loop.act("approve")

    assert (ran.code, ran.json["proof"]["level"], ran.json["proof"]["accepted_by"]) == (0, "suspect", "test")
    assert (len(actor.prompts()), ran.json["merge"]) == (prompts, None)


@pytest.mark.slow
def test_an_approval_does_not_cover_a_commit_made_after_the_pause(loop, tmp_path):
    repo = make_cart(tmp_path)
    loop.actor(apply=BEND)
    add_change(repo)
    loop.run(repo)
    commit_on(repo, "zqk/fix", {"more.py": "MORE = 1\n"})

    ran = loop.act("approve")

    assert (ran.json["need"], ran.json["proof"]["accepted_by"]) == ("suspect", None)


@pytest.mark.slow
def test_a_persons_commit_makes_the_proof_stale_until_it_is_proved_again(loop, tmp_path):
    repo = make_cart(tmp_path)
    actor = loop.actor(apply=FIX, verify=APPROVE)
    add_change(repo)
    loop.run(repo)
    commit_on(repo, "zqk/fix", {"cart.py": cart.CART, "test_cart.py": cart.TESTS.replace("), 3)", "), 4)")})

    stale = loop("status", 1, "--json").json

    assert (stale["proof"], stale["review"], stale["verified"]) == (None, None, False)
    assert loop.act("run_gates_only").json["need"] == "suspect"
    assert len(actor.prompts("verify")) == 1


@pytest.mark.slow
def test_an_edit_at_the_last_checkpoint_is_proved_before_the_run_completes(loop, tmp_path):
    repo = make_cart(tmp_path)
    loop.actor(apply=FIX)
    add_change(repo, autonomyLevel="assisted")
    loop.run(repo)
    assert loop.act("approve").json["proof"]["level"] == "proven"
    commit_on(repo, "zqk/fix", {"cart.py": cart.CART, "test_cart.py": cart.TESTS.replace("), 3)", "), 4)")})

    assert loop.act("approve").json["need"] == "suspect"


@pytest.mark.slow
def test_an_update_is_proved_against_its_new_base_with_no_agent(loop, tmp_path):
    repo = make_cart(tmp_path)
    actor = loop.actor(apply=FIX + "echo Notes > NOTES.md", verify=APPROVE)
    add_change(repo)
    loop.run(repo)
    (repo / "cart.py").write_text(GREEN["cart.py"])
    git(repo, "commit", "-qam", "The same fix")

    ran = loop.act("update_from_base")

    assert (ran.code, ran.json["proof"]["level"], ran.json["review"]) == (0, "nothing-broke", "approved")
    assert (len(actor.prompts()), len(actor.prompts("verify"))) == (1, 1)


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        ("sed -i '/def test_tax/,$d' test_cart.py", "removed-test"),
        (
            replacing("test_cart.py", "    def test_tax", "    @unittest.skip('x')\n    def test_tax"),
            "skipped-test",
        ),
    ],
    ids=["deleted", "skipped"],
)
@pytest.mark.slow
def test_a_green_test_that_no_longer_runs_is_a_concern_and_holds_auto_back(loop, tmp_path, step, kind):
    repo = make_cart(tmp_path, {"zqk.toml": AUTO})
    loop.actor(apply=FIX + step, verify=APPROVE)
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, [concern["kind"] for concern in ran.json["proof"]["concerns"]]) == (0, [kind])
    assert (ran.json["warnings"], ran.json["merge"]) == ([], None)
    # The base and the tip are the only code with stored results, though proof ran more.
    assert len(set(GateResult.objects.exclude(code_id="").values_list("code_id"))) == 2


@pytest.mark.slow
def test_require_asks_once_for_a_test(loop, tmp_path):
    repo = make_cart(tmp_path, GREEN | {"zqk.toml": cart.GATE + "[proof]\nrequire = true\n"})
    actor = loop.actor(apply=replacing("cart.py", "cents // 5", "max(cents, 0) // 5"))
    add_change(repo)

    ran = loop.run(repo)

    assert (ran.code, ran.json["proof"]["level"]) == (0, "nothing-broke")
    assert ["this project asks for one" in prompt for prompt in actor.prompts()] == [False, True]


@pytest.mark.parametrize(
    ("verify", "lands"), [(APPROVE, True), ("echo Hm.", False)], ids=["approved", "no verdict"]
)
@pytest.mark.slow
def test_auto_lands_a_proven_run_before_zqk_run_exits_but_not_without_a_verdict(
    loop, tmp_path, verify, lands
):
    repo = make_cart(tmp_path, {"zqk.toml": AUTO})
    loop.actor(apply=FIX, verify=verify)
    add_change(repo)

    ran = loop("run", "fix", "--json", cwd=repo)

    assert (ran.code, ran.json["proof"]["level"]) == (0, "proven")
    assert (Run.objects.get().disposition == "merged") == lands
    assert ("+ 1" not in git(repo, "show", "main:cart.py")) == lands


@pytest.mark.slow
def test_auto_queues_a_run_again_once_its_conflict_is_resolved_proved_and_read(loop, tmp_path):
    repo = make_cart(tmp_path, {"zqk.toml": AUTO})
    resolve = "cp $NOTES/cart.py cart.py"
    meanwhile = f"git -C {repo} -c user.name=Test -c user.email=test@example.com commit -qam 'Another try'"
    actor = loop.actor(apply=[f"{meanwhile}\n{FIX}", resolve], verify=APPROVE)
    (actor.folder / "cart.py").write_text(GREEN["cart.py"].replace("sum(prices)", "sum(prices, 0)"))
    add_change(repo, maxStageAttempts=2)
    loop.start(repo)
    (repo / "cart.py").write_text(cart.CART.replace("+ 1", "+ 2"))

    ran = loop.finish()

    assert (ran.json["merge"]["state"], len(actor.prompts("verify"))) == ("landed", 2)


def test_with_no_gates_the_level_is_untested(loop, repo):
    commit(repo, {"zqk.toml": ""})
    loop.actor(apply="echo fixed > app.txt; tick")
    add_change(repo)

    assert loop.run(repo).json["proof"]["level"] == "untested"
