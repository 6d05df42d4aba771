"""Fits the learned scorer's networks. The same examples always give the same weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from newsfold.evaluation.examples import Examples
from newsfold.scorers.learned.network import Model, Network, sigmoid
from newsfold.scorers.terms.overlap import Floats

Flat = NDArray[np.float64]
"""All of a network's weights in a row, as the optimizer takes them."""

_UNITS = 16
_PENALTY = 100.0
"""On squared weights. Labels are few and noisy, so a smooth model does best on other days."""
_STEPS = 120
_LEAST_SCALE = 0.25


def fit(examples: Examples, starts: int = 1) -> Model:
    """Each random start judges a few pairs its own way, so the mean of several is steadier."""
    table = np.column_stack(list(examples.features.values()))
    means = table.mean(0, dtype=np.float64).round(4).astype(np.float32)
    scales = np.maximum(table.std(0, dtype=np.float64), _LEAST_SCALE).round(4).astype(np.float32)
    firsts = np.random.default_rng(0).normal(0, 0.1, (starts, (len(means) + 2) * _UNITS + 1))
    standard = (table - means) / scales
    # A match is judged better by shares alone, without the weights that are missing.
    shares = standard * np.array([not name.endswith("_missing") for name in examples.features], np.float32)
    match, story = (
        _mean([_fit_network(seen, examples, head, start, np.zeros_like(start)) for start in firsts])
        for head, seen in enumerate((shares, standard))
    )
    return Model(tuple(examples.features), means, scales, match, story, {})


def refit(model: Model, examples: Examples) -> Model:
    """Move a model as far as the examples call for: a few labels change little, and many change much."""
    standard = model.standard(examples.features)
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


def _fit_network(standard: Floats, examples: Examples, head: int, start: Flat, anchor: Flat) -> Network:
    """Minimise cross-entropy plus the penalty on the distance from `anchor`."""
    known = examples.weights[:, head] > 0
    rows, targets, weights = standard[known], examples.targets[known, head], examples.weights[known, head]
    width = standard.shape[1]
    units = (len(start) - 1) // (width + 2)
    penalties = _PENALTY * np.repeat([1, 0.05, 1, 0.05], [width * units, units, units, 1])

    def loss(flat: Flat) -> tuple[float, Flat]:
        network = _network(flat, width)
        hidden = np.maximum(rows @ network.inputs + network.biases, 0)
        log_odds = hidden @ network.outputs + network.bias
        errors = weights * (sigmoid(log_odds) - targets)
        back = np.outer(errors, network.outputs) * (hidden > 0)
        slope = _flat(Network(rows.T @ back, back.sum(0), errors @ hidden, errors.sum()))
        entropy = (weights * (np.logaddexp(0, log_odds) - targets * log_odds)).sum(dtype=np.float64)
        return entropy + penalties @ (flat - anchor) ** 2 / 2, slope + penalties * (flat - anchor)

    return _network(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x, width)


def _flat(network: Network) -> Flat:
    return np.concatenate([network.inputs.ravel(), network.biases, network.outputs, [network.bias]], dtype=np.float64)


def _network(flat: Flat, width: int) -> Network:
    table = flat[:-1].astype(np.float32).reshape(width + 2, -1)
    return Network(table[:width], table[width], table[width + 1], float(flat[-1]))
