"""Pages and the live log of a real server on PostgreSQL and Redis."""

import json
import re

import httpx
import pytest
from websockets.sync.client import connect

from tests.support.repos import make_repo
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.scale_out, pytest.mark.slow]
TALK = 'for n in 1 2 3; do until [ -e "$NOTES/$n" ]; do sleep 0.1; done; echo "line $n"; done; sleep 600'


@pytest.mark.exhaustive
def test_lines_keep_coming_while_redis_is_down_and_after(zqk, redis_server, tmp_path):
    actor, repo = zqk.actor(apply=TALK), make_repo(tmp_path / "shop", {"app.txt": "\n"})
    add_change(repo)
    with zqk.serving("--repo", repo) as served, httpx.Client(base_url=served.url, timeout=60) as web:
        session = zqk.python(
            "from django.test import Client; from django.contrib.auth.models import User\n"
            "actions.start_run(project=Project.objects.get(), change='fix', actor='owner')\n"
            "client = Client(); client.force_login(User.objects.create_user('viewer'))\n"
            "print(client.cookies['zqk_session'].value)"
        )
        web.headers["Cookie"] = f"zqk_session={session}"
        address = served.url.replace("http", "ws") + "/ws/live/?run=1"
        with connect(
            address, origin=served.url, additional_headers={"Cookie": web.headers["Cookie"]}
        ) as socket:
            seen = []
            socket.send('{"after": 0}')

            def hear(number):
                (actor.folder / str(number)).touch()
                while number not in seen:
                    if lines := json.loads(socket.recv(60)).get("lines"):
                        seen.extend(map(int, re.findall(r"line (\d)", lines["html"])))
                        socket.send(json.dumps({"after": lines["last"]}))

            def is_listening():
                return redis_server.client().pubsub_channels("*board")

            hear(1)
            wait_for(is_listening)
            redis_server.stop()
            try:
                hear(2)
            finally:
                redis_server.start()
            wait_for(is_listening)
            hear(3)
        assert seen == [1, 2, 3]
        tabs = [f"/runs/1/{tab}" for tab in ("", "prompt/", "gates/", "files/", "usage/", "log.txt")]
        for path in ["/", f"/?q={'9' * 18}+fix&project=1", *tabs]:
            assert web.get(path).status_code == 200, path
