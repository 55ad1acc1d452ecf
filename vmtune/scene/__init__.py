"""One camera's clip as flat arrays."""

from vmtune.scene.boxes import Boxes, Detections, Labels, Role, Tracks, number_ids
from vmtune.scene.scene import Scene

__all__ = ["Boxes", "Detections", "Labels", "Role", "Scene", "Tracks", "number_ids"]
