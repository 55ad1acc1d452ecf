"""Frames from a source that can be read only once and may never end: a camera, a URL or a pipe."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Any

from vmtune.errors import InputError
from vmtune.footage.decoding import LOCAL_ONLY, Picture, first_video_of, note_rates, packets_of
from vmtune.footage.playback import PlaybackLog

STDIN = "-"
URL = re.compile(r"(https?|rtsps?|rtmps?|srt|tcp|udp|rtp)://", re.IGNORECASE)
REMOTE_ONLY = {"protocol_whitelist": "http,https,httpproxy,rtmp,rtmps,rtp,srtp,srt,tcp,tls,udp,crypto"}
"""A server's playlist could otherwise name a local file."""
CAMERAS = {"linux": ("v4l2", "/dev/video{}"), "darwin": ("avfoundation", "{}"), "win32": ("vfwcap", "{}")}
"""FFmpeg's device on each system, and how it names a camera's number."""
SILENT_SECONDS = 30
WAITING_FRAMES = 4
POLL_SECONDS = 0.05


def is_stream(source: str) -> bool:
    """A folder that is named by a number is a scene, and not a camera."""
    if source == STDIN or URL.match(source):
        return True
    path = Path(source)
    return path.is_fifo() or path.is_char_device() or (source.isdecimal() and not path.exists())


class VideoStream:
    """It decodes in a thread of its own, so that the caller can stop while the source is silent."""

    def __init__(self, source: str) -> None:
        self._source = source
        named = (
            f"camera {source}" if source.isdecimal() else "the standard input" if source == STDIN else source
        )
        self.name = re.sub(r"(?<=://)[^/]*@|\?.*", "", named)
        """For messages. It leaves out a URL's password and query, which may hold a key."""
        self.fps: float | None = None
        """The rate that the stream states, once it has given a frame."""

    def pictures(self, stop: Event) -> Iterator[Picture]:
        """Give each frame until the stream ends or `stop` is set. The caller sets it when it needs no more."""
        waiting: Queue[Picture | Exception | None] = Queue(WAITING_FRAMES)

        def hand_over(entry: Picture | Exception | None) -> bool:
            while not stop.is_set():
                with suppress(Full):
                    waiting.put(entry, timeout=POLL_SECONDS)
                    return True
            return False

        def read() -> None:
            try:
                all(map(hand_over, self._decoded()))
                hand_over(None)
            except Exception as error:
                hand_over(error)

        Thread(target=read, daemon=True).start()
        while not stop.is_set():
            with suppress(Empty):
                entry = waiting.get(timeout=POLL_SECONDS)
                if entry is None:
                    return
                if isinstance(entry, Exception):
                    raise entry
                yield entry

    def _decoded(self) -> Iterator[Picture]:
        import av

        first, log = None, PlaybackLog()
        try:
            with ExitStack() as closing:
                stream = first_video_of(closing.enter_context(self._opened(closing)), self.name)
                note_rates(stream, log)
                self.fps = next(iter(log.rates), None)
                for packet in packets_of(stream):
                    with suppress(
                        av.InvalidDataError
                    ):  # a network loses packets, and the next key frame mends that
                        for frame in packet.decode():
                            first = first or Picture.first_of(stream, frame)
                            yield first.like(frame)
        except (av.FFmpegError, OSError) as error:
            cause = "it broke off" if first else "it cannot be opened as a video"
            raise InputError(f"{self.name}: {cause} ({error.strerror})") from None
        if first is None:
            raise InputError(f"{self.name}: it ended before its first frame")

    def _opened(self, closing: ExitStack) -> Any:
        import av

        source = self._source
        if URL.match(source):
            return av.open(source, options=REMOTE_ONLY, timeout=SILENT_SECONDS)
        if number := re.fullmatch(r"(?:/dev/video)?(\d+)", source):
            device, name = CAMERAS.get(sys.platform, CAMERAS["linux"])
            return av.open(name.format(number[1]), format=device)
        # A buffered file would wait until its buffer is full, and hold a lock when the program ends.
        pipe = closing.enter_context(FileIO(0, closefd=False) if source == STDIN else FileIO(source))
        return av.open(pipe, "r", options=LOCAL_ONLY)
