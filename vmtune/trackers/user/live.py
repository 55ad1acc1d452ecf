"""A user's tracker frame by frame, in the caller's process, with the steps that it was tuned with."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import NONE, Pixels
from vmtune.errors import InputError
from vmtune.trackers.core.engine import plain_clip
from vmtune.trackers.core.live import BAD_BOXES, Live, Shown, checked_classes, checked_frame, unit_vectors
from vmtune.trackers.steps.settings import Steps
from vmtune.trackers.user.relay import Relay
from vmtune.trackers.user.worker import boxes_in


class LiveUserTracker(Live):
    def __init__(
        self, start: Callable[[], Any], steps: Steps, *, wants_embeddings: bool, wants_image: bool = False
    ) -> None:
        self._start, self._steps, self._wants_embeddings = start, steps, wants_embeddings
        self._of_class: dict[int, Any] = {}
        self._relay, self._frames = Relay(steps), 0
        self._wants_image = wants_image
        self._image: Pixels | None = None

    def look_at(self, image: Pixels) -> None:
        """Keep the frame's BGR image for the next `update`."""
        self._image = image

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        """A user's tracker takes no camera motion, and does not tell which detection a track took."""
        image, self._image = self._image, None
        if self._wants_image and image is None:
            raise InputError(
                "this tracker looks at pixels: give each frame's image, as in update(..., frame=image)"
            )
        extra = {"image": image} if self._wants_image else {}
        boxes, scores = checked_frame(boxes, scores)
        if not (np.isfinite(boxes).all() and np.isfinite(scores).all() and (boxes[:, 2:] > 0).all()):
            raise InputError(f"{BAD_BOXES}, and scores must be finite")
        count = len(boxes)
        kinds = np.zeros(count, np.int64) if classes is None else checked_classes(classes, count)
        vectors = unit_vectors(embeddings, count) if self._wants_embeddings else None
        kept = self._steps.kept(plain_clip(np.array([0, count]), boxes, scores, kinds))
        for kind in sorted({*kinds[kept].tolist()} - self._of_class.keys()):
            self._of_class[kind] = self._start()
        frame, self._frames = self._frames, self._frames + 1
        names: list[tuple[int, Hashable]] = []
        found = [np.empty((0, 4))]
        for kind, tracker in self._of_class.items():
            own = kept & (kinds == kind)
            shown = tracker.update(
                boxes[own], scores[own], None if vectors is None else vectors[own], **extra
            )
            found.append(boxes_in(shown, frame))
            names += [(kind, name) for name in shown]
        relayed = self._relay.update(names, np.concatenate(found), np.array([kind for kind, _ in names]))
        return relayed._replace(detections=np.full(len(relayed.ids), NONE))
