import pytest

from supervision.engine.errors import Refused
from supervision.workspace.files.paths import inside, matching


@pytest.mark.parametrize("path", ["../x", "a/../../x", "/x", "out/x", "loop", "loop/../out/x", "a\0"])
def test_no_path_leaves_the_root(tmp_path, path):
    root = tmp_path / "root"
    root.mkdir()
    (root / "out").symlink_to(tmp_path)
    (root / "loop").symlink_to("loop")
    with pytest.raises(Refused):
        inside(root, path)


def test_a_path_inside_need_not_exist_or_be_relative(tmp_path):
    assert inside(tmp_path, "a/../é b") == inside(tmp_path, tmp_path / "é b") == tmp_path.resolve() / "é b"


def test_patterns_read_as_in_gitignore():
    paths = ["tests/a/b.py", "tests/data.json", "src/tests/c.py", "Makefile", "src/Makefile"]
    assert matching(["tests/**", "!*.json", "./Makefile"], paths) == ["tests/a/b.py", "Makefile"]
