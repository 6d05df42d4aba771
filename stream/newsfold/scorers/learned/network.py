"""The learned scorer's model: two small networks over the same features, and the file that holds them."""

from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from math import prod
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from newsfold.errors import NewsfoldError
from newsfold.scorers.learned.features import Features
from newsfold.scorers.learned.retired import estimates
from newsfold.scorers.terms.overlap import Floats

WEIGHTS_FILE = "weights.json"
_DOUBT = 0.6
"""Taken from the log-odds of a match where some of a model's features cannot be estimated, so it hides no more."""
_JUST_LIKE = 1.5
"""A distance between standard features. One word changed moves a pair less, and few other pairs lie so close."""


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
        log_odds: Floats = np.maximum(hidden, 0, out=hidden) @ self.outputs + self.bias
        return log_odds


@dataclass(frozen=True)
class Model:
    names: tuple[str, ...]
    """Of its features. One that is no longer measured is estimated, or else counts as its mean, so old files work."""
    means: Floats
    scales: Floats
    match: Network
    story: Network
    shifts: dict[str, float]
    """Each of these features adds to the log-odds of a match, so that one threshold is as safe in every language.

    A name such as "en short" stands for the product of two features."""
    story_shifts: dict[str, float] = field(default_factory=dict)
    corrections: dict[int, tuple[float, float]] = field(default_factory=dict)
    """By `pair_keys`, the two scores of labelled pairs that would otherwise be judged against their label.

    By `article_key`, the highest scores that a labelled article may get with any other."""
    kept_pairs: list[Floats] = field(default_factory=list)
    """The standard features of pairs whose drop an editor has overruled. A pair just like one of them is no match."""

    def standard(self, features: Features) -> Floats:
        """A row for each pair."""
        features, size = self._completed(features), len(features["text_cosine"])
        columns = [
            features[name] if name in features else np.full(size, self.means[n]) for n, name in enumerate(self.names)
        ]
        standard: Floats = ((np.array(columns, np.float32) - self.means[:, None]) / self.scales[:, None]).T
        return standard

    def __call__(self, features: Features) -> tuple[Floats, Floats]:
        """The scores of a match and of one story."""
        features = self._completed(features)
        standard = self.standard(features)
        match, story = _shifted(features, self.shifts), _shifted(features, self.story_shifts)
        doubt = 0 if features.keys() >= set(self.names) else _DOUBT
        matches = sigmoid(self.match(standard) + match - doubt)
        for kept in self.kept_pairs:
            matches[np.linalg.norm(standard - kept, axis=1) < _JUST_LIKE] = 0
        return matches, sigmoid(self.story(standard) + story)

    def _completed(self, features: Features) -> Features:
        return features if features.keys() >= set(self.names) else estimates(features) | features


def _shifted(features: Features, shifts: dict[str, float]) -> Floats | float:
    return sum(shift * prod(features.get(name, 0.0) for name in names.split()) for names, shift in shifts.items())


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
    shifts: dict[str, float]
    match: _Units
    story: _Units
    features: dict[str, _Feature]
    story_shifts: dict[str, float] = {}
    corrections: dict[int, tuple[float, float]] = {}
    kept_pairs: list[list[float]] = []


@cache
def shipped_model() -> Model:
    return _parse((files("newsfold.scorers.learned") / WEIGHTS_FILE).read_bytes())


def load_model(path: Path) -> Model:
    try:
        return _parse(path.read_bytes())
    except OSError as error:
        raise NewsfoldError(f"cannot read the weights in {path}: {error.strerror}") from None
    except ValueError as error:
        raise NewsfoldError(f"{path} holds no weights from `newsfold train`: {error}") from None


def _parse(content: bytes) -> Model:
    file = msgspec.json.decode(content, type=_File)
    if "text_cosine" not in file.features:
        raise ValueError("its features are others")
    rows = file.features.values()
    if min(row.scale for row in rows) <= 0:
        raise ValueError("a scale is not positive")
    if any(len(pair) != len(rows) for pair in file.kept_pairs):
        raise ValueError("a kept pair has other features")

    floats = partial(np.array, dtype=np.float32)

    def network(units: _Units, inputs: list[list[float]]) -> Network:
        if {len(row) for row in [*inputs, units.outputs]} != {len(units.biases)}:
            raise ValueError("its rows differ in length")
        return Network(floats(inputs), floats(units.biases), floats(units.outputs), units.bias)

    return Model(
        names=tuple(file.features),
        means=floats([row.mean for row in rows]),
        scales=floats([row.scale for row in rows]),
        match=network(file.match, [row.match for row in rows]),
        story=network(file.story, [row.story for row in rows]),
        shifts=file.shifts,
        story_shifts=file.story_shifts,
        corrections=file.corrections,
        kept_pairs=list(map(floats, file.kept_pairs)),
    )


def format_model(model: Model) -> str:
    """JSON with one line for each feature."""

    def rounded(numbers: Floats) -> list[float]:
        return [round(number, 4) + 0.0 for number in numbers.tolist()]

    def line(name: str, value: object) -> str:
        return f'"{name}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}'

    top = [line("format", 1), *(line(name, getattr(model, name)) for name in ("shifts", "story_shifts", "corrections"))]
    top.append(line("kept_pairs", list(map(rounded, model.kept_pairs))))
    for name, network in (("match", model.match), ("story", model.story)):
        top.append(line(name, _Units(rounded(network.biases), rounded(network.outputs), round(network.bias, 4))))
    columns = rounded(model.means), rounded(model.scales), *(map(rounded, n.inputs) for n in (model.match, model.story))
    rows = [line(name, row) for name, row in zip(model.names, map(_Feature, *columns), strict=True)]
    return "{\n  " + ",\n  ".join(top) + ',\n  "features": {\n    ' + ",\n    ".join(rows) + "\n  }\n}\n"
