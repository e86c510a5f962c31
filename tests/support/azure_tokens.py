"""Print a token that Azurite accepts: `bearer SECONDS`, or `sas SECONDS ACCOUNT KEY PERMISSIONS`."""

import base64
import hmac
import json
import secrets
import sys
import time
from urllib.parse import urlencode


def account_sas(expiry: float, account: str, key: str, permissions: str) -> str:
    fields = {  # In the order in which this version signs them.
        "sp": permissions,
        "ss": "b",
        "srt": "sco",
        "st": "",
        "se": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expiry)),
        "sip": "",
        "spr": "https",
        "sv": "2018-03-28",
    }
    signed = "".join(f"{line}\n" for line in (account, *fields.values()))
    fields["sig"] = base64.b64encode(hmac.digest(base64.b64decode(key), signed.encode(), "sha256")).decode()
    return urlencode({name: value for name, value in fields.items() if value})


def bearer_token(expiry: float) -> str:
    """Azurite checks a JWT's claims but not its signature."""
    header = {"typ": "JWT", "alg": "RS256"}
    issuer, audience = "https://sts.windows.net/streamload/", "https://storage.azure.com"
    claims = {"iss": issuer, "aud": audience, "iat": 0, "nbf": 0, "exp": expiry}
    parts = json.dumps(header).encode(), json.dumps(claims).encode(), secrets.token_bytes(32)
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def main() -> None:
    kind, seconds, *rest = sys.argv[1:]
    expiry = time.time() + int(seconds)
    print(bearer_token(expiry) if kind == "bearer" else account_sas(expiry, *rest), end="")


if __name__ == "__main__":
    main()
