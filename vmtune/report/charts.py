"""Charts as shares of their own width and height, which a template draws as SVG at any size."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import Floats

MOST_POINTS = 1200


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]

    @staticmethod
    def over(title: str, values: ArrayLike, *, pad: float = 0.05, least_step: float = 0.0) -> Axis:
        low, high = float(np.asarray(values).min()), float(np.asarray(values).max())
        margin = pad * (high - low) if high - low > 1e-9 else 1.0
        low, high = low - margin, high + margin
        steps = 10 ** np.floor(np.log10((high - low) / 5)) * np.array([1, 2, 5, 10])
        step = max(steps[(high - low) / steps <= 5.5][0], least_step)
        ticks = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
        return Axis(title, low, high, [(tick, f"{tick:,.6g}") for tick in ticks])

    def percent(self, values: ArrayLike) -> Floats:
        return (100 * (np.asarray(values, float) - self.low) / (self.high - self.low)).clip(0, 100).round(2)


@dataclass
class Chart:
    title: str
    x: Axis
    y: Axis
    note: str = ""
    paths: list[tuple[str, str]] = field(default_factory=list)
    """The style classes and the outline of each."""
    legend: dict[str, str] = field(default_factory=dict)

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, label: str = "") -> Chart:
        return self._add("line", colour, label, "M" + "L".join(self._points(x, y)))

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, label: str = "") -> Chart:
        return self._add("area", colour, label, "M" + "L".join(self._points(x, y)) + "Z")

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, label: str = "", kind: str = "dots") -> Chart:
        return self._add(kind, colour, label, "".join(f"M{point}h.001" for point in self._points(x, y)))

    def mark(self, x: ArrayLike, y: ArrayLike, colour: str, label: str = "") -> Chart:
        return self.dots(x, y, colour, label, "mark")

    def _points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        points = np.column_stack([self.x.percent(x), 100 - self.y.percent(y)])
        kept = np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)
        return [f"{across:g} {down:.4g}" for across, down in points[kept].tolist()]

    def _add(self, kind: str, colour: str, label: str, outline: str) -> Chart:
        self.paths.append((f"{kind} {colour}", outline))
        if label:
            self.legend[label] = colour
        return self
