"""Norfair on boxes, read as the objects that were seen in the frame."""

from itertools import count
from typing import Any

import numpy as np

from vmtune.targets.libraries.base import Declared, Feed, Library, LibraryConfig, Started
from vmtune.trackers.ranges import Lifetime, Search

PARAMETERS = {
    "distance_function": Declared("iou"),
    "distance_threshold": Declared(0.7, Search(0.3, 0.98)),
    "hit_counter_max": Declared(15, Lifetime(0.3, 8)),
    "initialization_delay": Declared(7, Search(0, 8)),
    "detection_threshold": Declared(0.0),
    "R": Declared(4.0, Search(0.2, 80, log=True)),
    "Q": Declared(0.1, Search(0.005, 2, log=True)),
}
"""The library declares no ranges, and no default for the first two. The last two are its filter's noise."""


class Norfair(Library):
    name = "norfair"
    version = "2.3.0"
    advice = "Give each box as its two corners, and keep the objects whose last_detection is of this frame."
    direct = ("norfair",)

    def start(self, name: str, values: LibraryConfig) -> Started:
        import norfair

        values, frames = dict(values), count()
        noise = norfair.OptimizedKalmanFilterFactory(R=values.pop("R"), Q=values.pop("Q"))
        tracker = norfair.Tracker(filter_factory=noise, **values)

        def step(feed: Feed) -> tuple[Any, Any]:
            frame, points = next(frames), feed.corners.reshape(-1, 2, 2)
            found = [
                norfair.Detection(own, np.full(2, score), frame) for own, score in zip(points, feed.scores)
            ]
            shown = [own for own in tracker.update(found) if own.last_detection.data == frame]
            return [own.id for own in shown], [own.estimate for own in shown]

        return Started(tracker, step)

    def loading_lines(self, name: str, path: str, values: LibraryConfig) -> str:
        return (
            f"import json, norfair; config = json.load(open({path!r}))\n"
            "tracker = norfair.Tracker(filter_factory=norfair.OptimizedKalmanFilterFactory("
            "R=config.pop('R'), Q=config.pop('Q')), **config)"
        )

    def declared(self, name: str) -> dict[str, Declared] | None:
        return PARAMETERS if name in self.direct else None

    def plain_values(self, config: LibraryConfig) -> LibraryConfig:
        """Without a delay of its own, it takes half of the lifetime."""
        lifetime = config.get("hit_counter_max")
        is_derived = config.get("initialization_delay") is None and isinstance(lifetime, int)
        return config | {"initialization_delay": config["hit_counter_max"] // 2} if is_derived else config


LIBRARY = Norfair()
