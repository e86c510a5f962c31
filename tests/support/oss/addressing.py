"""Which bucket and key a request names."""

from urllib.parse import unquote

from http_server import Request
from launch import HOST
from oss.buckets import REGION
from oss.errors import OssError


def endpoint_of(region: str) -> str:
    return f"oss-{region}.localhost"


ENDPOINTS = ("localhost", endpoint_of(REGION))

# What the certificate covers. TLS clients refuse a wildcard straight under a top-level name.
HOST_NAMES = (*ENDPOINTS, f"*.{endpoint_of(REGION)}", "*.example.localhost")


def locate(request: Request, custom_domains: dict[str, str]) -> tuple[str, str]:
    host = request.headers.get("host", "").partition(":")[0].lower()
    path = unquote(request.path).removeprefix("/")
    if host == HOST:
        bucket, _, key = path.partition("/")
        return bucket, key
    if host in custom_domains:
        return custom_domains[host], path
    if host in ENDPOINTS:
        message = "The bucket you are attempting to access must be addressed using OSS third level domain."
        raise OssError(403, "SecondLevelDomainForbidden", message)
    return host.partition(".")[0], path
