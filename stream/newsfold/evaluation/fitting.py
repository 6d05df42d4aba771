"""Fits the learned scorer's networks. The same examples always give the same weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from newsfold.evaluation.examples import Examples
from newsfold.scorers.learned.features import Features
from newsfold.scorers.learned.network import Model, Network, sigmoid
from newsfold.scorers.terms.overlap import Floats

_UNITS = 32
_PENALTY = 80.0
"""On squared weights. Labels are few and noisy, so a smooth model does best on other days."""
_STEPS = 160
_LEAST_SCALE = 0.25


def fit(parts: Sequence[Examples], starts: int = 1) -> Model:
    """Each random start judges a few pairs its own way, so the mean of several is steadier."""
    examples = _joined(parts)
    means = examples.features.mean(0, dtype=np.float64).round(4)
    scales = np.maximum(examples.features.std(0, dtype=np.float64), _LEAST_SCALE).round(4)
    firsts = np.random.default_rng(0).normal(0, 0.1, (starts, (len(means) + 2) * _UNITS + 1))
    standard = ((examples.features - means) / scales).astype(np.float32)
    match, story = (
        _mean([_fit_network(standard, examples, head, start, np.zeros_like(start)) for start in firsts])
        for head in range(2)
    )
    return Model(means, scales, match, story, {})


def refit(model: Model, parts: Sequence[Examples]) -> Model:
    """Move a model as far as the examples call for: a few labels change little, and many change much."""
    examples = _joined(parts)
    standard = model.standard(examples.features).astype(np.float32)
    starts = _flat(model.match), _flat(model.story)
    match, story = (_fit_network(standard, examples, head, start, start) for head, start in enumerate(starts))
    return replace(model, match=match, story=story)


def _mean(networks: Sequence[Network]) -> Network:
    """One wider network, whose log-odds are the mean of theirs. The division is shared between its two layers."""
    scale = len(networks) ** -0.5
    return Network(
        scale * np.hstack([network.inputs for network in networks]),
        scale * np.hstack([network.biases for network in networks]),
        scale * np.hstack([network.outputs for network in networks]),
        float(np.mean([network.bias for network in networks])),
    )


def _joined(parts: Sequence[Examples]) -> Examples:
    return Examples._make(np.concatenate(columns) for columns in zip(*parts, strict=True))


def _fit_network(standard: Features, examples: Examples, head: int, start: Floats, anchor: Floats) -> Network:
    """Minimise cross-entropy plus the penalty on the distance from `anchor`."""
    known = examples.weights[:, head] > 0
    rows, targets, weights = standard[known], examples.targets[known, head], examples.weights[known, head]
    width = standard.shape[1]
    units = (len(start) - 1) // (width + 2)
    penalties = _PENALTY * _flat(Network(np.ones((width, units)), np.full(units, 0.05), np.ones(units), 0.05))

    def loss(flat: Floats) -> tuple[float, Floats]:
        network = _network(flat.astype(np.float32), width)
        hidden = np.maximum(rows @ network.inputs + network.biases, 0)
        log_odds = hidden @ network.outputs + network.bias
        errors = weights * (sigmoid(log_odds) - targets)
        back = np.outer(errors, network.outputs) * (hidden > 0)
        slope = _flat(Network(rows.T @ back, back.sum(0), errors @ hidden, errors.sum()))
        entropy = (weights * (np.logaddexp(0, log_odds) - targets * log_odds)).sum(dtype=np.float64)
        return entropy + penalties @ (flat - anchor) ** 2 / 2, slope + penalties * (flat - anchor)

    return _network(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x, width)


def _flat(network: Network) -> Floats:
    return np.concatenate([network.inputs.ravel(), network.biases, network.outputs, [network.bias]], dtype=np.float64)


def _network(flat: Floats, width: int) -> Network:
    table = flat[:-1].reshape(width + 2, -1)
    return Network(table[:width], table[width], table[width + 1], float(flat[-1]))
