"""The wheel works by itself, away from the checkout."""

import json
import subprocess
import sys
import sysconfig
from importlib.metadata import version

from dev import ROOT
from dev.articles import make_articles
from dev.stage import SAMPLE, read_sample


def test_dedupe_and_the_worker_run_from_a_built_wheel(pipeline, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    python, newsfold = (str(tmp_path / "venv/bin" / name) for name in ("python", "newsfold"))
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # Borrow the dependencies. A folder named in a .pth file has its own .pth files ignored, and so the checkout is.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import newsfold; print(newsfold.__file__)").startswith(str(packages))

    assert run(newsfold, "--version").split() == ["newsfold", version("newsfold")]
    events = [json.loads(line) for line in run(newsfold, "dedupe", SAMPLE).splitlines()]
    assert len(events) == len(read_sample())
    assert {event["verdict"] for event in events} == {"unique", "related", "duplicate"}

    pipeline.produce(make_articles(3))
    pipeline.start_worker(command=[newsfold, "worker"], env={"PYTHONPATH": ""})
    pipeline.wait_until_done()
    assert len(pipeline.events()) == 3
