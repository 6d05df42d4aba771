"""Output files appear whole or not at all, and never in an input's place."""

import os
import secrets
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from newsfold.errors import NewsfoldError
from newsfold.files.read.inputs import STANDARD_STREAM
from newsfold.printing import printable

_STDIN, _STDOUT = 0, 1


def require_writable(output: Path, inputs: Sequence[Path]) -> None:
    """Refuse before the work is done, not after."""
    written = _status(output, _STDOUT)
    if written and stat.S_ISREG(written.st_mode):
        for path in inputs:
            if (read := _status(path, _STDIN)) and os.path.samestat(read, written):
                raise NewsfoldError(printable(f"{path} is an input of this run: write the result to another file"))
    if output == STANDARD_STREAM:
        return
    if written and not stat.S_ISREG(written.st_mode):
        raise NewsfoldError(printable(f"cannot write {output}: it is not a plain file"))
    if not os.access(output.resolve().parent, os.W_OK):
        raise NewsfoldError(printable(f"cannot write {output}: its folder is missing or read-only"))


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """A path to write to, which takes the output's place if all goes well."""
    target = output.resolve()
    draft = target.with_name(f".newsfold-{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR if target.exists() else 0o666)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _status(path: Path, descriptor: int) -> os.stat_result | None:
    with suppress(OSError):
        return os.fstat(descriptor) if path == STANDARD_STREAM else path.stat()
    return None
