"""The consumer and its watcher on the real database, with no push of any kind."""

import re
from contextlib import asynccontextmanager
from functools import wraps
from unittest.mock import Mock

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.routing import URLRouter
from channels.testing import WebsocketCommunicator
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session

from dashboards.live import consumer, sessions, watcher
from dashboards.live.origin import is_own_origin
from dashboards.live.urls import websocket_urlpatterns
from dashboards.runs.log import render_events, window_after
from supervision.runs.audit import record
from tests.support.rows import add_output, make_run, make_user

pytestmark = pytest.mark.django_db(transaction=True)
PATIENCE = 20


def in_a_loop(test):
    return wraps(test)(lambda **fixtures: async_to_sync(test)(**fixtures))


@pytest.fixture
def cookie(client):
    client.force_login(make_user("viewer"))
    return f"zqk_session={client.cookies['zqk_session'].value}"


@pytest.fixture
def run():
    return make_run(state="running")


def socket_to(query, cookie, origin="http://localhost:8000"):
    headers = [(b"host", b"localhost:8000"), (b"origin", origin.encode()), (b"cookie", cookie.encode())]
    return WebsocketCommunicator(URLRouter(websocket_urlpatterns), f"/ws/live/?{query}", headers)


@asynccontextmanager
async def connected(query, cookie):
    socket = socket_to(query, cookie)
    assert (await socket.connect(PATIENCE))[0]
    try:
        yield socket
    finally:
        await socket.disconnect(timeout=PATIENCE)


async def next_message(socket, kind):
    while kind not in (message := await socket.receive_json_from(PATIENCE)):
        pass
    return message[kind]


async def lines_after(socket, cursor):
    await socket.send_json_to({"after": cursor})
    lines = await next_message(socket, "lines")
    return [int(seq) for seq in re.findall(r'data-seq="(\d+)"', lines["html"])]


@in_a_loop
async def test_each_line_arrives_once_and_in_order_across_reconnections(cookie, run):
    seen = [0]
    while seen[-1] < 1000:
        async with connected(f"run={run.pk}", cookie) as socket:
            for _ in range(3):
                if run.last_seq < 1000:
                    await sync_to_async(add_output)(run, *["line"] * 200)
                if seen[-1] < 1000:
                    seen += await lines_after(socket, seen[-1])
    assert seen == list(range(1001))


@in_a_loop
async def test_a_waiting_reader_gets_a_new_line_and_no_more_until_it_asks(cookie, run):
    async with connected(f"run={run.pk}&topic=lines", cookie) as socket:
        await socket.send_json_to({"after": 0})
        await next_message(socket, "news")
        await sync_to_async(add_output)(run, "first")
        assert "first" in (await next_message(socket, "lines"))["html"]
        await sync_to_async(add_output)(run, "second")
        while (await socket.receive_json_from(PATIENCE))["news"]["lines"] != {str(run.pk): "second"}:
            pass
        assert await lines_after(socket, 1) == [2]


@in_a_loop
async def test_an_audit_entry_is_news_and_output_is_not(cookie, run):
    async with connected(f"topic=audit&topic=run&run={run.pk}", cookie) as socket:
        assert set(await next_message(socket, "news")) == {"audit", "run"}
        await sync_to_async(add_output)(run, "chatter")
        entry = await sync_to_async(record)("owner", "setting-changed", "A reason.")
        assert await next_message(socket, "news") == {"audit": entry.seq}


@in_a_loop
async def test_a_stranger_is_told_nothing():
    async with connected("topic=board", "zqk_session=made-up-session-key") as socket:
        assert (await socket.receive_output(PATIENCE))["code"] == consumer.SIGNED_OUT


REVOCATIONS = {
    "signed out": lambda: Session.objects.all().delete(),
    "disabled": lambda: User.objects.update(is_active=False),
    "new password": lambda: User.objects.update(password="another"),
}


@pytest.mark.parametrize("how", REVOCATIONS)
@in_a_loop
async def test_a_revoked_session_gets_no_further_line(cookie, run, monkeypatch, how):
    monkeypatch.setattr(sessions, "RECHECK_SECONDS", 0)
    async with connected(f"run={run.pk}", cookie) as socket:
        await socket.send_json_to({"after": 0})
        assert await socket.receive_json_from(PATIENCE) == {}
        await sync_to_async(REVOCATIONS[how])()
        await sync_to_async(add_output)(run, "private")
        assert (await socket.receive_output(PATIENCE))["code"] == consumer.SIGNED_OUT


@in_a_loop
async def test_the_tabs_of_one_session_share_a_check_that_lets_no_other_in(cookie, monkeypatch):
    monkeypatch.setattr(sessions, "RECHECK_SECONDS", 3600)
    monkeypatch.setattr(sessions, "get_user", reads := Mock(wraps=sessions.get_user))
    async with connected("", cookie) as first, connected("", cookie) as second:
        assert [await tab.receive_json_from(PATIENCE) for tab in (first, second)] == [{}, {}]
        assert reads.call_count == 1
        async with connected("", "zqk_session=another-session-key") as stranger:
            assert (await stranger.receive_output(PATIENCE))["code"] == consumer.SIGNED_OUT


@in_a_loop
async def test_lines_do_not_wait_for_the_next_snapshot(cookie, run, monkeypatch):
    monkeypatch.setattr(watcher, "_BUSY_REST_SECONDS", 3600)
    async with connected(f"run={run.pk}&topic=run", cookie) as socket:
        await next_message(socket, "news")
        for seq in (1, 2):
            await sync_to_async(add_output)(run, "line")
            assert await lines_after(socket, seq - 1) == [seq]


def test_a_socket_is_sent_what_the_page_would_show(run):
    add_output(run, "<b>Plain</b> text")
    for seq, kind, data in [(2, "tool-call", {"title": "Run ls"}), (3, "warning", None), (4, "audit", {})]:
        run.events.create(seq=seq, kind=kind, text="Words.", data=data, is_output=seq == 2)
    assert render_events(window_after(run.pk, 0)) == render_events(list(run.events.order_by("seq")))


@pytest.mark.parametrize(
    "text", ["not json", "[]", '{"after": -1}', '{"after": 1e99}', pytest.param("[" * 100_000, id="deep")]
)
@in_a_loop
async def test_a_message_that_is_not_a_cursor_closes_the_socket(cookie, text):
    async with connected("", cookie) as socket:
        await socket.receive_json_from(PATIENCE)
        await socket.send_to(text)
        assert (await socket.receive_output(PATIENCE))["code"] == consumer.BAD_MESSAGE


@in_a_loop
async def test_a_page_on_another_port_cannot_connect(cookie):
    socket = socket_to("topic=board", cookie, origin="http://localhost:3000")
    assert not (await socket.connect(PATIENCE))[0]
    await socket.disconnect()


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("http://[::1]:8000", "[::1]:8000", True),
        ("https://zqk.invalid", "127.0.0.1:8000", True),
        ("http://zqk.invalid", "127.0.0.1:8000", False),
        ("http://rebound.invalid:8000", "rebound.invalid:8000", False),
        ("null", "localhost", False),
        ("http://[", "localhost", False),
        ("", "", False),
    ],
)
def test_only_our_own_origin_or_the_public_address_counts(settings, origin, host, allowed):
    settings.ZQK_PUBLIC_URL = "https://zqk.invalid"
    assert is_own_origin(origin, host) is allowed
