"""The V4 signature, as the service computes it."""

import hashlib
import hmac
from collections.abc import Collection
from urllib.parse import quote

from http_server import Request

ALGORITHM = "OSS4-HMAC-SHA256"
UNSIGNED_PAYLOAD = "UNSIGNED-PAYLOAD"


def is_always_signed(header: str) -> bool:
    return header.startswith("x-oss-") or header in ("content-type", "content-md5")


def canonical_request(request: Request, bucket: str, key: str, additional: Collection[str]) -> str:
    query = sorted((quote(name, safe=""), quote(value, safe="")) for name, value in request.query.items())
    extra = sorted(name for name in request.headers if name in additional and not is_always_signed(name))
    signed = sorted([*filter(is_always_signed, request.headers), *extra])
    lines = (
        request.method,
        quote(f"/{bucket}/{key}"),
        "&".join(f"{name}={value}" if value else name for name, value in query),
        "".join(f"{name}:{request.headers[name]}\n" for name in signed),
        ";".join(extra),
        UNSIGNED_PAYLOAD,
    )
    return "\n".join(lines)


def signature(secret: str, timestamp: str, scope: str, canonical: str) -> str:
    key = f"aliyun_v4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    digest = hashlib.sha256(canonical.encode("latin-1")).hexdigest()
    return hmac.digest(key, f"{ALGORITHM}\n{timestamp}\n{scope}\n{digest}".encode(), "sha256").hex()
