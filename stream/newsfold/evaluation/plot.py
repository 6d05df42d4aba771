"""Draws precision against recall."""

from importlib.util import find_spec
from pathlib import Path

from newsfold.errors import MissingExtra, NewsfoldError
from newsfold.evaluation.figures import figures, trade_off
from newsfold.evaluation.report import Trials

_MARKED = (0.5, 0.75, 0.9)


def check_plot(path: Path) -> None:
    """Refuse before the long part, not after it."""
    if path.suffix.lower() not in (".png", ".svg"):
        raise NewsfoldError(f"--plot takes a .png or .svg file, not {path}")
    if not find_spec("matplotlib"):
        raise MissingExtra("--plot", "plot")


def save_plot(trials: Trials, path: Path) -> None:
    """A curve for each scorer, with a dot where it ran. The first has a few thresholds written along it."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for number, (name, (outcomes, _)) in enumerate(trials.items()):
        points, got = trade_off(outcomes), figures(outcomes)
        [line] = axes.plot([point[1] for point in points], [point[2] for point in points], label=name)
        axes.plot(got["recall"] or 0, got["precision"] or 0, "o", color=line.get_color())
        for threshold in _MARKED if number == 0 else ():
            if above := [point[1:] for point in points if point[0] >= threshold]:
                axes.annotate(
                    f"{threshold}", above[-1], (12, 8), textcoords="offset points", arrowprops={"arrowstyle": "-"}
                )
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.05), title="Duplicates as the threshold moves")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    try:
        figure.savefig(path, dpi=130)
    except OSError as error:
        raise NewsfoldError(f"cannot write {path}: {error.strerror}") from None
