"""A file as text that a workflow can carry."""

import base64
import gzip
import io
import zlib

from ..core.errors import InputError
from .source import Source

MAX_KEPT_BYTES = 5 * 2**20


def as_kept(source: Source) -> str:
    """Return the file's bytes, gzipped, in Base64."""
    return base64.b64encode(gzip.compress(source.content, 6, mtime=0)).decode("ascii")


def from_kept(name: str, kept: str) -> Source:
    """Return the file that `as_kept` was given.

    >>> from_kept("a.csv", as_kept(Source("a.csv", b"x,y")))
    Source(name='a.csv', content=b'x,y')
    """
    try:
        with gzip.open(io.BytesIO(base64.b64decode(kept))) as stream:
            content = stream.read(MAX_KEPT_BYTES + 1)
        if 0 < len(content) <= MAX_KEPT_BYTES:
            return Source(name, content)
    except (ValueError, EOFError, OSError, zlib.error):
        pass
    raise InputError(f"The copy of '{name}' in the workflow is damaged. Open the file again.")
