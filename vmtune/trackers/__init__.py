"""Trackers: a scene's detections in, tracks out."""

from vmtune.trackers.base import Tracker, TrackerFailure
from vmtune.trackers.bytetrack import BotSort, ByteTrack
from vmtune.trackers.catalogue import TRACKERS, make_tracker
from vmtune.trackers.config import read_config
from vmtune.trackers.deepsort import DeepSort
from vmtune.trackers.jde import Jde
from vmtune.trackers.motdt import Motdt
from vmtune.trackers.ocsort import OcSort
from vmtune.trackers.sort import Sort

__all__ = [
    "TRACKERS",
    "BotSort",
    "ByteTrack",
    "DeepSort",
    "Jde",
    "Motdt",
    "OcSort",
    "Sort",
    "Tracker",
    "TrackerFailure",
    "make_tracker",
    "read_config",
]
