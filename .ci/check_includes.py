"""Check that the library's includes point one way: a folder uses only itself and those before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1] / "include" / "streamload"
LAYERS = ["core", "io", "http", "store", "codec", "table", "format", "sink", "ops", "load", "app"]
NETWORK_LAYERS = {"io", "http", "store"}
OFFLINE_LAYERS = {"codec", "table", "format"}
BLOCKING_POOL = "#include <streamload/io/blocking.hpp>"  # no network, and libparquet must run there
INCLUDE = re.compile(r'\s*#\s*include\s*(?:<streamload/(?P<layer>[^/>]+)|")')


def objection(layer: str, used: str | None) -> str | None:
    """Why `layer` may not include from `used` (None for a quoted path), if it may not."""
    if used is None:
        return "write the include as <streamload/...>"
    if used not in LAYERS[: LAYERS.index(layer) + 1]:
        return f"{layer}/ may not use {used}, which is built on top of it"
    if layer in OFFLINE_LAYERS and used in NETWORK_LAYERS:
        return f"{layer}/ knows nothing of the network, so it may not use {used}/"
    return None


def problems() -> Iterator[str]:
    for header in sorted(LIBRARY.glob("*/**/*.hpp")):
        layer = header.relative_to(LIBRARY).parts[0]
        if layer not in LAYERS:
            yield f"{header}: give {layer}/ a place in LAYERS, in {__file__}"
            continue
        for number, line in enumerate(header.read_text(encoding="utf-8").splitlines(), start=1):
            if line == BLOCKING_POOL and header.parent == LIBRARY / "format" / "parquet":
                continue
            if (include := INCLUDE.match(line)) and (reason := objection(layer, include["layer"])):
                yield f"{header}:{number}: {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
