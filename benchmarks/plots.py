"""Plots of whatever a run has measured."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.measurements import Measurements

_COLOUR = "#2b6cb0"


def draw_plots(measured: Measurements, folder: Path) -> list[Path]:
    files = []
    for name, axes in _plots(measured):
        files.append(folder / f"{name}.png")
        assert isinstance(axes.figure, Figure)
        axes.figure.savefig(files[-1], dpi=130)
    return files


def _plots(measured: Measurements) -> Iterator[tuple[str, Axes]]:
    if rates := dict(_rates(measured)):
        yield "rates", _bars(rates, "Articles a second")
    if measured.has("on_redis"):
        stages = {stage: seconds * 1e6 for stage, seconds in measured.on_redis.median.engine.stages.items()}
        yield "stages", _bars(stages, "Microseconds an article")
    if measured.has("latencies"):
        axes = _axes("Milliseconds from produce to a read_committed consumer")
        axes.ecdf(np.array(measured.latencies) * 1000, color=_COLOUR)
        axes.set(ylabel="Share of articles", xlim=(0, None))
        yield "latency", axes
    if measured.has("memory"):
        axes = _axes("Articles judged")
        articles, sizes = np.array(measured.memory).T
        axes.plot(articles, sizes / 1e6, color=_COLOUR, marker=".")
        axes.set(ylabel="Worker's resident MB", ylim=(0, sizes.max() / 1e6 * 1.15))
        yield "memory", axes


def _rates(measured: Measurements) -> Iterator[tuple[str, float]]:
    if measured.has("baseline"):
        yield "datasketch on Redis, titles only", measured.baseline.median.rate
    if measured.has("one_worker"):
        yield "newsfold, Kafka to Kafka", measured.one_worker.median.rate
    if measured.has("on_redis"):
        yield "newsfold's engine on Redis", measured.on_redis.median.rate
    if measured.has("in_memory"):
        yield "newsfold's engine in memory", measured.in_memory.median.rate


def _axes(label: str) -> Axes:
    axes = Figure(figsize=(7, 2.8), layout="constrained").add_subplot(xlabel=label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _bars(values: Mapping[str, float], label: str) -> Axes:
    axes = _axes(label)
    axes.bar_label(axes.barh(list(values), list(values.values()), color=_COLOUR), fmt="{:,.0f}", padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    return axes
