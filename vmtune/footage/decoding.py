"""Upright frames from a video or a folder of images, one at a time."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Pixels
from vmtune.errors import InputError, doubt

IMAGES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
VIDEOS = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".flv"}
LOCAL_ONLY = {"protocol_whitelist": "file"}  # a playlist could otherwise name an address


@dataclass(frozen=True)
class Picture:
    """A decoded frame. Each form of it is made only if it is asked for."""

    frame: Any
    fps: float | None = None

    @staticmethod
    def of(rgb: Pixels) -> "Picture":
        from av import VideoFrame

        return Picture(VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24"))

    @cached_property
    def turns(self) -> int:
        return round(self.frame.rotation / 90) % 4

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.frame.width, self.frame.height
        return (height, width) if self.turns % 2 else (width, height)

    @cached_property
    def rgb(self) -> Pixels:
        return np.ascontiguousarray(np.rot90(self.frame.to_ndarray(format="rgb24"), self.turns))

    @cached_property
    def planes(self) -> list[Pixels]:
        """Brightness, then the two colour differences at half its size. Most videos are decoded in this form."""
        frame = self.frame if self.frame.format.name == "yuv420p" else self.frame.reformat(format="yuv420p")
        planes = [
            np.frombuffer(p, np.uint8).reshape(-1, p.line_size)[: p.height, : p.width] for p in frame.planes
        ]
        return [np.rot90(plane, self.turns) for plane in planes] if self.turns else planes


def frames(path: str | Path) -> Iterator[Pixels]:
    """Each frame of a video or a folder of images, as an upright RGB array."""
    with closing(pictures(Path(path))) as decoded:
        for picture in decoded:
            yield picture.rgb


def images_in(folder: Path) -> list[Path]:
    """In the order of the numbers in their names, padded or not."""

    def natural(path: Path) -> list[Any]:
        return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path.stem))]

    found = (p for p in folder.iterdir() if p.suffix.lower() in IMAGES and not p.name.startswith("."))
    return sorted(sorted(found), key=natural)


def pictures(path: Path) -> Generator[Picture, None, None]:
    files, size = images_in(path) if path.is_dir() else [path], None
    if not files:
        raise InputError(f"{path}: no images here")
    for file in files:
        for picture in _decoded(file, is_video=file is path):
            size = size or picture.size
            if picture.size != size:
                raise InputError(
                    "{}: the size changes from {}x{} to {}x{}".format(file, *size, *picture.size)
                )
            yield picture


def _decoded(path: Path, *, is_video: bool) -> Iterator[Picture]:
    import av

    if not path.is_file():
        raise InputError(f"{path}: {'not a plain file' if path.exists() else 'no such file'}")
    count = 0
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=LOCAL_ONLY, metadata_errors="replace") as video,
        ):
            # FFmpeg would draw any text file as a video of a terminal.
            stream: Any = video.streams.best("video")
            if stream is None or video.format.name == "tty":
                raise InputError(f"{path}: it holds no video")
            if is_video:
                stream.thread_type = "AUTO"
                stream.codec_context.options = {"err_detect": "explode"}
            fps = float(stream.average_rate or stream.guessed_rate or 0) if is_video else None
            for packet in video.demux(stream):
                if packet.is_corrupt:
                    raise InputError(f"{path}: cut or corrupt after frame {count:,}")
                for frame in packet.decode():
                    count += 1
                    yield Picture(frame, fps or None)
                    if not is_video:
                        return
            if count < 0.95 * stream.frames:
                doubt(f"{path}: it states {stream.frames:,} frames and holds {count:,}, so it may be cut")
    except (av.FFmpegError, OSError) as error:
        cause = f"cut or corrupt after frame {count:,}" if count else "cut, corrupt or not a video or image"
        raise InputError(f"{path}: {cause} ({error.strerror})") from None
    if not count:
        raise InputError(f"{path}: cut or corrupt, since no frame can be decoded")
