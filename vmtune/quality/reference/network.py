"""The small fitted networks that weigh evidence. `studies/label_free/fit.py` makes them."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import Floats

Features = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Network:
    """One hidden layer, from named features to log odds."""

    inputs: dict[str, list[float]]
    """Each feature's weights on the hidden units."""
    limits: dict[str, list[float]]
    """The range in which each feature was seen. Beyond it the network would only be guessing."""
    hidden_bias: list[float]
    output: list[float]
    output_bias: float

    def __call__(self, features: Features) -> Floats:
        columns = np.broadcast_arrays(
            *(np.clip(features[name], low, high) for name, (low, high) in self.limits.items())
        )
        hidden = np.array(list(self.inputs.values()), np.float32).T @ np.array(columns, np.float32)
        hidden += np.array(self.hidden_bias, np.float32)[:, None]
        return (np.array(self.output, np.float32) @ np.tanh(hidden, out=hidden)).astype(
            float
        ) + self.output_bias


class Networks(NamedTuple):
    motion: Network  # are two pieces one object, by their boxes?
    looks: Network  # the same, given that answer and their embeddings
    real: Network  # is a box on a real object?

    def to_json(self) -> str:
        return json.dumps({name: asdict(network) for name, network in self._asdict().items()}) + "\n"

    @staticmethod
    def from_json(text: str) -> "Networks":
        return Networks(**{name: Network(**weights) for name, weights in json.loads(text).items()})


@cache
def fitted_networks() -> Networks:
    return Networks.from_json((files(__package__) / "networks.json").read_text(encoding="utf-8"))


def chance(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
