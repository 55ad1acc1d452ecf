"""From raw footage: frames, detections, embeddings and camera motion. Heavy packages load on first use."""

from vmtune.footage.decoding import frames
from vmtune.footage.options import Detector, Reid

__all__ = ["Detector", "Reid", "frames"]
