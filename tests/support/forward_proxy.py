"""An HTTP proxy that only ever connects to loopback. Its argument, if any, is the USER:PASSWORD it demands.

It prints its URL, then `passed METHOD TARGET` or `refused METHOD TARGET` for each request, and serves until
its standard input closes.
"""

import base64
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

from http_relay import relay
from http_server import Connection, Reply, Request, listen
from launch import HOST, report, wait_for_parent

BUFFER_SIZE = 1 << 18


def _answer(authorization: str | None, request: Request, client: Connection) -> Reply | None:
    is_tunnel = request.method == "CONNECT"
    url = urlsplit(f"//{request.target}" if is_tunnel else request.target)
    refusal = None
    if authorization and request.headers.get("proxy-authorization") != authorization:
        refusal = Reply(407, {"Proxy-Authenticate": 'Basic realm="proxy"'})
    elif not url.port or not _is_loopback(url.hostname or ""):
        refusal = Reply(403)
    report(f"{'refused' if refusal else 'passed'} {request.method} {request.target}")
    if refusal:
        return refusal
    with closing(HTTPConnection(HOST, url.port)) as upstream:
        try:
            upstream.connect()
        except OSError:
            return Reply(502)
        if not is_tunnel:
            return relay(replace(request, target=request.target.partition(url.netloc)[2] or "/"), upstream)
        _tunnel(client, upstream.sock)
        return None


def _is_loopback(host: str) -> bool:
    """No name is looked up, so those under `localhost` work even where the resolver does not know them."""
    return host in (HOST, "localhost") or host.endswith(".localhost")


def _tunnel(client: Connection, upstream: socket.socket) -> None:
    client.socket.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
    replies = threading.Thread(target=_copy, args=(upstream.recv, client.socket), daemon=True)
    replies.start()
    _copy(client.input.read1, upstream)
    replies.join()


def _copy(read: Callable[[int], bytes], destination: socket.socket) -> None:
    with suppress(OSError):
        while data := read(BUFFER_SIZE):
            destination.sendall(data)
    with suppress(OSError):
        destination.shutdown(socket.SHUT_WR)


def main() -> None:
    login = "".join(sys.argv[1:])
    authorization = f"Basic {base64.b64encode(login.encode()).decode()}" if login else None
    report(listen(partial(_answer, authorization)))
    wait_for_parent()


if __name__ == "__main__":
    main()
