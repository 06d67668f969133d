"""Refusing a request's body while it arrives. Daphne would store all of it before Django saw any."""

from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.server import Server
from django.conf import settings

from dashboards.api.errors import Error
from dashboards.api.limits import MAX_BODY_BYTES

# Many clients read no answer until they have sent everything, and to close at once would hide the cause.
_MOST_DISCARDED_BYTES = 16 << 20
_LINGER_SECONDS = 5


class BodyLimitedServer(Server):
    def listen_success(self, port: Any) -> None:
        port.factory = _Factory(self)
        super().listen_success(port)


class _Factory(HTTPFactory):
    def buildProtocol(self, addr: Any) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = _Request
        return protocol


class _Request(WebRequest):
    _bytes_received = 0
    _is_refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        if length and length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            self.requestHeaders.removeHeader(b"Expect")  # Twisted would ask for the body.
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self._bytes_received += len(data)
        if self._bytes_received > _MOST_DISCARDED_BYTES:
            self.transport.abortConnection()
        elif self._bytes_received > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            self._refuse()
        elif not self._is_refused:
            super().handleContentChunk(data)

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        if self._is_refused:
            self.transport.loseConnection()
        else:
            super().requestReceived(command, path, version)

    def _refuse(self) -> None:
        if self._is_refused:
            return
        self._is_refused = True
        message = (
            f"The body is over the limit, which is {MAX_BODY_BYTES >> 20} MiB for the API and "
            f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20:g} MiB for a form. Send less."
        )
        body = Error(code="too-large", message=message, problems=[]).model_dump_json()
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        self.transport.write(f"HTTP/1.1 413 Content Too Large\r\n{head}\r\n\r\n{body}".encode())
        self.channel.callLater(_LINGER_SECONDS, self.transport.abortConnection)
