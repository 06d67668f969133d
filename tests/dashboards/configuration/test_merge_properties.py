"""Any edit in the form, with any edit on disk, keeps both or asks, and keeps the comments of what remains.

A file is modelled as a dictionary from an address, such as ("gates", "g1", "command"), to a value. An entry's
id is in its comments and never changes, so the expected result needs no matching of entries by name.
"""

import json
import re
import tomllib
from itertools import count
from urllib.parse import urlencode

import pytest
from django.http import QueryDict
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dashboards.configuration.documents import read_values, write_values
from dashboards.configuration.posted import typed_values
from dashboards.configuration.three_way import ThreeWayMerge
from dashboards.configuration.toml_fields import toml_sections
from supervision.workspace.files.toml_edits import edited_toml
from tests.support.pages import Form, send, words_of

SINGLES = [("setup",), ("main_branch",), ("budget", "daily_tokens"), ("merge", "subject")]
COLUMNS = {"gates": ("name", "command", "report"), "roles": ("name", "person", "description")}
OPTIONAL = ("report", "description")


class File:
    def __init__(self, random, values=None, ids=None, numbers=None):
        self.random, self.numbers = random, numbers or count(1)
        self.values = dict(values or {})
        self.ids = {table: list((ids or {}).get(table, [])) for table in COLUMNS}

    def copy(self):
        return File(self.random, self.values, self.ids, self.numbers)

    def fresh(self, address):
        number = next(self.numbers)
        return number if address[0] == "budget" else f"v{number}"

    def add(self, table, place):
        entry = f"e{next(self.numbers)}"
        self.ids[table].insert(place, entry)
        for column in COLUMNS[table][:2]:
            self.values[table, entry, column] = self.fresh((table,))

    def remove(self, table, entry):
        self.ids[table].remove(entry)
        self.values = {at: value for at, value in self.values.items() if at[:2] != (table, entry)}

    def edit(self, *, may_reorder):
        choose = self.random.choice
        table, what = choose(list(COLUMNS)), choose(["single", "cell", "cell", "add", "remove", "shuffle"])
        ids = self.ids[table]
        if what == "add":
            self.add(table, self.random.randint(0, len(ids)) if may_reorder else len(ids))
        elif what == "remove" and ids:
            self.remove(table, choose(ids))
        elif what == "shuffle" and may_reorder:
            self.random.shuffle(ids)
        else:
            at = (table, choose(ids), choose(COLUMNS[table])) if ids and what == "cell" else choose(SINGLES)
            if at in self.values and (at in SINGLES or at[2] in OPTIONAL) and choose([True, False]):
                del self.values[at]
            else:
                self.values[at] = self.fresh(at)

    def entry(self, table, entry):
        return {at[2]: value for at, value in self.values.items() if at[:2] == (table, entry)}

    def text(self):
        """Tables come in any order that keeps the gates' own, with or without blank lines."""
        top = "".join(
            f"{at[0]} = {json.dumps(self.values[at])}  # of {at[0]}\n"
            for at in SINGLES[:2]
            if at in self.values
        )
        queues = [[self._entry_text(table, entry) for entry in ids] for table, ids in self.ids.items()]
        queues += [
            [f"# above {at[0]}\n[{at[0]}]\n{at[1]} = {json.dumps(self.values[at])}\n"]
            for at in SINGLES[2:]
            if at in self.values
        ]
        blocks = [top] if top else []
        while queues := [queue for queue in queues if queue]:
            blocks.append(self.random.choice(queues).pop(0))
        return (
            "# The file.\n\n"
            + self.random.choice(["\n", "", "\n# Apart.\n\n"]).join(blocks)
            + "\n# The end.\n"
        )

    def _entry_text(self, table, entry):
        keys = self.entry(table, entry)
        header = "[[gates]]" if table == "gates" else f"[roles.{keys.pop('name')}]"
        lines = "".join(f'{key} = "{value}"\n' for key, value in keys.items())
        return f"# above {entry}\n{header}  # beside {entry}\n# inside {entry}\n{lines}"


def fill_in(form, opened, mine):
    """Sets the fields as the page would have them once the person has edited, added and removed."""
    form = {name: value for name, value in form.items() if not name.startswith(("gates.", "roles."))}
    form |= {".".join(at): mine.values.get(at, "") for at in SINGLES}
    for table, ids in mine.ids.items():
        in_file = opened.ids[table]
        form[f"{table}.at"] = [in_file.index(entry) if entry in in_file else "" for entry in ids]
        for row, entry in enumerate(ids):
            form |= {f"{table}.{row}.{key}": value for key, value in mine.entry(table, entry).items()}
    return form


def expected(opened, mine, theirs):
    """Returns the merged file, and whether both sides changed one thing. The person's edit then wins."""
    merged, is_conflict = theirs.copy(), False
    for table, ids in opened.ids.items():
        for entry in ids:
            was, my, their = (side.entry(table, entry) for side in (opened, mine, theirs))
            is_conflict |= bool(my) != bool(their) and was not in (my, their)
            if their and not my:
                merged.remove(table, entry)
            elif my and not their and my != was:
                merged.ids[table].append(entry)
                merged.values |= {(table, entry, key): value for key, value in my.items()}
        merged.ids[table] += [entry for entry in mine.ids[table] if entry not in ids]
    for at in opened.values.keys() | mine.values.keys():
        was, my, their = (side.values.get(at) for side in (opened, mine, theirs))
        if my != was and (at in SINGLES or at[1] in merged.ids[at[0]]):
            is_conflict |= their not in (was, my) and (at in SINGLES or at[1] in theirs.ids[at[0]])
            merged.values[at] = my
    merged.values = {at: value for at, value in merged.values.items() if value is not None}
    return merged, is_conflict


def can_be_told(opened, theirs):
    """Nothing in a file tells a renamed role, or a gate with a new name and command, from a new one."""
    return all(
        any(theirs.values[table, entry, key] == opened.values[table, entry, key] for key in keys)
        for table, keys in (("gates", ("name", "command")), ("roles", ("name",)))
        for entry in set(opened.ids[table]) & set(theirs.ids[table])
    )


def edited(file, *, on_disk):
    result = file.copy()
    for _ in range(file.random.randint(1, 4)):
        before = result.copy()
        result.edit(may_reorder=on_disk)
        if on_disk and not can_be_told(file, result):
            result = before
    return result


def without_empty(keys):
    return {key: value for key, value in keys.items() if value not in ({}, [])}


def check_a_pair_of_edits(random, save):
    """`save` takes the text as opened, a function that fills in the form, and the text on disk by then."""
    opened = File(random)
    for table in ["gates"] * random.randint(1, 3) + ["roles"] * random.randint(0, 2):
        opened.add(table, 0)
    opened.values |= {at: opened.fresh(at) for at in SINGLES if random.random() < 0.4}
    mine, theirs = edited(opened, on_disk=False), edited(opened, on_disk=True)
    merged, is_conflict = expected(opened, mine, theirs)
    on_disk = theirs.text()

    saved, has_asked = save(opened.text(), lambda form: fill_in(form, opened, mine), on_disk)

    assert has_asked == is_conflict
    assert without_empty(tomllib.loads(saved)) == without_empty(tomllib.loads(merged.text()))
    for table, ids in merged.ids.items():
        for entry in set(ids) & set(theirs.ids[table]):
            name = merged.values[table, entry, "name"]
            table_text = re.search(rf"# above {entry}\n(\[.*# beside {entry}\n(?:[^\[].*\n)*)", saved)[1]
            assert f"# inside {entry}\n" in table_text
            assert re.search(rf"\b{name}\b", table_text)
    for comment in ("# The file.\n", "# Apart.\n", "# The end.\n", "# above budget\n[", "# above merge\n["):
        assert saved.count(comment) == on_disk.count(comment)
    for at in set(SINGLES[:2]) & merged.values.keys() & theirs.values.keys():
        assert f'{at[0]} = "{merged.values[at]}"  # of {at[0]}\n' in saved


@settings(max_examples=200)
@given(random=st.randoms(use_true_random=True))
@pytest.mark.slow
def test_any_two_edits_are_both_kept_or_asked_about(random):
    def save(opened_text, fill, on_disk):
        sections = toml_sections([])
        opened, now = (read_values(tomllib.loads(text), sections) for text in (opened_text, on_disk))
        sent = QueryDict(urlencode(fill({"gates": "", "roles": ""}), doseq=True))
        merge = ThreeWayMerge(sections, opened, typed_values(sent, sections, opened), now)
        saved = edited_toml(on_disk, lambda document: write_values(document, sections, now, merge.values))
        return saved, merge.has_conflict

    check_a_pair_of_edits(random, save)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(random=st.randoms(use_true_random=True))
@pytest.mark.slow
def test_the_same_holds_through_the_page(client, project, random):
    url, path = f"/projects/{project.pk}/settings/", project.root / "zqk.toml"

    def save(opened_text, fill, on_disk):
        path.write_text(opened_text)
        form = fill(Form(client.get(url).text).values)
        path.write_text(on_disk)
        answer = client.post(url, form | {"intent": "save"})
        if answer.status_code != 302:
            assert path.read_text() == on_disk
            assert send(client, url, page=answer).status_code == 302
        return path.read_text(), "You changed this too" in words_of(answer)

    check_a_pair_of_edits(random, save)
