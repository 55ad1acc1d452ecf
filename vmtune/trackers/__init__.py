"""Trackers: a scene's detections in, tracks out."""

from vmtune.trackers.base import Tracker
from vmtune.trackers.bytetrack import BotSort, ByteTrack
from vmtune.trackers.config import TRACKERS, make_tracker, read_config
from vmtune.trackers.deepsort import DeepSort
from vmtune.trackers.sort import Sort

__all__ = ["TRACKERS", "BotSort", "ByteTrack", "DeepSort", "Sort", "Tracker", "make_tracker", "read_config"]
