import codecs
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from supervision.engine.errors import Refused
from supervision.workspace.config.project_settings import load_settings, parse_settings
from supervision.workspace.files.save import ABSENT, edit_toml, fingerprint, save_text

TEXT = '# Réglages\nsetup = "old"  # once\n\n[[gates]]\ncommand = "pytest"  # quick\n'


@pytest.fixture
def path(tmp_path):
    (tmp_path / "zqk.toml").write_text(TEXT)
    return tmp_path / "zqk.toml"


def change(path, expected, **values):
    return edit_toml(path, expected, lambda document: document.update(values), parse_settings)


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
)
def test_saving_changes_only_the_value(path, mark, encoding, newline):
    path.write_bytes(mark + TEXT.replace("\n", newline).encode(encoding))
    path.chmod(0o640)
    after = TEXT.replace("old", "new")
    assert change(path, fingerprint(path), setup="new") == (TEXT, after)
    assert path.read_bytes() == mark + after.replace("\n", newline).encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("text", ['a "b" \\ \'c\'\n[[gates]]\n"""', "escape \x1b[0m, tab \t, é 🙂", "a\r\nb"])
def test_a_new_key_lands_at_the_top_and_its_text_stays_text(path, text):
    change(path, None, teardown=text)
    assert load_settings(path.parent).teardown == text


def test_an_edit_made_meanwhile_is_not_overwritten(path):
    opened = fingerprint(path)
    path.write_text("# theirs\n")
    with pytest.raises(Refused, match="changed on disk"):
        change(path, opened, setup="new")
    with pytest.raises(Refused, match="changed on disk"):
        save_text(path, "mine", ABSENT)
    assert path.read_text() == "# theirs\n"


def test_of_many_saves_from_one_version_one_wins(path):
    opened = fingerprint(path)
    with ThreadPoolExecutor(8) as pool:
        saves = [pool.submit(save_text, path, str(number), opened) for number in range(8)]
    assert [str(number) for number, save in enumerate(saves) if not save.exception()] == [path.read_text()]


def test_an_invalid_result_is_not_saved(path):
    with pytest.raises(Refused, match="copy"):
        change(path, None, copy=3)
    assert path.read_text() == TEXT


def test_a_full_disk_leaves_the_file_as_it_was(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refused, match="No space left"):
        save_text(path, "new", None)
    assert (path.read_text(), list(path.parent.iterdir())) == (TEXT, [path])


def test_a_link_stays_a_link(path, tmp_path):
    (tmp_path / "link").symlink_to(path)
    save_text(tmp_path / "link", "new", None)
    assert path.read_text() == "new"
