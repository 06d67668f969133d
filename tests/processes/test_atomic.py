import pytest

from supervision.processes.atomic import PRIVATE, atomic_write


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_write(path) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(("mode", "expected"), [(None, 0o444), (PRIVATE, 0o600)])
def test_a_file_keeps_its_permissions_unless_others_are_given(tmp_path, mode, expected):
    path = tmp_path / "file"
    path.touch(0o444)
    path.chmod(0o444)
    with atomic_write(path, mode) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", expected)
