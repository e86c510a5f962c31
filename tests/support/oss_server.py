"""Serve an imitation of Alibaba Cloud OSS on loopback, with its data in memory.

It prints the HTTPS URL, the CA file, the plain HTTP URL, the endpoint's host name, the region, the access
key and its secret, one a line, and serves until its standard input closes.
"""

import tempfile
from pathlib import Path

from certificates import make_certificates
from http_server import listen
from launch import report, wait_for_parent
from oss.addressing import HOST_NAMES, endpoint_of
from oss.buckets import REGION
from oss.service import Service


def main() -> None:
    service = Service()
    with tempfile.TemporaryDirectory(prefix="streamload-oss-") as scratch:
        tls = make_certificates(Path(scratch), HOST_NAMES)
        report(listen(service.answer, tls.server_context()), tls.ca_file, listen(service.answer))
        report(endpoint_of(REGION), REGION, service.keys.owner.id, service.keys.owner.secret)
        wait_for_parent()


if __name__ == "__main__":
    main()
