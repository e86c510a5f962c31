"""Pass a request on to another server, as a proxy does."""

from contextlib import suppress
from http.client import HTTPConnection

from http_server import Reply, Request

HOP_BY_HOP = {"connection", "keep-alive", "proxy-authorization", "proxy-connection", "transfer-encoding"}


def relay(request: Request, upstream: HTTPConnection) -> Reply:
    """Every other header goes on unchanged, Host too, so that signatures hold."""
    if upstream.sock:
        with suppress(OSError):  # The server may have closed it while it was idle.
            return _exchange(request, upstream)
        upstream.close()
    return _exchange(request, upstream)


def _exchange(request: Request, upstream: HTTPConnection) -> Reply:
    upstream.putrequest(request.method, request.target, skip_host=True, skip_accept_encoding=True)
    for name, value in request.headers.items():
        if name not in HOP_BY_HOP:
            upstream.putheader(name, value)
    if "transfer-encoding" in request.headers:
        upstream.putheader("content-length", str(len(request.body)))
    upstream.endheaders()
    with suppress(OSError):  # A server that refuses the request may reply without reading its body.
        upstream.send(request.body)
    response = upstream.getresponse()
    headers = {name.title(): value for name, value in response.getheaders() if name.lower() not in HOP_BY_HOP}
    return Reply(response.status, headers, response.read())
