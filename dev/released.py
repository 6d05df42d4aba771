"""The source of a release, taken from git's history. It runs on this environment's libraries."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

from dev import LOCAL, ROOT
from newsfold.errors import NewsfoldError

FIRST, LATEST = "eb6348b", "e5a7837"
"""The commits of versions 0.1.0 and 0.2.0."""
COMMAND = (sys.executable, "-c", "from newsfold.cli import main; main()")
"""Its `newsfold`, in a process that has its `import_path`."""


def checkout(commit: str) -> Path:
    folder = LOCAL / f"released-{commit}"
    if not folder.exists():
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if archive.returncode:
            raise NewsfoldError(f"this clone lacks the release, commit {commit}. Run: git fetch --unshallow")
        draft = folder.with_name(f"{folder.name}.{os.getpid()}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(draft, filter="data")
        draft.rename(folder)
    return folder


def environment(commit: str) -> dict[str, str]:
    """That of a Python process which is to import the release."""
    return os.environ | import_path(commit)


def import_path(commit: str) -> dict[str, str]:
    return {"PYTHONPATH": os.pathsep.join([str(checkout(commit) / "stream"), str(checkout(commit))])}
