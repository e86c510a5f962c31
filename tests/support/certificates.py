"""A throw-away certificate authority, and a certificate from it for a server on loopback."""

import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from launch import HOST, run

OPENSSL_CONFIG = """
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
basicConstraints = critical, CA:FALSE
keyUsage = critical, digitalSignature
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
subjectAltName = {names}
"""


@dataclass(frozen=True)
class Certificates:
    ca_file: Path
    certificate: Path
    key: Path

    def server_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return context


def make_certificates(scratch: Path, host_names: Sequence[str] = ()) -> Certificates:
    """Cover the loopback address and `host_names` alone: `localhost` is a mismatch unless it is given."""
    names = ", ".join([f"IP:{HOST}", *(f"DNS:{name}" for name in host_names)])
    (scratch / "openssl.cnf").write_text(OPENSSL_CONFIG.format(names=names))
    (scratch / "certs").mkdir()  # Laid out as MinIO expects.
    issue = "openssl req -config openssl.cnf -x509 -days 7 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    authority = "-extensions authority -subj /CN=streamload-test-ca -keyout ca.key -out ca.crt"
    server = "-extensions server -subj /CN=streamload-test -keyout certs/private.key -out certs/public.crt"
    run(*f"{issue} {authority}".split(), folder=scratch)
    run(*f"{issue} {server} -CA ca.crt -CAkey ca.key".split(), folder=scratch)
    return Certificates(scratch / "ca.crt", scratch / "certs/public.crt", scratch / "certs/private.key")
