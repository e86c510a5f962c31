"""Write the XML that object stores reply with."""

from xml.sax.saxutils import escape

from http_server import Reply

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def leaves(**texts: object) -> str:
    """An element for each text that is not None."""
    return "".join(element(name, escape(str(text))) for name, text in texts.items() if text is not None)


def element(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def xml_reply(status: int, root: str, *children: str) -> Reply:
    return Reply(
        status, {"Content-Type": "application/xml"}, (DECLARATION + element(root, *children)).encode()
    )
