"""From a path to bytes, and from bytes to text, within the limits."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import chardet

from ..core.errors import InputError
from ..core.progress import Progress, silent

MAX_BYTES = 500_000_000

_PACKED: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_PACKED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".pkcls", ".pck")
_BLOCK = 1 << 22
# What spreadsheets and editors write. Given all that it knows, chardet takes Croatian names for
# Johab, and a lone ° or € for a letter of a DOS code page.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5", "iso8859-2", "koi8-r"),
)


class Source(NamedTuple):
    """A file's name and content, wherever they were kept."""

    name: str
    content: bytes

    @classmethod
    def of(cls, path: Path) -> "Source":
        """Read a file."""
        try:
            if not path.is_file():  # a device or a pipe would never end
                raise InputError(f"There is no file '{path}'.")
            check_size(path.name, path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"'{path}' cannot be read: {error.strerror}.") from error

    @property
    def inner(self) -> PurePath:
        """The name without the ending of a compressed file."""
        name = PurePath(self.name or "data")
        return PurePath(name.stem) if name.suffix.lower() in _PACKED_SUFFIXES else name

    @property
    def suffix(self) -> str:
        """The extension that tells the format, in lower case."""
        return self.inner.suffix.lower()

    def unpacked(self, progress: Progress = silent) -> bytes:
        """Return the content, decompressed if need be. Pickles are refused."""
        content = self.content
        for start, opener in _PACKED.items():
            if re.match(start, self.content):
                content = self._unpack(opener, progress)
        if self.suffix in _PICKLE_SUFFIXES or re.match(rb"\x80[\x02-\x05]", content):
            raise InputError(
                f"'{self.name}' is a pickle, which could run code when opened, so it is refused. "
                "Save the data as .tab, .csv or .xlsx."
            )
        return content

    def _unpack(self, opener: Callable[[Any], Any], progress: Progress) -> bytes:
        packed, content = io.BytesIO(self.content), io.BytesIO()
        try:
            with opener(packed) as stream:
                while block := stream.read(_BLOCK):
                    content.write(block)
                    check_size(self.name, content.tell())
                    progress(packed.tell() / len(self.content))
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise damaged(self.name) from error
        return content.getvalue()


def check_size(name: str, n_bytes: int) -> None:
    """Refuse what is past the limit."""
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"'{name}' holds more than the limit of {MAX_BYTES // 10**6} MB, counted unpacked. "
            "Split it, or save fewer rows or columns."
        )


def damaged(name: str) -> InputError:
    """Return the error for an archive or workbook that cannot be unpacked."""
    return InputError(f"'{name}' is cut off or damaged. Copy or save it again.")


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, with every line ended by a line feed alone, and its encoding."""
    if encoding is None:
        guess = chardet.detect(
            content, include_encodings=_ENCODINGS, max_bytes=max(len(content), 1)
        )
        encoding = guess["encoding"]
    if encoding is None:
        raise InputError(
            f"'{name}' is a binary file, not text. Save the data as CSV, Excel or ARFF."
        )
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise InputError(f"There is no text encoding '{encoding}'.") from error
    except UnicodeError as error:
        raise InputError(
            f"'{name}' is not valid {encoding}. It is cut off, or needs another encoding."
        ) from error
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:  # padding from fixed-width exports; pandas would end the cell there
        text = text.replace("\0", "")
    return text.removeprefix("\ufeff"), encoding
