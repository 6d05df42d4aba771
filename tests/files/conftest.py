import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest


class Done(NamedTuple):
    status: int
    events: list[dict]
    said: str

    def column(self, name):
        return [event[name] for event in self.events]


@pytest.fixture
def command():
    return [sys.executable, "-c", "from newsfold.cli import main; main()"]


@pytest.fixture
def newsfold(command, tmp_path):
    """Runs the command in an empty folder."""

    def run(*arguments, stdin=b"", env=None):
        clean = {name: value for name, value in os.environ.items() if not name.startswith("NEWSFOLD_")}
        done = subprocess.run(
            [*command, *map(str, arguments)], input=stdin, capture_output=True, cwd=tmp_path, env=clean | (env or {})
        )
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        return Done(done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode())

    return run


@pytest.fixture
def save(tmp_path):
    def write(name, records):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return name

    return write
