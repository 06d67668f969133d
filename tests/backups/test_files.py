import subprocess
import sys

from zqk_site.backups.files import scratch_folder, writing

DIE_WHILE_WRITING = """
import os, pathlib, sys
from zqk_site.backups.files import writing
with writing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os.kill(os.getpid(), 9)
"""


def test_a_killed_backups_copy_is_removed_and_a_live_ones_is_not(tmp_path, pytestconfig):
    (tmp_path / ".unfinished-notes").mkdir()
    with scratch_folder(tmp_path) as live:
        subprocess.run(
            [sys.executable, "-c", DIE_WHILE_WRITING, tmp_path / "a.zip"], cwd=pytestconfig.rootpath
        )
        assert len(list(tmp_path.iterdir())) == 3

        with writing(tmp_path / "b.zip") as draft:
            draft.write_text("whole")

        assert {path.name for path in tmp_path.iterdir()} == {".unfinished-notes", live.name, "b.zip"}
