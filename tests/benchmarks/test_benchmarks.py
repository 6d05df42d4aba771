"""The benchmarks still run. Their figures are not tested."""

import json
import sys

import pytest

from benchmarks.parts import PARTS
from dev.process import Process


@pytest.mark.extras
def test_every_part_gives_figures(cleanup, tmp_path):
    options = ["--limit", "60", "--repeats", "1", "--output", str(tmp_path)]
    bench = Process([sys.executable, "-m", "benchmarks", *options], tmp_path / "bench.log")
    cleanup.callback(bench.kill)
    assert bench.wait(timeout=280) == 0, bench.output
    results = json.loads((tmp_path / "results.json").read_text())
    assert [name for name, figures in results.items() if figures] == list(PARTS)
    assert {file.stem for file in tmp_path.glob("*.png")} == {"rates", "stages", "latency", "memory"}
