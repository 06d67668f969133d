import socket
from http.client import HTTPResponse
from urllib.parse import urlsplit

import httpx
import pytest

MEGABYTE = b"x" * 2**20


def post(url, header):
    connection = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=30)
    connection.sendall(f"POST /api/v1/runs HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode())
    return connection


@pytest.mark.slow
def test_a_huge_body_is_refused_before_it_has_arrived(zqk):
    with zqk.serving("--no-worker") as served:
        with post(served.url, "Content-Length: 1000000000\r\nExpect: 100-continue") as announced:
            assert announced.recv(4096).startswith(b"HTTP/1.1 413 ")

        with post(served.url, "Transfer-Encoding: chunked") as chunked:
            chunk = b"100000\r\n" + MEGABYTE + b"\r\n"
            chunked.sendall(chunk * 3)
            answer = HTTPResponse(chunked)
            answer.begin()
            assert (answer.status, b'"too-large"' in answer.read()) == (413, True)
            with pytest.raises(ConnectionError):
                for _ in range(100):
                    chunked.sendall(chunk)

        with httpx.Client(base_url=served.url, trust_env=False) as client:
            assert client.post("/sign-in/", content=MEGABYTE * 8).status_code == 413
            assert client.post("/api/v1/runs", content=iter([b"{", b"}"])).status_code == 401
