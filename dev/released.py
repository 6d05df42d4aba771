"""The source of the last release, taken from git's history. It runs on this environment's libraries."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from dev import LOCAL, ROOT
from newsfold.errors import NewsfoldError

COMMIT = "eb6348b"
COMMAND = (sys.executable, "-c", "from newsfold.cli import main; main()")
"""Its `newsfold`, in a process that has its `import_path`."""


def checkout() -> Path:
    folder = LOCAL / f"released-{COMMIT}"
    if not folder.exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
        if archive.returncode:
            raise NewsfoldError(f"this clone lacks the release, commit {COMMIT}. Run: git fetch --unshallow")
        draft = folder.with_name(f"{folder.name}.{os.getpid()}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(draft, filter="data")
        draft.rename(folder)
    return folder


def environment() -> dict[str, str]:
    """That of a Python process which is to import the release."""
    return os.environ | import_path()


def import_path() -> dict[str, str]:
    return {"PYTHONPATH": os.pathsep.join([str(checkout() / "stream"), str(checkout())])}
