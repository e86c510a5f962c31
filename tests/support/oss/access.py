"""The keys that the server knows, and its judgement of a signed request."""

import math
import re
import secrets
import time
from dataclasses import dataclass
from datetime import datetime

from http_server import Request
from oss.buckets import REGION
from oss.errors import OssError, invalid_argument
from oss.signature import ALGORITHM, UNSIGNED_PAYLOAD, canonical_request, signature

MAX_SKEW_SECONDS = 15 * 60
AUTHORIZATION = re.compile(
    rf"{ALGORITHM} Credential=(?P<id>[^/]+)/"
    r"(?P<scope>(?P<day>\d{8})/(?P<region>[^/]*)/oss/aliyun_v4_request)"
    r"(, ?AdditionalHeaders=(?P<additional>[^,]+))?, ?Signature=(?P<signature>[0-9a-f]{64})"
)


@dataclass
class Key:
    id: str
    secret: str
    token: str | None = None
    expiry: float = math.inf


class Keys:
    def __init__(self) -> None:
        self.owner = Key("streamload", _new_secret())
        self.by_id = {self.owner.id: self.owner}

    def issue(self, seconds: int) -> Key:
        key = Key(f"STS.{secrets.token_hex(8)}", _new_secret(), _new_secret(), time.time() + seconds)
        self.by_id[key.id] = key
        return key

    def verify(self, request: Request, bucket: str, object_key: str, now: float) -> None:
        claim = AUTHORIZATION.fullmatch(request.headers["authorization"])
        if not claim:
            raise invalid_argument("Authorization header is invalid.")
        if request.headers.get("x-oss-content-sha256") != UNSIGNED_PAYLOAD:
            raise invalid_argument(f"The x-oss-content-sha256 header only supports {UNSIGNED_PAYLOAD}.")
        timestamp = request.headers.get("x-oss-date", "")
        _check_time(timestamp, claim["day"], now)
        if claim["region"] != REGION:
            raise invalid_argument("Invalid signing region in Authorization header.", EC="0002-00000226")
        key = self._usable_key(claim["id"], request.headers.get("x-oss-security-token"))
        canonical = canonical_request(request, bucket, object_key, (claim["additional"] or "").split(";"))
        if claim["signature"] != signature(key.secret, timestamp, claim["scope"], canonical):
            message = "The request signature we calculated does not match the signature you provided."
            # The canonical request holds any security token, so a client must not print the whole reply.
            raise OssError(403, "SignatureDoesNotMatch", message, CanonicalRequest=canonical)

    def _usable_key(self, key_id: str, token: str | None) -> Key:
        key = self.by_id.get(key_id)
        if not key or (key.token and not token):
            message = "The OSS Access Key Id you provided does not exist in our records."
            raise OssError(403, "InvalidAccessKeyId", message, OSSAccessKeyId=key_id)
        if token != key.token:
            raise OssError(403, "InvalidSecurityToken", "The security token you provided is invalid.")
        if time.time() >= key.expiry:
            raise OssError(403, "SecurityTokenExpired", "The security token you provided has expired.")
        return key


def _new_secret() -> str:
    return f"a+b/{secrets.token_hex(16)}="  # With the characters that a careless URI parser spoils.


def _check_time(timestamp: str, day: str, now: float) -> None:
    if not re.fullmatch(r"\d{8}T\d{6}Z", timestamp):
        raise OssError(403, "AccessDenied", "OSS authentication requires a valid Date.")
    if not timestamp.startswith(day):
        raise invalid_argument("Invalid signing date in Authorization header.")
    if abs(datetime.fromisoformat(timestamp).timestamp() - now) > MAX_SKEW_SECONDS:
        message = "The difference between the request time and the current time is too large."
        raise OssError(403, "RequestTimeTooSkewed", message)
