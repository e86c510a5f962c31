"""Start Azurite's Blob service over HTTPS on loopback, with its data in memory.

It prints the account's URL, the CA file, the account's name and its key, one a line, and serves until
its standard input closes. `node` and `openssl` come from PATH.
"""

import base64
import re
import secrets
import subprocess
import tempfile
import time
from pathlib import Path

from certificates import make_certificates
from launch import HOST, START_TIMEOUT_SECONDS, report, server_process, wait_for_parent

PROGRAM = Path(__file__).resolve().parents[1] / "node_modules/azurite/dist/src/blob/main.js"
ACCOUNT = "streamload"


def _wait_for_port(process: subprocess.Popen[bytes], log: Path) -> int:
    deadline = time.monotonic() + START_TIMEOUT_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if listening := re.search(r"listens on \S+:(\d+)\n", log.read_text()):
            return int(listening[1])
        time.sleep(0.02)
    raise RuntimeError(f"Azurite did not start:\n{log.read_text()}")


def main() -> None:
    if not PROGRAM.exists():
        raise SystemExit("Azurite is not installed: run ./dev test, or `npm install` in tests/")
    key = "a+b/" + base64.b64encode(secrets.token_bytes(61)).decode()  # Always has a +, a / and an =.
    with tempfile.TemporaryDirectory(prefix="streamload-azurite-") as name:
        scratch = Path(name)
        tls, log = make_certificates(scratch), scratch / "azurite.log"
        command = ["node", str(PROGRAM), "--blobHost", HOST, "--blobPort", "0", "--oauth", "basic"]
        command += ["--cert", str(tls.certificate), "--key", str(tls.key)]
        command += ["--inMemoryPersistence", "--disableTelemetry", "--silent"]
        with server_process(command, {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{key}"}, log) as process:
            report(f"https://{HOST}:{_wait_for_port(process, log)}/{ACCOUNT}", tls.ca_file, ACCOUNT, key)
            wait_for_parent()


if __name__ == "__main__":
    main()
