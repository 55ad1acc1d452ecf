"""The ByteTrack of supervision, which left that library in release 0.31."""

import warnings
from importlib import import_module
from typing import Any

from vmtune.errors import InputError
from vmtune.targets.libraries.base import Declared, Feed, Library, LibraryConfig, Started
from vmtune.targets.libraries.roboflow import as_detections
from vmtune.trackers.ranges import Lifetime, Scores, Search

PARAMETERS = {
    "track_activation_threshold": Declared(0.25, Scores(0, 0.8)),
    "lost_track_buffer": Declared(30, Lifetime(0.1, 8)),
    "minimum_matching_threshold": Declared(0.8, Search(0.4, 0.98)),
    "frame_rate": Declared(30),
    "minimum_consecutive_frames": Declared(1, Search(1, 6)),
}


class Supervision(Library):
    name = "supervision"
    version = "0.30.9"
    advice = "The buffer suits the file's frame_rate."
    direct = ("bytetrack",)

    def start(self, name: str, values: LibraryConfig) -> Started:
        with warnings.catch_warnings(action="ignore"):  # that the class is deprecated
            tracker = import_module("supervision").ByteTrack(**values)

        def step(feed: Feed) -> tuple[Any, Any]:
            shown = tracker.update_with_detections(as_detections(feed))
            return shown.tracker_id, shown.xyxy

        return Started(tracker, step)

    def loading_lines(self, name: str, path: str, values: LibraryConfig) -> str:
        return f"import json, supervision\ntracker = supervision.ByteTrack(**json.load(open({path!r})))"

    def require(self, name: str) -> None:
        super().require(name)
        if not hasattr(import_module("supervision"), "ByteTrack"):
            raise InputError(
                f"supervision {self.installed_version()} has no ByteTrack: install a release before 0.31, "
                "or use its successor with --target trackers"
            )

    def declared(self, name: str) -> dict[str, Declared] | None:
        return PARAMETERS if name in self.direct else None


LIBRARY = Supervision()
