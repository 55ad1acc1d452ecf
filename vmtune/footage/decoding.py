"""Upright frames from a video or a folder of images, numbered and sized as OpenCV gives them."""

import re
from collections.abc import Generator, Iterator, Sized
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Pixels
from vmtune.errors import InputError, doubt
from vmtune.footage.playback import PlaybackLog

IMAGES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
VIDEOS = {
    *(
        ".mp4",
        ".m4v",
        ".mov",
        ".3gp",
        ".3g2",
        ".mkv",
        ".webm",
        ".avi",
        ".wmv",
        ".asf",
        ".flv",
        ".ogv",
        ".mxf",
    ),
    *(".mpg", ".mpeg", ".vob", ".mod", ".tod", ".ts", ".mts", ".m2ts", ".m2t", ".dav", ".dv"),
    *(".h264", ".264", ".avc", ".h265", ".265", ".hevc", ".m2v", ".mjpeg", ".mjpg"),
}
MOST_RAW_FPS = 500
"""A raw stream that states more gives the ticks of its encoder's clock, and no frame rate."""
LOCAL_ONLY = {"protocol_whitelist": "file"}  # a playlist could otherwise name an address


def _converter() -> Any:
    from av.video.reformatter import VideoReformatter

    return VideoReformatter()


@dataclass(frozen=True)
class Picture:
    """A decoded frame. Each form of it is made only if it is asked for."""

    frame: Any
    pixel_aspect: float = 1.0
    """The width of a stored pixel over its height, as a player shows it."""
    turns: int = 0
    """The quarter turns anticlockwise that set the frame upright."""
    converter: Any = field(default_factory=_converter)
    """A video's frames share one, since setting it up takes as long as a conversion."""

    @staticmethod
    def of(rgb: Pixels) -> Picture:
        from av import VideoFrame

        return Picture(VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24"))

    @staticmethod
    def first_of(stream: Any, frame: Any) -> Picture:
        return Picture(frame, float(stream.sample_aspect_ratio or 1), _turns(frame))

    def like(self, frame: Any) -> Picture:
        """Give a later frame this one's size and rotation, as OpenCV does."""
        width, height = self.frame.width, self.frame.height
        if (frame.width, frame.height) != (width, height):
            frame = frame.reformat(width, height, interpolation="BICUBIC")
        return Picture(frame, self.pixel_aspect, self.turns, self.converter)

    def resized(self, size: tuple[int, int] | None) -> Picture:
        if size is None or size == self.size:
            return self
        width, height = size[::-1] if self.turns % 2 else size
        return replace(self, frame=self.frame.reformat(width, height, interpolation="BICUBIC"))

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.frame.width, self.frame.height
        return (height, width) if self.turns % 2 else (width, height)

    @property
    def display_size(self) -> tuple[int, int]:
        """The size that a player shows. It differs from `size` in anamorphic video."""
        width, height = round(self.frame.width * self.pixel_aspect), self.frame.height
        return (height, width) if self.turns % 2 else (width, height)

    @cached_property
    def rgb(self) -> Pixels:
        return np.ascontiguousarray(np.rot90(self.frame.to_ndarray(format="rgb24"), self.turns))

    @cached_property
    def bgr(self) -> Pixels:
        """As OpenCV gives a frame. Embeddings and camera motion come from this form, as they do in a live loop."""
        image = self.converter.reformat(self.frame, format="bgr24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(image, self.turns))


def frames(path: str | Path) -> Iterator[Pixels]:
    """Decode footage, one frame at a time.

    Args:
        path: A video, or a folder of images.

    Returns:
        An iterator of upright RGB arrays, each of shape (height, width, 3).

    Example:
        >>> first = next(vmtune.footage.frames("clip.mp4"))
    """
    log = PlaybackLog()
    with closing(pictures(Path(path), log)) as decoded:
        for picture in decoded:
            yield picture.rgb
    for problem in log.problems():
        doubt(f"{path}: {problem}")


def images_in(folder: Path) -> list[Path]:
    """List a folder's images in the order of the numbers in their names, padded or not."""

    def natural(path: Path) -> list[Any]:
        return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", path.stem))]

    found = (p for p in folder.iterdir() if p.suffix.lower() in IMAGES and not p.name.startswith("."))
    return sorted(sorted(found), key=natural)


def pictures(path: Path, log: PlaybackLog | None = None) -> Generator[Picture]:
    """Decode each frame, and note its timestamp and any damage in the `log`."""
    files, size, log = images_in(path) if path.is_dir() else [path], None, log or PlaybackLog()
    if not files:
        raise InputError(f"{path}: no images here")
    for one, other in pairwise(files):
        if one.stem == other.stem:
            raise InputError(f"{path}: {one.name} and {other.name} are both the same frame: keep one of them")
    for file in files:
        for picture in decoded_file(file, log, is_video=file is path):
            size = size or picture.size
            if picture.size != size:
                raise InputError(
                    "{}: the size changes from {}x{} to {}x{}".format(file, *size, *picture.size)
                )
            yield picture


@contextmanager
def opened(path: Path, done: Sized) -> Iterator[Any]:
    """Give the video stream. `done` has an entry for each frame that was read, for the message."""
    import av

    if not path.is_file():
        raise InputError(f"{path}: {'not a plain file' if path.exists() else 'no such file'}")
    before = len(done)
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options=LOCAL_ONLY) as video,
        ):
            yield first_video_of(video, path)
    except (av.FFmpegError, OSError) as error:
        count = len(done) - before
        cause = f"cut or corrupt after frame {count:,}" if count else "cut, corrupt or not a video or image"
        raise InputError(f"{path}: {cause} ({error.strerror})") from None


def first_video_of(container: Any, name: object) -> Any:
    """OpenCV reads the first video stream. FFmpeg would draw any text file as a video of a terminal."""
    import av

    cover = av.stream.Disposition.attached_pic
    stream = next((one for one in container.streams.video if not one.disposition & cover), None)
    if stream is None or container.format.name == "tty":
        raise InputError(f"{name}: it holds no video")
    return stream


def decoded_file(path: Path, log: PlaybackLog, *, is_video: bool) -> Iterator[Picture]:
    before = len(log.stamps)
    with opened(path, log.stamps) as stream:
        yield from (_played if is_video else _still)(stream, log)
    if len(log.stamps) == before:
        raise InputError(f"{path}: cut or corrupt, since no frame can be decoded")


def _still(stream: Any, log: PlaybackLog) -> Iterator[Picture]:
    for frame in stream.container.decode(stream):
        log.stamps.append(nan)
        yield Picture(frame, turns=_turns(frame))
        return


def note_rates(stream: Any, log: PlaybackLog) -> bool:
    """Returns whether the stream is raw, and so has no timestamps."""
    import av

    format, codec_rate = stream.container.format, float(stream.cctx.framerate or 0)
    # FFmpeg reports 25 fps for any raw stream, whose own rate is in the codec's headers if anywhere.
    is_raw = bool(format.flags & av.format.Flags.no_timestamps.value) or format.name.endswith("_pipe")
    if is_raw:
        log.rates = [codec_rate] if 0 < codec_rate < MOST_RAW_FPS else []
    else:
        log.rates = [float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate]
    log.may_restart = bool(format.flags & av.format.Flags.ts_discont.value)
    return is_raw


def _played(stream: Any, log: PlaybackLog) -> Iterator[Picture]:
    is_raw, tick, stream.cctx.thread_type = note_rates(stream, log), float(stream.time_base), "AUTO"
    elapsed = 0.0
    for number, frame in enumerate(_video_frames(stream, log), 1):
        if number == 1:
            first = Picture.first_of(stream, frame)
        if not is_raw:
            log.stamps.append(nan if frame.pts is None else frame.pts * tick)
        elif log.rates:
            log.stamps.append(elapsed)
            # The duration follows a change of rate, but in interlaced video it may be that of one field.
            elapsed += (
                frame.duration * tick if frame.duration and not frame.interlaced_frame else 1 / log.rates[0]
            )
        else:
            log.stamps.append(nan)
        if frame.is_corrupt:
            log.damaged.append(number)
        yield first.like(frame)


def _video_frames(stream: Any, log: PlaybackLog) -> Iterator[Any]:
    """Skip what precedes the first key frame, and go on where the decoder can conceal an error."""
    import av

    count, end = 0, 0
    for place, packet in enumerate(packets_of(stream)):
        if place == 0:
            log.starts_between_key_frames = stream.cctx.name == "hevc" and not packet.is_keyframe
        # In a transport stream the mark means only that the packet counter jumped, as it does at a join.
        if packet.is_corrupt and not log.may_restart:
            raise av.InvalidDataError(0, "a packet is incomplete")
        end = max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
        try:
            decoded = packet.decode()
        except av.InvalidDataError:
            if count:
                raise
            continue
        count += len(decoded)
        yield from decoded
    # Edit lists hide frames, and AVI counts those that a camera dropped, so a cut file also ends early.
    stated_count, stated_end = _stated_extent(stream)
    if count < 0.95 * stated_count and end < 0.95 * stated_end:
        log.missing = stated_count - count


def _stated_extent(stream: Any) -> tuple[int, float]:
    """Return the number of frames that the header states, and their duration in the stream's ticks."""
    video = stream.container
    if video.format.name.startswith("matroska") and video.duration:
        seconds = video.duration / 1e6
        return round(seconds * (stream.average_rate or 0)), seconds / stream.time_base
    return stream.frames, stream.frames if video.format.name == "avi" else stream.duration or 0


def packets_of(stream: Any) -> Iterator[Any]:
    import av

    try:
        yield from stream.container.demux(stream)
    except av.InvalidDataError:
        if stream.container.format.name != "mpjpeg":  # a camera's HTTP stream has no proper end
            raise


def _turns(frame: Any) -> int:
    return round(frame.rotation / 90) % 4
