"""A small HTTP/1.1 server on loopback. Unlike `http.server`, it gives its handler the socket."""

import socket
import ssl
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from urllib.parse import parse_qsl

from launch import HOST


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # Names are in lower case.
    body: bytes = b""

    @property
    def path(self) -> str:
        """Still percent-encoded."""
        return self.target.partition("?")[0]

    @cached_property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))


@dataclass
class Reply:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""

    def head(self) -> bytes:
        """A Content-Length among the headers is kept, since a reply to HEAD may have no body to measure."""
        headers = {"Content-Length": str(len(self.body))} | self.headers
        lines = [f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}", *map(": ".join, headers.items())]
        return "\r\n".join([*lines, "", ""]).encode("latin-1")


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        self.socket = peer
        self.input = peer.makefile("rb")

    def read_request(self) -> Request | None:
        if not (line := self._read_line()):
            return None
        method, target, _ = line.split(" ")
        headers: dict[str, str] = {}
        while line := self._read_line():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        if headers.pop("expect", None):
            self.socket.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        if headers.get("transfer-encoding") == "chunked":
            return Request(method, target, headers, b"".join(iter(self._read_chunk, b"")))
        return Request(method, target, headers, self._read(int(headers.get("content-length", 0))))

    def reset_on_close(self) -> None:
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def _read_line(self) -> str:
        return self.input.readline().decode("latin-1").rstrip("\r\n")

    def _read(self, size: int) -> bytes:
        if len(data := self.input.read(size)) < size:
            raise ConnectionError("the request was cut short")
        return data

    def _read_chunk(self) -> bytes:
        if not (size := self._read_line()):
            raise ConnectionError("the request was cut short")
        return self._read(int(size, 16) + len(b"\r\n"))[:-2]


# Returns None to have the connection closed with no further reply.
Handler = Callable[[Request, Connection], Reply | None]


def listen(handler: Handler, tls: ssl.SSLContext | None = None) -> str:
    """Serve in the background, one thread to a connection, and return the URL."""
    listener = socket.create_server((HOST, 0), backlog=1024)

    def accept() -> None:
        while True:
            peer, _ = listener.accept()
            threading.Thread(target=_serve, args=(peer, handler, tls), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"{'https' if tls else 'http'}://{HOST}:{listener.getsockname()[1]}"


def _serve(peer: socket.socket, handler: Handler, tls: ssl.SSLContext | None) -> None:
    with suppress(OSError):  # A client may leave at any moment.
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection = Connection(tls.wrap_socket(peer, server_side=True) if tls else peer)
        with connection.socket, connection.input:
            while (request := connection.read_request()) and (reply := handler(request, connection)):
                connection.socket.sendall(reply.head() + (b"" if request.method == "HEAD" else reply.body))
                if request.headers.get("connection", "").lower() == "close":
                    break
