"""Search on the board and in the audit trail. CI runs these on both databases."""

import random

import pytest
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, models
from django.test.utils import CaptureQueriesContext

from dashboards.board.search import mentioning
from supervision.models import AuditEntry, Change, Project, Run, text_index, text_search
from supervision.runs import audit
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import search
from tests.support.rows import make_attempt, make_project, make_run

pytestmark = pytest.mark.django_db

TITLE = 'Crème BRÛLÉE: 100% a_b "said" c*d [x] (y) NEAR a\\b ΟΔΟΣ kapı Привет 購物車 🛒go it\'s ^up $5 a-b.c'
FOUND = [
    *TITLE.split(),
    *("rèm", "CRÈME", "brûlée", "É", "ûl", "%", "_", '"', '"sa', "*", "[", "]", "\\", "near", "οδος", "οδοσ"),
    *("KAPI", "ПРИВ", "購物", "🛒GO", "brûlée crème"),
]
NOT_FOUND = ["creme", "1%0", "a__", "c?d", "cr*", "[c]", "a.b", "title:crème", "crème OR zebra", '""', "***="]


def found(words):
    return set(Run.objects.filter(mentioning(words)).values_list("pk", flat=True))


@pytest.fixture(params=["few", "many"])
def candidates(request, monkeypatch):
    """A common word takes another path than a rare one."""
    if request.param == "many":
        monkeypatch.setattr(text_search, "MOST_CANDIDATES", 0)


def test_any_part_of_a_word_is_found_in_any_case_and_nothing_is_syntax(candidates):
    run = make_run("one", title=TITLE)
    make_run("two", title="Other")
    audit.record("owner", AuditKind.RESTORED, TITLE)
    for words, expected in [*((each, {run.pk}) for each in FOUND), *((each, set()) for each in NOT_FOUND)]:
        assert found(words) == expected, words
        assert search(AuditEntry.objects.all(), words).count() == len(expected), words


def test_each_word_may_be_in_another_field(candidates):
    run = make_run(
        "cart", project=make_project("billing"), title="Totals", reason="Quota", started_by="writer"
    )
    make_attempt(run, agent="codex-cli", prompt="Do it.")
    make_attempt(make_run("other", project=make_project()), agent="codex-cli", purpose="check")
    words = ["cart", "billing", "totals", "quota", "writer", "codex", str(run.pk), f"#{run.pk}"]
    assert [found(each) for each in [*words, " ".join(words)]] == [{run.pk}] * 9
    assert found("cart other") == set()


def test_it_agrees_with_a_search_in_python():
    chance = random.Random(1)

    def text(length):
        return "".join(chance.choices('aAéÉ%_"*[\\-', k=length))

    runs = [make_run("x" * number, title=text(30)) for number in range(1, 16)]
    titles = {run.pk: run.change.title for run in runs}
    for word in [text(chance.randint(1, 4)) for _ in range(60)]:
        assert found(word) == {pk for pk, title in titles.items() if word.lower() in title.lower()}, word


def test_the_index_follows_every_kind_of_write():
    run = make_run(reason="first")
    Run.objects.update(reason="second")
    Change.objects.update(title="third")
    Project.objects.update(name="fourth")
    assert [found(word) for word in ("first", "second", "third", "fourth")] == [set(), *[{run.pk}] * 3]
    run.delete()
    assert text_search.few_candidates(Run, "second") == []


def test_stored_rows_are_indexed_when_the_index_is_made():
    text_index.drop_indexes(connection, text_index.INDEXED)
    run = make_run(title="Stored before")
    connection.check_constraints()  # PostgreSQL alters no table that has checks pending.
    text_index.create_indexes(connection, text_index.INDEXED)
    assert found("tored") == {run.pk}


def test_a_rare_word_is_looked_up_in_the_index():
    make_run(title="zebra")
    with CaptureQueriesContext(connection) as queries:
        text_search.few_candidates(Change, "zebra")
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"{connection.ops.explain_query_prefix()} {queries[0]['sql']}")
        assert "supervision_change_text" in str(cursor.fetchall())


@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs ZQK_TEST_DATABASE=postgresql")
@pytest.mark.parametrize("may_add_extensions", [True, False])
def test_no_superuser_is_needed(may_add_extensions, caplog):
    with connection.cursor() as cursor:
        cursor.execute(
            "DROP EXTENSION pg_trgm CASCADE; CREATE ROLE plain; GRANT ALL ON SCHEMA public TO plain"
        )
        cursor.execute("GRANT ALL ON ALL TABLES IN SCHEMA public TO plain")
        for table in text_index.INDEXED:
            cursor.execute(f"ALTER TABLE {table} OWNER TO plain")
        if may_add_extensions:
            cursor.execute(f"GRANT CREATE ON DATABASE {connection.settings_dict['NAME']} TO plain")
        cursor.execute("SET LOCAL ROLE plain")
    text_index.create_indexes(connection, text_index.INDEXED)
    run = make_run(title="zebra")
    assert found("ZEB") == {run.pk}
    assert ("has no index" in caplog.text) is not may_add_extensions


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite makes a table anew to alter it")
@pytest.mark.django_db(transaction=True)
def test_the_index_outlives_a_migration_that_makes_a_table_anew():
    before = make_run(title="zebra before")
    title = Change._meta.get_field("title")
    altered = models.TextField(null=True)
    altered.set_attributes_from_name("title")
    with connection.schema_editor() as editor:
        editor.alter_field(Change, title, altered)
        editor.alter_field(Change, altered, title)
    during = make_run(title="zebra during")
    assert found("zebra") == {before.pk}

    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)

    after = make_run(title="zebra after")
    assert found("zebra") == {before.pk, during.pk, after.pk}
