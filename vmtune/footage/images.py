"""A scene's frames as OpenCV would give them, decoded in the process that needs them."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from vmtune.arrays import Ints, Pixels
from vmtune.errors import InputError
from vmtune.footage.skipping import pictures_at
from vmtune.scene import Scene


class Images(NamedTuple):
    """It says where a scene's frames are, and holds no pixels."""

    footage: Path
    frames: Ints
    size: tuple[int, int] | None
    """The size that the boxes are for, which a smaller copy of the video does not have."""

    @staticmethod
    def of(scene: Scene, frames: Ints | slice = slice(None)) -> Images:
        assert scene.footage
        return Images(scene.footage.absolute(), scene.in_footage(frames), scene.size)

    def decoded(self) -> Generator[Pixels]:
        """Give one BGR image after another."""
        with closing(pictures_at(self.footage, self.frames)) as pictures:
            for frame in self.frames:
                if (picture := next(pictures, None)) is None:
                    raise InputError(f"{self.footage} ends before frame {frame + 1:,}")
                yield picture.resized(self.size).bgr
