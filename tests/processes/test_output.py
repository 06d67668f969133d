from hypothesis import given
from hypothesis import strategies as st

from supervision.processes.output import LineBuffer, pump
from tests.support.processes import shell


def run(script, folder, **options):
    blocks = {"stdout": [], "stderr": []}
    with shell(script, folder) as child:
        code = pump(child, on_output=lambda stream, text: blocks[stream].append(text), **options)
    return code, blocks["stdout"], blocks["stderr"]


def test_the_streams_stay_apart_and_input_is_closed(tmp_path):
    assert run("cat; printf oops >&2; exit 3", tmp_path, stdin=b"hi\n") == (3, ["hi\n"], ["oops"])


def test_a_large_prompt_reaches_a_program_that_prints_first(tmp_path):
    _, _, errors = run("head -c 1000000 /dev/zero; wc -c >&2", tmp_path, stdin=b"x" * 1_000_000)
    assert int("".join(errors)) == 1_000_000


def test_a_program_may_leave_its_input_unread(tmp_path):
    assert run("exec <&-; echo done", tmp_path, stdin=b"x" * 1_000_000) == (0, ["done\n"], [])


def test_a_ten_megabyte_line_comes_whole(tmp_path):
    _, blocks, _ = run("head -c 10000000 /dev/zero; echo", tmp_path, whole_stdout_lines=True)
    assert list(map(len, blocks)) == [10_000_001]


def test_a_question_with_no_newline_is_shown(tmp_path):
    seen = []
    with shell("printf 'Go on? '; exec sleep 120", tmp_path) as child:
        code = pump(child, on_output=lambda _, text: seen.append(text), should_stop=lambda: bool(seen))
    assert (code, seen) == (None, ["Go on? "])


@given(st.lists(st.sampled_from([b"\n", b"a", b"\0", b"\xff", b"\xf0\x9f", b"\x98\x80"])), st.integers(1, 9))
def test_text_does_not_depend_on_where_reads_end(chunks, max_line):
    lines = LineBuffer(max_line)
    assert "".join(map(lines.feed, chunks)) + lines.finish() == b"".join(chunks).decode(errors="replace")
