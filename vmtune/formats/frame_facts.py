"""What footage showed of each frame, kept in a scene's folder that has no footage."""

from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from vmtune.errors import InputError
from vmtune.outputs import Output
from vmtune.scene import Scene

FRAME_FACTS = "det/frames.npz"
_FIELDS = ("frame_times", "camera_motion")


def write_frame_facts(scene: Scene, output: Output) -> None:
    facts = {name: value for name in _FIELDS if (value := getattr(scene, name)) is not None}
    if facts:
        with output.writing() as partial, partial.open("wb") as file:
            np.savez(file, fps=scene.fps, **facts)


def with_frame_facts(scene: Scene, path: Path) -> Scene:
    """Another stated frame rate makes the frames even, as it does for footage."""
    try:
        with np.load(path) as stored:
            names = _FIELDS if stored["fps"] == scene.fps else _FIELDS[1:]
            return replace(
                scene, **{name: stored[name].astype(np.float64) for name in names if name in stored}
            )
    except BadZipFile, KeyError, TypeError, ValueError, EOFError:
        raise InputError(f"{path}: it is damaged, or is not for {scene.length:,} frames; delete it") from None
