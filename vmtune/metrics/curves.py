"""A plot's points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Curve:
    x_title: str
    y_title: str
    x: list[float]
    y: list[float]
