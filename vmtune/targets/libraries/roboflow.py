"""Roboflow's `trackers`."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from vmtune.targets.libraries.base import Declared, Feed, Library, LibraryConfig, Started, plain_defaults
from vmtune.trackers.ranges import Search

CLASS_NAMES = {
    stem.lower(): f"{stem}Tracker" for stem in ("SORT", "ByteTrack", "BoTSORT", "OCSORT", "CBIoU", "McByte")
}


class Roboflow(Library):
    name = "trackers"
    version = "2.6.1"
    advice = "Use the class: `trackers track` has other defaults. The buffer suits the file's frame_rate."
    direct = ("cbiou", "mcbyte")
    compensator = ("cmc", "estimate")

    def start(self, name: str, values: LibraryConfig) -> Started:
        tracker = getattr(import_module("trackers"), _class_name(name))(**values)
        compensates = self.compensation(name, values)

        def step(feed: Feed) -> tuple[Any, Any]:
            shown = tracker.update(as_detections(feed), **{"frame": feed.image} if compensates else {})
            return shown.tracker_id[shown.tracker_id >= 0], shown.xyxy[shown.tracker_id >= 0]

        return Started(tracker, step)

    def loading_lines(self, name: str, path: str, values: LibraryConfig) -> str:
        return f"import json, trackers\ntracker = trackers.{_class_name(name)}(**json.load(open({path!r})))"

    def declared(self, name: str) -> dict[str, Declared] | None:
        """The keys for masks are left out, since those need a network."""
        if (kind := getattr(import_module("trackers"), _class_name(name), None)) is None:
            return None
        ranges = {
            key: Search(*own["range"]) for key, own in (kind.search_space or {}).items() if "range" in own
        }
        return {
            key: Declared(default, ranges.get(key))
            for key, default in plain_defaults(kind).items()
            if "mask" not in key
        }

    def compensation(self, name: str, values: Mapping[str, Any]) -> str | None:
        return f"{values['cmc_method']}/{values['cmc_downscale']}" if values.get("enable_cmc") else None


def as_detections(feed: Feed) -> Any:
    import supervision

    return supervision.Detections(xyxy=feed.corners, confidence=feed.scores.astype(np.float32))


def _class_name(name: str) -> str:
    """A later release may have more trackers, which are named in the same way."""
    if name in CLASS_NAMES:
        return CLASS_NAMES[name]
    return next((own for own in dir(import_module("trackers")) if own.lower() == f"{name}tracker"), "")


LIBRARY = Roboflow()
