"""ListObjectsV2."""

import base64
import itertools
import time
from collections.abc import Iterator
from urllib.parse import quote

from http_server import Reply, Request
from oss.buckets import Bucket, Object
from oss.errors import invalid_argument, whole_number
from xml_text import element, leaves, xml_reply

TOKEN_START = "C+/="  # A client that mishandles these characters in a token fails on its second page.


def list_objects(request: Request, bucket: Bucket, _: str) -> Reply:
    query = request.query
    prefix, delimiter = query.get("prefix", ""), query.get("delimiter", "")
    limit = whole_number("max-keys", query.get("max-keys", "100"), most=1000)
    token, encoding = query.get("continuation-token"), query.get("encoding-type")
    after = _name_in(token) if token else query.get("start-after", "")

    def encode(text: str) -> str:
        return quote(text, safe="") if encoding == "url" else text

    entries = list(itertools.islice(_entries(bucket, prefix, delimiter, after), limit + 1))
    page, is_truncated = entries[:limit], len(entries) > limit
    summary = leaves(
        Name=bucket.name,
        Prefix=encode(prefix),
        MaxKeys=limit,
        Delimiter=encode(delimiter),
        EncodingType=encoding,
        IsTruncated=str(is_truncated).lower(),
        NextContinuationToken=encode(_token_for(page[-1][0])) if is_truncated else None,
    )
    contents = (_contents(encode(name), found) for name, found in page if found)
    folders = (element("CommonPrefixes", leaves(Prefix=encode(name))) for name, found in page if not found)
    return xml_reply(200, "ListBucketResult", summary, *contents, *folders, leaves(KeyCount=len(page)))


def _entries(bucket: Bucket, prefix: str, delimiter: str, after: str) -> Iterator[tuple[str, Object | None]]:
    """Keys and their objects, and common prefixes with None, in order."""
    previous = after
    for key in sorted(key for key in bucket.objects if key.startswith(prefix) and key > after):
        end = key.find(delimiter, len(prefix)) if delimiter else -1
        if end < 0:
            yield key, bucket.objects[key]
        elif (folder := key[: end + len(delimiter)]) != previous:
            previous = folder
            yield folder, None


def _contents(key: str, found: Object) -> str:
    """A symlink is listed with its own size and ETag, which is the harder case for a client."""
    facts = leaves(
        Key=key,
        LastModified=time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(found.modified)),
        ETag=found.etag,
        Type=found.type,
        Size=len(found.data),
        StorageClass=found.storage_class,
    )
    return element("Contents", facts)


def _token_for(name: str) -> str:
    return TOKEN_START + base64.b64encode(name.encode()).decode()


def _name_in(token: str) -> str:
    try:
        if token.startswith(TOKEN_START):
            return base64.b64decode(token.removeprefix(TOKEN_START), validate=True).decode()
    except ValueError:
        pass
    raise invalid_argument("The continuation-token is invalid.")
