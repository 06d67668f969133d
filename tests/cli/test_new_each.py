import io
import json
import shutil

import pytest

from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.models import AuditEntry, Run
from supervision.workspace.changes import listed
from supervision.workspace.changes.harness_files import load_harness
from supervision.workspace.changes.read import change_names, read_change
from tests.support.loop import keep_django_as_it_is
from tests.support.repos import make_repo, write_files
from zqk_site.cli import main

LIST = (
    "# Cart\n- [ ] Round the total\n  Once, at the end.\n- [x] Old\n- [ ] Add tests\n# Export\n- Add tests\n"
)
NAMES = ["round-the-total", "add-tests", "add-tests-2"]


@pytest.fixture
def repo(tmp_path, monkeypatch, db):
    keep_django_as_it_is(monkeypatch)
    monkeypatch.chdir(make_repo(tmp_path / "shop", {"TODO.md": LIST}))
    return tmp_path / "shop"


@pytest.fixture
def each(repo, capsys, monkeypatch):
    def write(text=LIST):
        capsys.readouterr()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
        assert main(["new", "--each", "-", "--json"]) == 0
        printed = map(json.loads, capsys.readouterr().out.splitlines())
        return {line["change"]: line["created"] for line in printed}

    return write


def choices(repo, name):
    harness = load_harness(repo, name, BUILT_IN_PROFILES)
    return harness.agents["apply"].agent, harness.policy.mode


def test_each_open_item_is_made_once_with_its_notes(repo, each):
    assert main(["new", "--each", "TODO.md"]) == 0
    assert "Once, at the end." in read_change(repo, NAMES[0]).proposal
    assert '"Export"' in read_change(repo, NAMES[2]).proposal
    assert choices(repo, NAMES[0]) == ("claude-cli", "act")

    assert each() == dict.fromkeys(NAMES, False)
    assert list(AuditEntry.objects.order_by("pk").values_list("change", flat=True)) == NAMES


def test_an_item_is_known_after_an_edit_a_move_or_its_landing(repo, each):
    main(["new", "Tidy up"])
    each()
    changes = repo / "openspec/changes"
    (changes / "archive").mkdir()
    shutil.move(changes / NAMES[0], changes / f"archive/2026-01-01-{NAMES[0]}")

    again = each(
        "# Cart\n- round the total\n  Other notes\n- Add tests\n# Later\n- Add tests\n- Tidy up\n- New"
    )

    assert again == dict.fromkeys([*NAMES, "tidy-up"], False) | {"new": True}


def test_a_failure_half_way_leaves_no_change(repo, monkeypatch, capsys):
    write_folder = listed.write_folder

    def fill_the_disk(folder, files):
        if folder.name == NAMES[2]:
            raise OSError(28, "No space left on device")
        write_folder(folder, files)

    monkeypatch.setattr(listed, "write_folder", fill_the_disk)
    assert (main(["new", "--each", "TODO.md"]), change_names(repo)) == (2, [])
    assert "No space left" in capsys.readouterr().err and not AuditEntry.objects.exists()


def test_defaults_hold_unless_an_option_says_otherwise(repo, capsys):
    write_files(repo, {"zqk.toml": '[defaults]\nagent = "codex-cli"\npreset = "overnight"\n'})
    main(["new", "One"])
    main(["new", "Two", "--agent", "gemini-cli", "--preset", "default"])
    assert [choices(repo, "one"), choices(repo, "two")] == [("codex-cli", "act"), ("gemini-cli", "advise")]

    write_files(repo, {"zqk.toml": '[defaults]\nagent = "codex"\n'})
    assert main(["new", "Three"]) == 2
    assert 'defaults.agent is "codex"' in capsys.readouterr().err


def test_run_all_says_the_ceiling_and_starts_each_once_in_the_latest_order(repo, each, capsys):
    write_files(repo, {"zqk.toml": "[budget]\ndaily_usd = 5\n"})
    each("- B\n- C\n- A")
    each("- C\n- D\n- B\n- A")

    assert main(["run", "--all", "--in-order", "--detach"]) == 0

    out = capsys.readouterr().out
    assert out.index("The night may spend $10.00 in all.") < out.index("Queued")
    started = Run.objects.order_by("pk").values_list("change__name", "after__change__name")
    assert list(started) == [("c", None), ("d", "c"), ("b", "d"), ("a", "b")]
    assert (main(["run", "--all"]), Run.objects.count()) == (0, 4)
    assert "Continue them with: zqk run c d b a\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    "words",
    ["new", "new x --each TODO.md", "new --each TODO.md --name x", "new --each no", "run", "run x --all"],
)
def test_options_that_do_not_fit_are_refused(repo, words):
    assert (main(words.split()), change_names(repo)) == (2, [])
