"""How far matched boxes lie from their labels."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Floats
from vmtune.metrics.boxes import areas, distances
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.counts import Counts

STATISTICS = {"mean": np.mean, "median": np.median, "deviation": np.std, "least": np.min, "greatest": np.max}


@dataclass(frozen=True, eq=False)
class TrajectoryCounts(Counts):
    errors: tuple[Floats, ...] = ()
    """A median needs every value. Each clip has three rows: pixels, percent of size, and percent of area."""

    @staticmethod
    def of(both: Comparison) -> TrajectoryCounts:
        label, track = both.boxes_of(both.matches)
        distance, area = distances(label, track), areas(label)
        errors = distance, 100 * distance / np.sqrt(area), 100 * np.abs(areas(track) - area) / area
        return TrajectoryCounts((np.array(errors),) if len(label) else ())

    def figures(self) -> dict[str, float]:
        distance, relative, area = np.hstack(self.errors) if self.errors else np.full((3, 1), np.nan)
        return {
            f"{kind}_error_{name}": float(statistic(values))  # type: ignore[operator]
            for kind, values in (("centre", distance), ("relative", relative))
            for name, statistic in STATISTICS.items()
        } | {"area_error": float(area.mean())}
