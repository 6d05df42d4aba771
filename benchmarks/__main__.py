"""Measure newsfold's speed and size. Run it on a machine that is doing nothing else."""

import argparse
import json
import os
import platform
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the newsfold command does, and before NumPy loads

from benchmarks.measurements import Measurements
from benchmarks.parts import PARTS, Figure
from benchmarks.plots import draw_plots
from benchmarks.workload import Workload
from dev import LOCAL
from dev.entry import run


def main() -> None:
    options = parse_options()
    workload = Workload(options.file, options.limit)
    options.output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="newsfold-") as folder, ExitStack() as servers:
        measured = Measurements(workload, Path(folder), servers, options.crowd, options.rebuild)
        measured.take_rounds(options.only, options.repeats)
        report = {name: list(PARTS[name](measured)) for name in options.only}

    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"\n{workload.name}: {len(workload):,} articles; {machine}")
    for name, figures in report.items():
        print(f"\n{PARTS[name].__doc__}", *map(describe, figures), sep="\n")

    results = options.output / "results.json"
    values = {name: {figure.name: figure.value for figure in figures} for name, figures in report.items()}
    results.write_text(json.dumps(values, indent=2) + "\n")
    print("\nWrote", results, *draw_plots(measured, options.output), sep="\n  ")


def describe(figure: Figure) -> str:
    outcome = "MISSED" if figure.missed else "met" if figure.target else ""
    return f"  {figure.name:<40}{figure.form.format(figure.value):>11}   {figure.target:<11}{outcome}".rstrip()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="any file that newsfold reads (default: made-up articles)")
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=f"any of: {', '.join(PARTS)}"
    )
    parser.add_argument("--limit", type=positive, help="use only this many articles")
    parser.add_argument("--crowd", type=positive, help="the articles that crowding adds (default: nine for each)")
    parser.add_argument("--rebuild", type=positive, help="the articles to rebuild (default: ten times the input)")
    parser.add_argument("--repeats", type=positive, default=5, help="rounds to take a median of (default: 5)")
    parser.add_argument("--output", type=Path, default=LOCAL / "bench", help="the folder for plots and results.json")
    return parser.parse_args()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


if __name__ == "__main__":
    run(main)
