"""The frames for a tracker that looks at pixels. They are decoded in the process that runs it."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vmtune.arrays import Ints, Pixels
from vmtune.errors import InputError
from vmtune.footage.decoding import Picture
from vmtune.footage.skipping import pictures_at
from vmtune.scene import Scene


class Images(NamedTuple):
    """It says where a scene's frames are, and holds no pixels."""

    footage: Path
    frames: Ints
    size: tuple[int, int] | None
    """The size that the boxes are for, which a smaller copy of the video does not have."""

    @staticmethod
    def of(scene: Scene) -> Images:
        assert scene.footage
        return Images(scene.footage.absolute(), scene.in_footage(slice(None)), scene.size)

    def decoded(self) -> Generator[Pixels]:
        """Give one BGR image after another."""
        with closing(pictures_at(self.footage, self.frames)) as pictures:
            for frame in self.frames:
                if (picture := next(pictures, None)) is None:
                    raise InputError(f"{self.footage} ends before frame {frame + 1:,}")
                yield self._resized(picture).bgr

    def _resized(self, picture: Picture) -> Picture:
        if self.size in (None, picture.size):
            return picture
        width, height = self.size[::-1] if picture.turns % 2 else self.size
        return replace(picture, frame=picture.frame.reformat(width, height, interpolation="BICUBIC"))
