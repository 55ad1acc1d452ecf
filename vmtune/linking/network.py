"""The small fitted networks that weigh evidence. `python -m studies.linking.fit` makes their weights."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from vmtune.arrays import Floats, Vectors
from vmtune.kernels.jit import inner, kernel


class Network(NamedTuple):
    """Two hidden layers. Each matrix has a row for each input, and then its bias."""

    limits: Vectors
    """The least and greatest value in which each feature was seen. Beyond them it would only be guessing."""
    first: Vectors
    second: Vectors
    last: Vectors


class Networks(NamedTuple):
    step: Network
    link: Network
    show: Network
    place: Network
    join: Network
    keep: Network
    smooth: Network
    """The last three do the work of `link`, `show` and `place` in hindsight."""

    def contiguous(self) -> Networks:
        return Networks(
            *(Network(*(np.ascontiguousarray(own, np.float32) for own in network)) for network in self)
        )

    def save(self, path: Path) -> None:
        save_networks(self, path)

    @staticmethod
    def load(file: Path | IO[bytes]) -> Networks:
        return load_networks(Networks, file)


def save_networks(networks: Any, path: Path) -> None:
    """`networks` is a named tuple of them."""
    named = networks._asdict().items()
    np.savez(
        path,
        **{f"{name}_{layer}": own for name, network in named for layer, own in network._asdict().items()},
    )


def load_networks(kind: Any, file: Path | IO[bytes]) -> Any:
    with np.load(file) as arrays:
        return kind(
            *(Network(*(arrays[f"{name}_{layer}"] for layer in Network._fields)) for name in kind._fields)
        )


@cache
def fitted_networks() -> Networks:
    with (files(__package__) / "weights.npz").open("rb") as file:
        return Networks.load(file)


@kernel
def log_odds_of_rows(network: Network, features: Vectors) -> Floats:
    odds, hidden = (
        np.empty(len(features)),
        np.empty((3, max(features.shape[1], len(network.last))), np.float32),
    )
    for row in range(len(features)):
        odds[row] = log_odds(network, features[row], hidden)
    return odds


@inner
def log_odds(network: Network, features: Vectors, hidden: Vectors) -> float:
    """`hidden` is scratch. Its last row is left with what any further outputs are read from."""
    width = len(network.last) - 1
    inputs, first, second = hidden[0, : len(features)], hidden[1, :width], hidden[2, :width]
    for i in range(len(features)):
        inputs[i] = min(max(features[i], network.limits[0, i]), network.limits[1, i])
    _layer(inputs, network.first, first)
    _layer(first, network.second, second)
    return output(network, hidden, 0)


@inner
def output(network: Network, hidden: Vectors, column: int) -> float:
    total = network.last[-1, column]
    for unit in range(len(network.last) - 1):
        total += hidden[2, unit] * network.last[unit, column]
    return total


@inner
def _layer(inputs: Vectors, weights: Vectors, outputs: Vectors) -> None:
    """Taking four inputs at a time spares most loads and stores of the sums."""
    count, rest = len(inputs), len(inputs) % 4
    for unit in range(len(outputs)):
        outputs[unit] = weights[count, unit]
    for i in range(rest):
        for unit in range(len(outputs)):
            outputs[unit] += inputs[i] * weights[i, unit]
    for i in range(rest, count, 4):
        a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
        of_a, of_b, of_c, of_d = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for unit in range(len(outputs)):
            outputs[unit] += a * of_a[unit] + b * of_b[unit] + c * of_c[unit] + d * of_d[unit]
    for unit in range(len(outputs)):
        outputs[unit] = max(outputs[unit], np.float32(0))
