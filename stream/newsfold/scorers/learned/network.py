"""The learned scorer's model: two small networks over the same features, and the file that holds them."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from newsfold.errors import NewsfoldError
from newsfold.scorers.learned.features import COLUMN, FEATURES, Features
from newsfold.scorers.terms.overlap import Floats
from newsfold.text.language import LANGUAGES, Language

WEIGHTS_FILE = "weights.json"


@dataclass(frozen=True)
class Network:
    """One layer of rectified units. It gives log-odds."""

    inputs: Floats
    """A row for each feature and a column for each unit."""
    biases: Floats
    outputs: Floats
    bias: float

    def __call__(self, standard: Floats) -> Floats:
        hidden = standard @ self.inputs
        hidden += self.biases
        return np.maximum(hidden, 0, out=hidden) @ self.outputs + self.bias


@dataclass(frozen=True)
class Model:
    means: Floats
    scales: Floats
    match: Network
    story: Network
    shifts: dict[Language, float]
    """Added to the log-odds of a match, so that one threshold is about as safe in every language."""

    def standard(self, features: Features) -> Floats:
        standard = features - self.means
        standard /= self.scales
        return standard

    def __call__(self, features: Features) -> tuple[Floats, Floats]:
        """The scores of a match and of one story."""
        standard = self.standard(features)
        is_language = features[:, [COLUMN[language] for language in LANGUAGES]]
        shift = is_language @ np.array([self.shifts.get(language, 0.0) for language in LANGUAGES])
        return sigmoid(self.match(standard) + shift), sigmoid(self.story(standard))


def sigmoid(log_odds: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chances


class _Units(msgspec.Struct):
    biases: list[float]
    outputs: list[float]
    bias: float


class _Feature(msgspec.Struct):
    mean: float
    scale: float
    match: list[float]
    story: list[float]


class _File(msgspec.Struct):
    format: Literal[1]
    shifts: dict[Language, float]
    match: _Units
    story: _Units
    features: dict[str, _Feature]


@cache
def shipped_model() -> Model:
    return _parse((files("newsfold.scorers.learned") / WEIGHTS_FILE).read_bytes())


def load_model(path: Path) -> Model:
    try:
        return _parse(path.read_bytes())
    except OSError as error:
        raise NewsfoldError(f"cannot read the weights in {path}: {error.strerror}") from None
    except ValueError as error:
        raise NewsfoldError(f"{path} holds no weights from this version's `newsfold train`: {error}") from None


def _parse(content: bytes) -> Model:
    file = msgspec.json.decode(content, type=_File)
    if tuple(file.features) != FEATURES:
        raise ValueError("its features are others")
    rows = file.features.values()
    if min(row.scale for row in rows) <= 0:
        raise ValueError("a scale is not positive")

    def network(units: _Units, inputs: list[list[float]]) -> Network:
        if {len(row) for row in [*inputs, units.outputs]} != {len(units.biases)}:
            raise ValueError("its rows differ in length")
        return Network(np.array(inputs), np.array(units.biases), np.array(units.outputs), units.bias)

    return Model(
        means=np.array([row.mean for row in rows]),
        scales=np.array([row.scale for row in rows]),
        match=network(file.match, [row.match for row in rows]),
        story=network(file.story, [row.story for row in rows]),
        shifts=file.shifts,
    )


def format_model(model: Model) -> str:
    """JSON with one line for each feature."""

    def rounded(numbers: Floats) -> list[float]:
        return [round(number, 4) + 0.0 for number in numbers.tolist()]

    def line(name: str, value: object) -> str:
        return f'"{name}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}'

    top = [line("format", 1), line("shifts", {language: round(shift, 4) for language, shift in model.shifts.items()})]
    for name, network in (("match", model.match), ("story", model.story)):
        top.append(line(name, _Units(rounded(network.biases), rounded(network.outputs), round(network.bias, 4))))
    columns = rounded(model.means), rounded(model.scales), *(map(rounded, n.inputs) for n in (model.match, model.story))
    rows = [line(name, row) for name, row in zip(FEATURES, map(_Feature, *columns), strict=True)]
    return "{\n  " + ",\n  ".join(top) + ',\n  "features": {\n    ' + ",\n    ".join(rows) + "\n  }\n}\n"
