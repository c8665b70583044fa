"""The script that draws charts in a browser: Vega, Vega-Lite and Vega-Embed."""

import gzip
import os
import re
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def chart_library() -> str:
    """Bundling takes seconds, so the result is kept in the user's cache folder where that is possible."""
    import altair as alt
    import vl_convert

    vega_lite = ".".join(alt.SCHEMA_VERSION.removeprefix("v").split(".")[:2])
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "truegreen")  # noqa: PTH111
    kept = folder / f"vega-lite-{vega_lite}-{version('vl-convert-python')}.js.gz"
    # gzip's checksum gives away a file that is damaged, or that another process is still writing.
    with suppress(OSError, EOFError, zlib.error):
        if script := gzip.decompress(kept.read_bytes()).decode():
            return script
    # The stub demands a `snippet`, which is optional.
    bundle = vl_convert.javascript_bundle(vl_version=vega_lite)  # type: ignore[call-arg]
    script = re.sub("<(?=/script|!--)", r"\\x3c", bundle, flags=re.IGNORECASE)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(gzip.compress(script.encode(), compresslevel=1))
    return script
