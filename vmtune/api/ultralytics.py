"""vmtune's trackers inside Ultralytics' `model.track`."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np

from vmtune.arrays import Pixels
from vmtune.configs import read_config
from vmtune.configs.choosing import default_tracker
from vmtune.configs.files import config_text
from vmtune.errors import InputError
from vmtune.footage import Reid
from vmtune.footage.store import key_of
from vmtune.outputs import replace_text
from vmtune.trackers import Tracker
from vmtune.trackers.core.exchange import as_rows, of_boxes
from vmtune.trackers.core.stream import Stream


def for_ultralytics(
    config: str | Path | Tracker | None = None,
    *,
    fps: float | None = None,
    reid: str | Reid | None = None,
    allow_code: bool = False,
) -> str:
    """Make Ultralytics' `model.track` run a vmtune tracker, in this process.

    Args:
        config: A file of settings, such as a run's `best.yaml`, or a tracker. By default it is `adaptive`.
        fps: The rate of the frames that are tracked, which Ultralytics does not tell a tracker. Default: the one
            that the settings were tuned for.
        reid: What makes embeddings from the frames, as in `Tracker.live`.
        allow_code: Run the Python file that the config names.

    Returns:
        The path to give as `tracker=`.

    Example:
        >>> results = model.track("clip.mp4", tracker=vmtune.for_ultralytics("run/best.yaml"))
    """
    try:
        from ultralytics.trackers.track import TRACKER_MAP
    except ModuleNotFoundError as error:
        raise InputError(f"for_ultralytics needs {error.name}: pip install ultralytics") from None
    if isinstance(config, str | Path):
        config = read_config(config, allow_code=allow_code)
    tracker = config or default_tracker()
    name = f"vmtune-{key_of(config_text(tracker), bool(tracker.given_values()), fps, repr(reid))[:16]}"
    path = Path(_folder().name, f"{name}.yaml")
    if name not in TRACKER_MAP:
        start = partial(tracker.live, fps=fps, reid=reid)
        if start().delay:
            raise InputError(
                "model.track needs each frame's tracks at once, so it cannot use a delay: set it to 0, or give "
                "the results of model.predict to live.update"
            )
        TRACKER_MAP[name] = type(name, (UltralyticsTracker,), {"start": staticmethod(start)})
    if not path.exists():
        replace_text(path, f"tracker_type: {name}\n")
    return str(path)


@cache
def _folder() -> TemporaryDirectory[str]:
    """It is removed when the process ends, and with it the classes that its files name."""
    return TemporaryDirectory(prefix="vmtune-")


class UltralyticsTracker:
    """What `model.track` calls. It makes one for each source."""

    start: Callable[[], Stream]
    tracked_stracks = (SimpleNamespace(is_activated=False),)
    """Without a track that is not yet confirmed, a frame with no tracks would keep its detections, with no ids."""

    def __init__(self, args: Any, **_: Any) -> None:
        self.reset()

    def reset(self) -> None:
        self.live = self.start()

    def update(self, boxes: Any, image: Pixels | None = None, **_: Any) -> Any:
        """Return rows of the corners, id, score, class and the detection's index."""
        found = of_boxes(boxes)
        tracked = self.live.update(found, frame=image)
        rows = np.column_stack([as_rows(tracked), tracked.rows]).astype(np.float32)
        # Each row must index a detection. A prediction's -1 does, unless the frame has none.
        return rows if len(found.boxes) else rows[:0]
