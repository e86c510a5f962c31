"""The service's refusals."""

import base64

from http_server import Reply
from xml_text import leaves, xml_reply


class OssError(Exception):
    def __init__(self, status: int, code: str, message: str, **details: str) -> None:
        super().__init__(message)
        self.status = status
        self.fields = {"Code": code, "Message": message} | details

    def reply(self, method: str, request_id: str) -> Reply:
        reply = xml_reply(self.status, "Error", leaves(**self.fields, RequestId=request_id))
        if "EC" in self.fields:
            reply.headers["x-oss-ec"] = self.fields["EC"]
        if method == "HEAD":
            reply.headers["x-oss-err"] = base64.b64encode(reply.body).decode()
        return reply


def invalid_argument(message: str, **details: str) -> OssError:
    return OssError(400, "InvalidArgument", message, **details)


def whole_number(name: str, text: str, most: int) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise invalid_argument(f"Argument {name} must be an integer between 1 and {most}.")
    return int(text)
