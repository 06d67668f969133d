import sqlite3
import stat
import sys
import zipfile
from contextlib import closing

import pytest

from tests.support.programs import running
from tests.support.zqk import Zqk

both_set_ups = pytest.mark.parametrize(
    "set_up",
    [
        "embedded",
        pytest.param("scale-out", marks=[pytest.mark.scale_out, pytest.mark.slow, pytest.mark.exhaustive]),
    ],
)
ADD_RUN = (
    "import sys; sys.path.append({root!r}); from tests.support import rows; print(rows.make_run({name!r}).pk)"
)
COUNT_FOUND = """
from dashboards.board.search import mentioning
print(*(Run.objects.filter(mentioning(word)).count() for word in ("FIRS", "econd", "hird")))
"""
KEEP_WRITING = """
import time
from zqk_site.bootstrap import start_django; start_django()
from supervision.runs import audit
for _ in range(100_000):
    time.sleep(0.002)
    audit.record("test", "note", "One more.")
    print("written", flush=True)
"""


def run_names(zqk):
    rows = zqk.sql(
        "SELECT name FROM supervision_run r JOIN supervision_change c ON c.id = change_id ORDER BY r.id"
    )
    return " ".join(name for (name,) in rows)


@pytest.fixture
def add_run(zqk, pytestconfig):
    return lambda name: int(zqk.python(ADD_RUN.format(root=str(pytestconfig.rootpath), name=name)))


@pytest.fixture
def backup(zqk, add_run):
    add_run("first")
    saved = zqk("backup", "saved.zip")
    assert saved.code == 0, saved.err
    return zqk.folder / "saved.zip"


@both_set_ups
@pytest.mark.slow
def test_a_restore_keeps_what_it_replaces_and_never_reuses_a_run_id(zqk, add_run, backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    second = add_run("second")
    key = (zqk.home / "secret-key").read_text()
    (zqk.home / "secret-key").write_text("another")

    restored = zqk("restore", backup)

    assert "Run 1, first, goes on when a worker starts" in restored.out, restored.err
    assert (zqk.home / "secret-key").read_text() == key
    assert add_run("third") > second
    assert run_names(zqk) == "first third"
    assert zqk.python(COUNT_FOUND) == "1 0 1"
    (kept,) = zqk.home.glob("backups/*")
    assert zqk("restore", kept).code == 0
    assert run_names(zqk) == "first second"


@both_set_ups
@pytest.mark.slow
def test_a_backup_made_during_writes_is_of_one_moment(zqk, path_links, tmp_path):
    with running(zqk, sys.executable, "-c", KEEP_WRITING) as writer:
        writer.says("written")
        assert zqk("backup", tmp_path / "saved.zip").code == 0
        assert writer.process.poll() is None

    elsewhere = Zqk(tmp_path, path_links)
    assert elsewhere("restore", "saved.zip").code == 0
    assert "intact, up to entry" in elsewhere("audit", "verify").out


@pytest.mark.slow
def test_a_restore_is_refused_while_a_worker_lives(zqk):
    zqk("backup", "saved.zip")
    zqk.start("worker").says("is ready")

    refused = zqk("restore", "saved.zip")

    assert (refused.code, "is live, so nothing was changed" in refused.err) == (2, True)


@pytest.mark.slow
def test_a_bad_backup_changes_nothing(zqk, backup, tmp_path):
    whole = backup.read_bytes()
    middle = len(whole) // 2
    (tmp_path / "cut").write_bytes(whole[:middle])
    # One bit is too few: other compressed bytes can stand for the same run of zeros.
    flipped = bytes(byte ^ 0xFF for byte in whole[middle : middle + 64])
    (tmp_path / "flipped").write_bytes(whole[:middle] + flipped + whole[middle + len(flipped) :])
    with zipfile.ZipFile(tmp_path / "foreign", "w") as other:
        other.writestr("notes.txt", "")
    zipfile.ZipFile(backup).extract("zqk.sqlite3", tmp_path)
    with closing(sqlite3.connect(tmp_path / "zqk.sqlite3")) as newer, newer:
        newer.execute("INSERT INTO django_migrations VALUES (999, 'supervision', '0999_later', '2030-01-01')")
    causes = {
        "cut": "damaged",
        "flipped": "damaged",
        "foreign": "no ZQK database",
        "zqk.sqlite3": "newer ZQK",
    }

    for name, cause in (causes | {"absent": "There is no file"}).items():
        refused = zqk("restore", tmp_path / name)
        assert (refused.code, cause in refused.err) == (2, True), refused.err

    assert run_names(zqk) == "first"
    assert list(zqk.home.glob("backups/*")) == []


@pytest.mark.slow
def test_names_in_an_archive_never_become_paths(zqk, backup):
    with zipfile.ZipFile(backup, "a") as archive:
        for name in ("stray", "../stray", "../../../stray"):
            archive.writestr(name, "")

    assert zqk("restore", backup).code == 0
    assert list(zqk.folder.rglob("stray")) == []


@pytest.mark.slow
def test_a_damaged_database_is_set_aside(zqk, backup):
    (zqk.home / "zqk.sqlite3").write_text("not a database at all")

    restored = zqk("restore", backup)

    assert restored.code == 0, restored.err
    assert run_names(zqk) == "first"
    assert next(zqk.home.glob("backups/*.damaged/zqk.sqlite3")).read_text() == "not a database at all"


@pytest.mark.slow
def test_a_backup_refuses_to_replace_a_file_or_to_save_nothing(zqk, tmp_path):
    (tmp_path / "taken").write_text("mine")

    assert "never replaces a file" in zqk("backup", tmp_path / "taken").err
    assert "nothing to back up" in zqk("backup", env={"ZQK_HOME": str(tmp_path / "misspelt")}).err
    assert (tmp_path / "taken").read_text() == "mine"
