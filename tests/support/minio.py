"""Start a throw-away MinIO over HTTPS on loopback, for the tests, the demo and the benchmark.

Run as a script, it prints the endpoint URL, the CA file, the access key and the secret key, one a
line, and serves until its standard input closes. `minio`, `openssl` and `s5cmd` come from PATH.
"""

import ctypes
import http.client
import os
import secrets
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
START_ATTEMPTS = 5
START_TIMEOUT_SECONDS = 60
PR_SET_PDEATHSIG = 1

# The certificate names the address alone, so `localhost` is a host-name mismatch.
OPENSSL_CONFIG = f"""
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
subjectAltName = IP:{HOST}
"""


@dataclass(frozen=True)
class Minio:
    """A running server, and what a client needs to reach it."""

    endpoint_url: str
    ca_file: Path
    access_key_id: str
    secret_access_key: str

    def environment(self) -> dict[str, str]:
        """The variables that point an S3 client at this server, and at nothing else."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint_url,
            "AWS_ACCESS_KEY_ID": self.access_key_id,
            "AWS_SECRET_ACCESS_KEY": self.secret_access_key,
            "AWS_REGION": "us-east-1",
            "AWS_CA_BUNDLE": str(self.ca_file),
            "SSL_CERT_FILE": str(self.ca_file),
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def make_bucket(self, bucket: str) -> None:
        self._s5cmd("mb", f"s3://{bucket}")

    def upload(self, folder: Path, bucket: str, prefix: str = "") -> None:
        """Copy every file under `folder` to `prefix`/its relative path."""
        self._s5cmd("cp", f"{folder}/", f"s3://{bucket}/{prefix}".rstrip("/") + "/")

    def _s5cmd(self, *arguments: str) -> None:
        _run("s5cmd", "--endpoint-url", self.endpoint_url, *arguments, variables=self.environment())


def isolated_environment() -> dict[str, str]:
    """This process's environment, without the user's own accounts, endpoints and proxies."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AWS_", "MINIO_", "S3_")) and not name.lower().endswith("_proxy")
    }


@contextmanager
def running_minio(data_dir: Path | None = None) -> Iterator[Minio]:
    """Serve `data_dir`, which is kept, or else a temporary folder, for the length of the block."""
    with tempfile.TemporaryDirectory(prefix="streamload-minio-") as name:
        scratch = Path(name)
        data = data_dir or scratch / "data"
        data.mkdir(parents=True, exist_ok=True)
        ca_file = _make_certificates(scratch)
        secret = secrets.token_hex(20)
        for _ in range(START_ATTEMPTS):
            port = _free_port()
            server = Minio(f"https://{HOST}:{port}", ca_file, "streamload", secret)
            with _minio_process(server, port, data, scratch) as process:
                if _wait_until_serving(process, port, ca_file):
                    yield server
                    return
            log = (scratch / "minio.log").read_text(errors="replace")
            if "already in use" not in log:
                break
        raise RuntimeError(f"MinIO did not start:\n{log}")


def _run(*command: str, variables: dict[str, str] | None = None, folder: Path | None = None) -> None:
    environment = isolated_environment() | (variables or {})
    result = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr}")


def _make_certificates(scratch: Path) -> Path:
    """Write the server's certificate and key under the names MinIO expects; return the CA's."""
    (scratch / "certs").mkdir()
    (scratch / "openssl.cnf").write_text(OPENSSL_CONFIG)
    issue = "openssl req -config openssl.cnf -x509 -days 7 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    authority = "-extensions authority -subj /CN=streamload-test-ca -keyout ca.key -out ca.crt"
    server = "-extensions server -subj /CN=streamload-test -keyout certs/private.key -out certs/public.crt"
    _run(*f"{issue} {authority}".split(), folder=scratch)
    _run(*f"{issue} {server} -CA ca.crt -CAkey ca.key".split(), folder=scratch)
    return scratch / "ca.crt"


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _die_with_parent(parent: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:  # It died before the request took effect.
        os._exit(1)


@contextmanager
def _minio_process(server: Minio, port: int, data: Path, scratch: Path) -> Iterator[subprocess.Popen[bytes]]:
    environment = isolated_environment() | {
        "HOME": str(scratch),
        "MINIO_ROOT_USER": server.access_key_id,
        "MINIO_ROOT_PASSWORD": server.secret_access_key,
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_BROWSER": "off",
    }
    parent = os.getpid()
    with (scratch / "minio.log").open("wb") as log:
        process = subprocess.Popen(
            [
                "minio",
                "server",
                "--quiet",
                "--address",
                f"{HOST}:{port}",
                "--certs-dir",
                scratch / "certs",
                data,
            ],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            preexec_fn=lambda: _die_with_parent(parent),
        )
    try:
        yield process
    finally:
        # A graceful stop waits on idle connections, and every acknowledged write is already stored.
        process.kill()
        process.wait()


def _wait_until_serving(process: subprocess.Popen[bytes], port: int, ca_file: Path) -> bool:
    context = ssl.create_default_context(cafile=ca_file)
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        # MinIO listens before it can serve: until then, S3 requests get 503 instead of a refusal.
        if _status(port, context, "/minio/health/cluster") == 200 and _status(port, context, "/") == 403:
            return True
        time.sleep(0.02)
    return False


def _status(port: int, context: ssl.SSLContext, target: str) -> int | None:
    connection = http.client.HTTPSConnection(HOST, port, context=context, timeout=5)
    try:
        connection.request("GET", target)
        return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None
    finally:
        connection.close()


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwind, to remove the temporary folder.
    with running_minio() as server:
        facts = (server.endpoint_url, server.ca_file, server.access_key_id, server.secret_access_key)
        print(*facts, sep="\n", flush=True)
        sys.stdin.buffer.read()


if __name__ == "__main__":
    main()
