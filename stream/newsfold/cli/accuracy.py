"""Commands that measure and refit the scorer."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsfold.cli.files import Columns, Encoding
from newsfold.cli.flags import with_settings
from newsfold.errors import NewsfoldError
from newsfold.settings import Judging, Llm, Methods, Reading, Scoring, Settings

if TYPE_CHECKING:
    from newsfold.evaluation.labels import Stream

app = typer.Typer()

Labelled = Annotated[
    list[Path],
    typer.Argument(
        metavar="STREAM LABELS...",
        help="A file of articles in order of arrival, and its labels as JSON Lines. Several such pairs are pooled.",
    ),
]


@app.command()
@with_settings(Reading, Judging, Scoring, Llm, Methods)
def evaluate(
    settings: Settings,
    files: Labelled,
    beside: Annotated[
        list[str] | None,
        typer.Option(metavar="SCORER", help="Another scorer for the table, such as cosine or title:levenshtein."),
    ] = None,
    errors: Annotated[int, typer.Option(min=0, help="How many of the worst errors to list.")] = 10,
    plot: Annotated[Path | None, typer.Option(help="Draw precision against recall in a .png or .svg file.")] = None,
    encoding: Encoding = None,
    columns: Columns = None,
) -> None:
    """Measure verdicts against labels: news hidden, repeats delivered, precision, recall and the worst errors."""
    from newsfold.evaluation.plot import check_plot, save_plot
    from newsfold.evaluation.report import error_lines, hidden_lines, rivals_of, rule_lines, run_trials, table_lines
    from newsfold.files.terminal import open_terminal
    from newsfold.llm.advisers import patient_adviser

    rivals = rivals_of(settings, beside or [])
    if plot:
        check_plot(plot)
    streams = _read(files, settings, encoding, columns)
    if plot and not any(stream.labels for stream in streams):
        raise NewsfoldError("--plot needs labels with a `label`: those with a `report` give no precision or recall")
    with open_terminal() as terminal:
        trials = {
            name: run_trials(streams, own, patient_adviser(own, terminal.count_answers)) for name, own in rivals.items()
        }
    own = next(iter(trials.values()))
    wrong = *hidden_lines(own.readings, errors), *error_lines(own.outcomes, errors)
    print(*table_lines(trials), *rule_lines(own.outcomes), *wrong, sep="\n")
    if plot:
        save_plot(trials, plot)


@app.command()
@with_settings(Reading, Judging, Scoring, Methods)
def train(
    settings: Settings,
    files: Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write, for --weights.")] = Path(
        "weights.json"
    ),
    encoding: Encoding = None,
    columns: Columns = None,
) -> None:
    """Refit the learned scorer's weights on your own labels, starting from those that it has."""
    from newsfold.evaluation.retraining import retrain
    from newsfold.files.write.destinations import replacing, require_writable
    from newsfold.scorers.learned.network import format_model

    if settings.scorer != "learned":
        raise NewsfoldError(f"the {settings.scorer} scorer has no weights to fit: set its --threshold instead")
    require_writable(output, files)
    streams = _read(files, settings, encoding, columns)
    model = retrain(streams, settings)
    try:
        with replacing(output) as draft:
            draft.write_text(format_model(model))
    except OSError as error:
        raise NewsfoldError(f"cannot write {output}: {error.strerror}") from None
    labelled = sum(len({*stream.piles, *(label.article for label in stream.labels)}) for stream in streams)
    print(f"Fitted on {labelled:,} labelled articles. Use: --weights {output}")
    if model.corrections:
        print(f"{len(model.corrections):,} pairs still went against their labels, and are remembered one by one.")
    print("Judge the new weights with `newsfold evaluate` on other days than these.")


def _read(files: list[Path], settings: Settings, encoding: str | None, columns: str | None) -> list["Stream"]:
    from newsfold.evaluation.labels import labelled_stream
    from newsfold.files.read.inputs import Inputs
    from newsfold.files.terminal import open_terminal

    if len(files) % 2:
        raise NewsfoldError("give each file of articles with its file of labels: STREAM LABELS")
    streams = []
    with open_terminal() as terminal:
        inputs = Inputs(settings, terminal, encoding, columns)
        for path, labels in zip(files[::2], files[1::2], strict=True):
            articles = [entry.article for entry in inputs.read([path])]
            streams.append(labelled_stream(path.name, articles, [labels]))
        for note in inputs.summary.notes():
            terminal.say(note)
    return streams
