"""Reading scenes and tracks from files, and writing them."""

from vmtune.formats.files import SceneFiles
from vmtune.formats.folder import find_scenes
from vmtune.formats.rows import Reading
from vmtune.formats.sources import load_scene, make_scene, read_tracks
from vmtune.formats.writing import write_tracks

__all__ = ["Reading", "SceneFiles", "find_scenes", "load_scene", "make_scene", "read_tracks", "write_tracks"]
