"""The process in which a user's tracker runs. It reads the source, then one job after another."""

import faulthandler
import os
import pickle
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import repeat
from pathlib import Path
from time import monotonic
from typing import IO, Any, NamedTuple, Protocol

import numpy as np

from vmtune.arrays import Floats, Ints, Pixels, as_floats
from vmtune.errors import InputError
from vmtune.footage.images import Images
from vmtune.scene import Detections

REPLY = b"reply\n"
IMPORT_SECONDS = 300


class Code(Protocol):
    """Where a tracker's class comes from: a user's file, or an installed library."""

    @property
    def class_name(self) -> str: ...

    def load(self, scratch: Path) -> Any: ...

    def describe(self, error: BaseException) -> str: ...


class Job(NamedTuple):
    parameters: dict[str, Any]
    detections: Detections
    timeout: float
    images: Images | None = None


class TrackRows(NamedTuple):
    frames: Ints
    ids: Ints
    boxes: Floats


class Watchdog:
    """Ends this process when it is not fed, even inside compiled code, and writes `Timeout` as the reply."""

    def __init__(self, replies: IO[bytes], seconds: float) -> None:
        self._replies, self._seconds, self._due = replies, seconds, 0.0
        self.feed()

    def feed(self) -> None:
        if monotonic() >= self._due:  # setting the timer starts a thread, which is too slow for every frame
            faulthandler.dump_traceback_later(1.1 * self._seconds, exit=True, file=self._replies)
            self._due = monotonic() + 0.1 * self._seconds

    def pause(self) -> None:
        """Stop the timer until the next feed."""
        faulthandler.cancel_dump_traceback_later()
        self._due = 0.0


def run(tracker_class: Any, job: Job, watchdog: Watchdog) -> TrackRows:
    tracker, found = tracker_class(**job.parameters), job.detections
    numbers: dict[Any, int] = {}
    # A small array for each frame would settle between the freed images, whose memory could then not be reused.
    frames, ids, boxes = [], [], bytearray()
    keywords = repeat({}) if job.images is None else _with_image(job.images, watchdog)
    for frame, extra in zip(range(found.length), keywords):
        watchdog.feed()
        rows = found.rows_of(frame)
        embeddings = None if found.embeddings is None else as_floats(found.embeddings[rows])
        shown = tracker.update(found.boxes[rows], found.scores[rows], embeddings, **extra)
        boxes += boxes_in(shown, frame).tobytes()
        frames += [frame] * len(shown)
        ids += [numbers.setdefault(name, len(numbers) + 1) for name in shown]
    return TrackRows(np.array(frames, np.int64), np.array(ids, np.int64), np.frombuffer(boxes).reshape(-1, 4))


def _with_image(images: Images, watchdog: Watchdog) -> Iterator[dict[str, Pixels]]:
    """Finding a frame in a long video takes time, which is not the tracker's."""
    with closing(images.decoded()) as decoded:
        watchdog.pause()
        for image in decoded:
            yield {"image": image}
            watchdog.pause()


def boxes_in(shown: object, frame: int) -> Floats:
    """Check what the user's `update` returned, and give its boxes."""
    if not isinstance(shown, Mapping):
        raise TypeError(f"update must return a dict from id to box, not {type(shown).__name__}")
    boxes = np.array([np.ravel(box) for box in shown.values()] or np.empty((0, 4)), np.float64)
    if boxes.shape[1] != 4 or not np.isfinite(boxes).all():
        raise ValueError(f"update gave a box in frame {frame + 1} that is not four finite numbers")
    return boxes


def serve(scratch: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the tracker prints must not mix with the replies
    source: Code = pickle.load(jobs)
    tracker_class = None
    while jobs.peek(1):
        job: Job = pickle.load(jobs)
        answer: TrackRows | str
        try:
            Watchdog(replies, IMPORT_SECONDS)
            tracker_class = tracker_class or source.load(scratch)
            answer = run(tracker_class, job, Watchdog(replies, job.timeout))
        except (Exception, SystemExit) as error:
            answer = str(error) if isinstance(error, InputError) else source.describe(error)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.flush()
        replies.write(REPLY + pickle.dumps(answer))
        replies.flush()
