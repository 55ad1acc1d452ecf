"""Ultralytics, whose trackers are taken to run inside `model.track`."""

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from math import floor
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
import yaml

from vmtune.targets.libraries.base import Declared, Feed, Library, LibraryConfig, Started, ids_and_corners
from vmtune.trackers.ranges import Choice, Search, Seconds

USUAL_CONF = 0.1
CONF_STEP = 0.001
RANGES: dict[str, Search | Choice] = {
    "delta_t": Search(1, 10, log=True),
    "inertia": Search(0, 0.5),
    "use_byte": Choice(),
    "alpha_fixed_emb": Search(0.7, 0.99),
    "reset_velocity_offset_occ": Search(1, 15),
    "reset_pos_offset_occ": Search(1, 10),
    "enlarge_bbox_occ": Search(1, 1.5),
    "dampen_motion_occ": Search(0, 1),
    "active_occ_to_lost_thresh": Seconds(0.1, 2),
    "occ_cover_thresh": Search(0.4, 0.95),
    "occ_reappear_window": Seconds(0.2, 8),
    "init_iou_suppress": Search(0.3, 1),
}
"""The library declares none. These are for the keys that no twin has."""
REID_KEYS = ("proximity_thresh", "appearance_thresh", "alpha_fixed_emb", "iou_weight", "reid_weight")


class Ultralytics(Library):
    name = "ultralytics"
    version = "8.4.190"
    advice = "Give model.track that conf, and persist=True if you call it for each frame."
    direct = ("ocsort", "deepocsort", "fasttrack")
    suffixes = (".yaml", ".yml")
    needs_suffix = True
    name_key = "tracker_type"
    compensator = ("gmc", "apply")
    clips_boxes = True

    def start(self, name: str, values: LibraryConfig) -> Started:
        import_offline()
        import torch
        from ultralytics.engine.results import Boxes
        from ultralytics.trackers.track import TRACKER_MAP

        # With any other `model` it would load a network, and ignore the embeddings that it is given.
        tracker = TRACKER_MAP[name](SimpleNamespace(**values | {"tracker_type": name, "model": "auto"}))
        cut = -np.inf if values.get("conf") is None else values["conf"]

        def step(feed: Feed) -> tuple[Any, Any]:
            kept = feed.rows[:, 4] > np.float32(cut)
            features = None if feed.embeddings is None else torch.from_numpy(feed.embeddings[kept])
            found = Boxes(feed.rows[kept], feed.image.shape[:2])
            return ids_and_corners(tracker.update(found, feed.image, feats=features))

        return Started(tracker, step)

    def loading_lines(self, name: str, path: str, values: LibraryConfig) -> str:
        return (
            "from ultralytics import YOLO\n"
            f"results = YOLO(weights).track(video, tracker={path!r}, conf={needed_conf(values):g})"
        )

    def switching_line(self, arguments: str) -> str:
        return f"results = model.track(video, tracker=vmtune.for_ultralytics({arguments}))"

    def declared(self, name: str) -> dict[str, Declared] | None:
        if (defaults := self.packaged(f"ultralytics/cfg/trackers/{name}.yaml")) is None:
            return None
        return {
            key: Declared(default, RANGES.get(key), needs=("with_reid",) * (key in REID_KEYS))
            for key, default in (defaults | {"conf": None}).items()
            if key != self.name_key
        }

    def compensation(self, name: str, values: Mapping[str, Any]) -> str | None:
        return None if str(method := values.get("gmc_method")).lower() == "none" else method

    def without_reid(self, values: Mapping[str, Any]) -> LibraryConfig:
        return {"with_reid": False} if values.get("with_reid") else {}

    def plain_values(self, config: LibraryConfig) -> LibraryConfig:
        """A file that does not state `conf` is run with the usual one, even if its thresholds lie lower."""
        thresholds = (config.get(key) for key in ("track_low_thresh", "track_high_thresh"))
        is_cut = any(isinstance(own, int | float) and own < USUAL_CONF for own in thresholds)
        return {"conf": USUAL_CONF} | config if is_cut else config

    def written(self, values: LibraryConfig) -> LibraryConfig:
        """The library ignores the key `conf`. An unusual one is noted, so that the file is read back right."""
        conf, others = needed_conf(values), {key: value for key, value in values.items() if key != "conf"}
        return others if conf == USUAL_CONF else others | {"conf": conf}

    def load(self, name: str, path: Path) -> LibraryConfig:
        return self.plain_values(yaml.safe_load(path.read_bytes()))


def needed_conf(values: Mapping[str, Any]) -> float:
    """The cut that is stated, or else one that drops no box which the tracker uses."""
    if values.get("conf") is not None:
        return values["conf"]
    lowest = min(values["track_low_thresh"], values["track_high_thresh"] - CONF_STEP, USUAL_CONF)
    return round(floor(round(lowest / CONF_STEP, 6)) * CONF_STEP, 6) or CONF_STEP  # it takes 0 for no value


@cache
def import_offline() -> None:
    """Importing it would otherwise go online, and write settings."""
    with TemporaryDirectory() as scratch:
        os.environ.update(
            YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=scratch, YOLO_VERBOSE="false"
        )
        import_module("ultralytics.trackers")


LIBRARY = Ultralytics()
