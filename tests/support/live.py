"""A browser's part in a run's live log, over a real websocket."""

import json
from dataclasses import dataclass

import httpx
from websockets.sync.client import connect


def sign_in(link):
    """The session's cookie."""
    return f"zqk_session={httpx.get(link, timeout=60, trust_env=False).cookies['zqk_session']}"


@dataclass
class LiveLog:
    cursor: int = 0
    html: str = ""

    def follow(self, url, cookie, run_id, *, until=None, quiet_seconds=60):
        """Goes on from the cursor until that text has come. Raises TimeoutError when nothing comes."""
        address = f"ws{url.removeprefix('http')}/ws/live/?run={run_id}"
        with connect(address, origin=url, additional_headers={"Cookie": cookie}, proxy=None) as socket:
            socket.send(json.dumps({"after": self.cursor}))
            while not (until and until in self.html):
                if batch := json.loads(socket.recv(quiet_seconds)).get("lines"):
                    self.cursor, self.html = batch["last"], self.html + batch["html"]
                    socket.send(json.dumps({"after": self.cursor}))
