"""Reading scenes and tracks from files, and writing them."""

from vmtune.formats.folder import SceneFiles, find_scenes
from vmtune.formats.mot import read_tracks, write_tracks
from vmtune.formats.sources import load_scene

__all__ = ["SceneFiles", "find_scenes", "load_scene", "read_tracks", "write_tracks"]
