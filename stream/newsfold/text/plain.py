"""Reads a small file of plain text, such as a word list."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from pathlib import Path

from newsfold.errors import NewsfoldError

_LARGEST_FILE = 4 << 20
_MISREAD = re.compile("[\ufffd一-鿿\uf900-\ufaff]")  # what other encodings come out as in CP949


def read_text(path: Path) -> str:
    """In UTF-8, UTF-16 or, as Korean Windows saves it, CP949. A detector takes a short Chinese list for Korean."""
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise NewsfoldError(f"{path}: {error.strerror}") from None
    if len(content) > _LARGEST_FILE:
        raise NewsfoldError(f"{path}: larger than {_LARGEST_FILE >> 20} MB")
    with suppress(UnicodeError):
        return content.decode("utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    text = content.decode("cp949", errors="replace")
    if len(_MISREAD.findall(text)) > len(text) / 20:
        raise NewsfoldError(f"{path}: cannot tell its encoding. Save it as UTF-8")
    return text
