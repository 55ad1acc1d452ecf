"""A list of events."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from vmtune.arrays import Flags, Floats
from vmtune.events.spans import Spans


@dataclass(frozen=True, eq=False)
class Events:
    types: NDArray[np.str_]
    times: Floats
    """Seconds from the first frame, in order."""
    confidences: Floats
    watched: Spans | None = field(default=None, repr=False)
    """The only time for which true events hold. None is the whole clip."""

    @staticmethod
    def of(types: object, times: object, confidences: object = 1.0) -> Events:
        seconds = np.asarray(times, np.float64)
        order, sure = np.argsort(seconds, kind="stable"), np.full(len(seconds), confidences, np.float64)
        return Events(np.asarray(types, np.str_)[order], seconds[order], sure[order])

    def __len__(self) -> int:
        return len(self.times)

    def where(self, keep: Flags) -> Events:
        return replace(
            self, types=self.types[keep], times=self.times[keep], confidences=self.confidences[keep]
        )
