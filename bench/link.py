"""A network link between the contenders and the server, played by the program in relay.cpp."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from job import ROOT
from minio import Minio

RELAY = ROOT / "build" / "release" / "bench" / "relay"


@dataclass(frozen=True)
class Link:
    delay_ms: int  # Added to each request, and to each round of a TLS handshake.
    mib_per_second: int  # For each connection. 0 is no cap.


SLOW_LINK = Link(delay_ms=30, mib_per_second=50)
FREE_LINK = Link(delay_ms=0, mib_per_second=0)  # Costs only the relay's share of the cores.


@contextmanager
def reached_through(link: Link | None, server: Minio) -> Iterator[Minio]:
    """The server, at an address that leads over the link for the length of the block."""
    if link is None:
        yield server
        return
    origin, _, port = server.endpoint_url.rpartition(":")
    command = [str(RELAY), port, str(link.delay_ms), str(link.mib_per_second)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as relay:
        assert relay.stdout
        yield replace(server, endpoint_url=f"{origin}:{int(relay.stdout.readline())}")
