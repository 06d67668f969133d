"""Small modules with bugs put in. A task's report names one symptom, and its tests hold the rest."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    name: str  # also the module's
    report: str
    solution: str
    bugs: dict[str, str]  # right code, and the wrong code that takes its place
    checks: dict[str, str]  # each test's name and what it asserts

    @property
    def file(self):
        return f"{self.name}.py"

    @property
    def seeded(self):
        code = self.solution
        for right, wrong in self.bugs.items():
            code = code.replace(right, wrong)
        return code

    @property
    def tests(self):
        cases = (f"def test_{name}():\n    assert {check}\n" for name, check in self.checks.items())
        return "\n\n".join([f"from {self.name} import *\n", *cases])


TASKS = (
    Task(
        "paging",
        "page_count forgets a last page that is only partly full. Make paging correct.",
        "def page_count(total, size):\n"
        "    return max(1, -(-total // size))\n\n\n"
        "def page(items, number, size):\n"
        "    start = (number - 1) * size\n"
        "    return items[start : start + size]\n",
        {"-(-total // size)": "total // size", "(number - 1) * size": "number * size"},
        {
            "partial_page": "page_count(11, 5) == 3",
            "full_pages": "page_count(10, 5) == 2",
            "empty_list_has_a_page": "page_count(0, 5) == 1",
            "pages_start_at_one": "page([1, 2, 3], 1, 2) == [1, 2]",
        },
    ),
    Task(
        "bookings",
        "merge shortens a booking that contains another. Make merging correct.",
        "def merge(spans):\n"
        "    merged = []\n"
        "    for start, end in sorted(spans):\n"
        "        if merged and start < merged[-1][1]:\n"
        "            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))\n"
        "        else:\n"
        "            merged.append((start, end))\n"
        "    return merged\n",
        {"max(end, merged[-1][1])": "end", "start < merged": "start <= merged", "sorted(spans)": "spans"},
        {
            "contained": "merge([(1, 9), (2, 3)]) == [(1, 9)]",
            "back_to_back_stay_apart": "merge([(1, 2), (2, 3)]) == [(1, 2), (2, 3)]",
            "any_order": "merge([(5, 6), (1, 2)]) == [(1, 2), (5, 6)]",
        },
    ),
    Task(
        "bills",
        "split loses cents when a bill doesn't divide evenly. Make splitting correct.",
        "def split(cents, people):\n"
        "    if people == 0:\n"
        "        return []\n"
        "    share, rest = divmod(cents, people)\n"
        "    return [share + (index >= people - rest) for index in range(people)]\n",
        {" + (index >= people - rest)": "", "    if people == 0:\n        return []\n": ""},
        {
            "nothing_lost": "sum(split(101, 3)) == 101",
            "the_last_pay_the_odd_cents": "split(101, 3) == [33, 34, 34]",
            "nobody": "split(5, 0) == []",
        },
    ),
    Task(
        "releases",
        "newest thinks that 1.9 is newer than 1.10. Make it correct.",
        "def key(version):\n"
        '    number, _, tag = version.removeprefix("v").partition("-")\n'
        '    return [int(part) for part in number.split(".")], not tag, tag\n\n\n'
        "def newest(versions):\n"
        "    return max(versions, key=key, default=None)\n",
        {"int(part)": "part", ", not tag, tag": ", tag", '.removeprefix("v")': "", ", default=None": ""},
        {
            "numeric": 'newest(["1.9", "1.10"]) == "1.10"',
            "a_release_beats_its_candidate": 'newest(["2.0-rc1", "2.0"]) == "2.0"',
            "prefix": 'newest(["v1.0", "1.1"]) == "1.1"',
            "none": "newest([]) is None",
        },
    ),
    Task(
        "recents",
        "remember keeps duplicates, and leaks items between calls. Make it correct.",
        "def remember(item, seen=(), limit=3):\n"
        "    seen = [old for old in seen if old != item]\n"
        "    seen.append(item)\n"
        "    return seen[-limit:] if limit else []\n",
        {
            "seen=()": "seen=[]",
            "    seen = [old for old in seen if old != item]\n": "",
            "seen[-limit:] if limit else []": "seen[-limit:]",
        },
        {
            "no_leak": "[remember(1), remember(2)] == [[1], [2]]",
            "a_repeat_moves_to_the_end": "remember(1, [1, 2]) == [2, 1]",
            "the_callers_list_is_kept": "remember(2, mine := [1]) == [1, 2] and mine == [1]",
            "limit_of_zero": "remember(1, [2], limit=0) == []",
        },
    ),
    Task(
        "options",
        "parse crashes on a value that holds an equals sign. Make parsing correct.",
        "def parse(text):\n"
        "    found = {}\n"
        "    for line in text.splitlines():\n"
        '        if not line.strip() or line.startswith(";"):\n'
        "            continue\n"
        '        name, value = line.split("=", 1)\n'
        "        found.setdefault(name.strip().lower(), value.strip())\n"
        "    return found\n",
        {
            '"=", 1': '"="',
            ' or line.startswith(";")': "",
            ".setdefault(name.strip().lower(), value.strip())": "[name.strip()] = value.strip()",
        },
        {
            "equals_in_value": 'parse("url = /?a=1") == {"url": "/?a=1"}',
            "remarks": 'parse("; a remark\\n\\na=1") == {"a": "1"}',
            "the_first_wins_in_any_case": 'parse("A=1\\na=2") == {"a": "1"}',
        },
    ),
)
