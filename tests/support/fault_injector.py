"""A reverse proxy that spoils some of a store's replies. fault_injector.hpp describes the faults.

It prints its URL and its CA file; then `request METHOD TARGET`, `fault KIND` and `held` as they happen.
SIGUSR1 lets held requests go. It serves until its standard input closes.
"""

import argparse
import itertools
import random
import signal
import ssl
import subprocess
import tempfile
import threading
from collections import Counter
from enum import StrEnum, auto
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from certificates import make_certificates
from http_relay import relay
from http_server import Connection, Reply, Request, listen
from launch import HOST, report, wait_for_parent
from oss.addressing import HOST_NAMES
from xml_text import element, leaves, xml_reply

# For each dialect, the error code of each status.
ERROR_CODES = {
    "s3": {503: "SlowDown", 500: "InternalError"},
    "azure": {503: "ServerBusy", 500: "OperationTimedOut"},
    "oss": {503: "TotalQpsLimitExceeded", 500: "InternalError"},
}


class Fault(StrEnum):
    THROTTLE = auto()
    THROTTLE_WITH_RETRY_AFTER = auto()
    INTERNAL_ERROR = auto()
    RESET = auto()
    LOST_REPLY = auto()
    CUT_BODY = auto()
    STALLED_BODY = auto()
    IGNORED_RANGE = auto()
    EMPTY_PAGE = auto()
    ERROR_IN_COMPLETION = auto()


def _range_of(request: Request) -> str | None:
    return (
        request.headers.get("x-ms-range", request.headers.get("range")) if request.method == "GET" else None
    )


def _is_listing(request: Request) -> bool:
    return request.method == "GET" and ("list-type" in request.query or request.query.get("comp") == "list")


class Injector:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.dialect: str = options.dialect
        self.token_name = "marker" if self.dialect == "azure" else "continuation-token"
        self.upstream_port = urlsplit(options.upstream).port
        self.upstream_tls = ssl.create_default_context(cafile=options.ca_file)
        self.per_client = threading.local()
        self.lock = threading.Lock()
        self.attempts: Counter[str] = Counter()
        self.ranged_gets = itertools.count(1)
        self.released = threading.Event()
        self.real_tokens: dict[str, str | None] = {}  # What the token of each empty page stands for.

    def answer(self, request: Request, client: Connection) -> Reply | None:
        report(f"request {request.method} {request.target}")
        self._wait_if_held(request)
        dice = self._dice_for(request)
        kinds = [kind for kind in self.options.kinds if self._suits(kind, request)]
        if not kinds or dice.random() >= self.options.rate:
            return self._forward(request)
        fault = dice.choice(kinds)
        if fault in (Fault.IGNORED_RANGE, Fault.EMPTY_PAGE):
            return self._substitute(fault, request)
        report(f"fault {fault}")
        if fault in (Fault.CUT_BODY, Fault.STALLED_BODY):
            _send_part(self._forward(request), dice.random(), client)
            if fault is Fault.STALLED_BODY:
                client.input.read()  # Until the client gives up.
            return None
        if fault in (Fault.RESET, Fault.LOST_REPLY):
            if fault is Fault.LOST_REPLY:
                self._forward(request)
            client.reset_on_close()
            return None
        return self._error(fault)

    def _wait_if_held(self, request: Request) -> None:
        first = self.options.hold
        if not first or not _range_of(request):
            return
        with self.lock:
            number = next(self.ranged_gets)
        if number == first or (number > first and self.options.hold_later):
            report("held")
            self.released.wait()

    def _dice_for(self, request: Request) -> random.Random:
        """A request's luck depends on what it is and on its attempt, not on how threads interleave."""
        varying = ("uploadId", "blockid", "se", "sig")
        query = sorted(item for item in request.query.items() if item[0] not in varying)
        identity = f"{request.method} {request.path} {query} {_range_of(request)}"
        with self.lock:
            self.attempts[identity] += 1
            return random.Random(f"{self.options.seed} {identity} {self.attempts[identity]}")

    def _suits(self, fault: Fault, request: Request) -> bool:
        match fault:
            case Fault.CUT_BODY | Fault.STALLED_BODY:
                return request.method in ("GET", "POST")
            case Fault.IGNORED_RANGE:
                return _range_of(request) is not None
            case Fault.EMPTY_PAGE:
                return _is_listing(request)
            case Fault.ERROR_IN_COMPLETION:
                return self.dialect == "s3" and request.method == "POST" and "uploadId" in request.query
        return True

    def _error(self, fault: Fault) -> Reply:
        status = 503 if fault in (Fault.THROTTLE, Fault.THROTTLE_WITH_RETRY_AFTER) else 500
        code = ERROR_CODES[self.dialect][status]
        reply = xml_reply(status, "Error", leaves(Code=code, Message="Please try again."))
        if self.dialect == "azure":
            reply.headers["x-ms-error-code"] = code
        if fault is Fault.THROTTLE_WITH_RETRY_AFTER:
            reply.headers["Retry-After"] = str(self.options.retry_after)
        if fault is Fault.ERROR_IN_COMPLETION:
            reply.status = 200
            reply.body = reply.body.replace(b"\n", b"\n" + b" " * 64)  # S3's way to keep a connection alive.
        return reply

    def _substitute(self, fault: Fault, request: Request) -> Reply:
        """Replace a successful reply. A refusal is passed on, so that the store still judges the request."""
        reply = self._forward(request)
        substitute = None
        if fault is Fault.EMPTY_PAGE and reply.status == 200:
            substitute = self._empty_page(request)
        elif fault is Fault.IGNORED_RANGE and reply.status == 206:
            substitute = self._whole_object(request, reply)
        if substitute:
            report(f"fault {fault}")
        return substitute or reply

    def _whole_object(self, request: Request, part: Reply) -> Reply | None:
        whole = self._get_as_owner(request, request.path, "--header", f"If-Match: {part.headers['Etag']}")
        if whole.status != 200:
            return None
        of_the_part = ("Content-Range", "Content-Length", "Content-Md5")
        whole.headers = {name: value for name, value in part.headers.items() if name not in of_the_part}
        return whole

    def _empty_page(self, request: Request) -> Reply:
        asked = request.query.get(self.token_name)
        with self.lock:
            token = f"empty+page/{len(self.real_tokens)}="
            self.real_tokens[token] = self.real_tokens.get(asked or "", asked)
        if self.dialect == "azure":
            return xml_reply(200, "EnumerationResults", element("Blobs"), leaves(NextMarker=token))
        encoding = request.query.get("encoding-type")
        if encoding and self.dialect == "oss":
            token = quote(token, safe="")
        page = leaves(EncodingType=encoding, KeyCount=0, IsTruncated="true", NextContinuationToken=token)
        return xml_reply(200, "ListBucketResult", page)

    def _forward(self, request: Request) -> Reply:
        if not hasattr(self.per_client, "upstream"):
            self.per_client.upstream = HTTPSConnection(HOST, self.upstream_port, context=self.upstream_tls)
        reply = relay(request, self.per_client.upstream)
        token = request.query.get(self.token_name, "")
        if token not in self.real_tokens or reply.status in (401, 403):
            return reply
        # The store has accepted the signature, but cannot know the token of an empty page.
        query = request.query | {self.token_name: self.real_tokens[token]}
        kept = {name: value for name, value in query.items() if value}
        return self._get_as_owner(request, f"{request.path}?{urlencode(kept, quote_via=quote)}")

    def _get_as_owner(self, request: Request, target: str, *options: str) -> Reply:
        """A changed request no longer fits the client's signature, so it goes as the owner's."""
        command = [*self.options.curl, *options, "--header", f"Host: {request.headers['host']}"]
        command += ["--write-out", "%{http_code}", f"https://{HOST}:{self.upstream_port}{target}"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        return Reply(int(output[-3:]), {"Content-Type": "application/xml"}, output[:-3])


def _send_part(reply: Reply, share: float, client: Connection) -> None:
    head = reply.head()
    client.socket.sendall(head + reply.body[: int(len(reply.body) * share)] if reply.body else head[:-2])


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--upstream", required=True, help="the store's HTTPS URL, on loopback")
    add("--ca-file", required=True, help="the store's CA")
    add("--dialect", required=True, choices=ERROR_CODES)
    add("--seed", type=int, default=1)
    add("--rate", type=float, default=0)
    add("--kind", dest="kinds", type=Fault, action="append", default=[])
    add("--retry-after", type=int, default=1, help="in seconds")
    add("--hold", type=int, default=0, help="the ranged GET to hold, counted from 1")
    add("--hold-later", action="store_true", help="hold those after it too")
    add("--plain", action="store_true", help="serve HTTP instead of HTTPS")
    add("curl", nargs="+", help="a curl command with the credentials of the store's owner")
    return parser.parse_args()


def main() -> None:
    options = _parse_arguments()
    injector = Injector(options)
    signal.signal(signal.SIGUSR1, lambda *_: injector.released.set())
    with tempfile.TemporaryDirectory(prefix="streamload-faults-") as scratch:
        tls = make_certificates(Path(scratch), HOST_NAMES if options.dialect == "oss" else ())
        url = listen(injector.answer, None if options.plain else tls.server_context())
        report(url + urlsplit(options.upstream).path, tls.ca_file)
        wait_for_parent()


if __name__ == "__main__":
    main()
