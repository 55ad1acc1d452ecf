"""The tracker that calibrates itself. `vmtune.linking` does the work."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BeforeValidator, Field

from vmtune.arrays import NO_CLASSES, NO_MOTION, NO_VECTORS, NONE
from vmtune.errors import InputError, doubt, notice
from vmtune.linking.calibration import Calibration
from vmtune.linking.conventions import Conventions
from vmtune.linking.engine import Linker, Policy, log_odds_of
from vmtune.linking.frames import Frames, Linked, Selection
from vmtune.linking.hindsight.history import LONGEST_DELAY, History
from vmtune.linking.network import Networks, fitted_networks
from vmtune.linking.state import State
from vmtune.linking.teaching import Lesson, learn_conventions
from vmtune.scene import Scene, Tracks
from vmtune.scene.stepping import stepped
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.core.live import (
    Arrays,
    Live,
    Shown,
    check_dimensions,
    check_sound,
    checked_classes,
    checked_frame,
    checked_motion,
    checked_vectors,
    fill,
)
from vmtune.trackers.core.tracker import Tracker
from vmtune.trackers.ranges import Search, Share

ASSUMED_FPS = 30.0
USUAL = Policy()
LEAST_SEARCHED = 0.2
SAME_RATE = 0.2
CALIBRATION_BOXES = 100_000
"""The running means remember far fewer, so more would add nothing."""
_PASSES: WeakKeyDictionary[Scene, list[tuple[Networks, tuple[Any, ...], Linked]]] = WeakKeyDictionary()
"""The most recently used passes over each scene that is still in use."""
KEPT_PASSES, KEPT_BOXES = 8, 1_000_000
"""A fleet's folds take turns on a scene, each with its own conventions. A long scene keeps fewer, but at least two."""


def _finite(delay: Any) -> Any:
    return LONGEST_DELAY if delay in (np.inf, "inf") else delay


class Adaptive(Tracker):
    """Measures the scene as it runs, and corrects its ids as evidence grows."""

    name = "adaptive"
    gains_from_footage, needs_overlap = True, False
    usual_trials = 48
    learned = ("calibration", "conventions")

    min_confidence: Annotated[Share, Search(LEAST_SEARCHED, 0.8)] = USUAL.min_confidence
    """Least chance that a detected box is on a real object, for it to be shown."""
    min_coast_confidence: Annotated[Share, Search(LEAST_SEARCHED, 0.95)] = USUAL.min_coast_confidence
    """The same for the predicted box of a hidden object; 1 shows none."""
    min_link_confidence: Annotated[float, Field(gt=0, lt=1)] = USUAL.min_link_confidence
    """Least chance that a new track is a lost one and not a newcomer, for it to take that id."""
    max_lost: Annotated[float, Field(ge=0, le=3600)] = USUAL.max_lost
    """Seconds for which a lost object that moved is remembered."""
    delay: Annotated[float, Field(ge=0), BeforeValidator(_finite)] = USUAL.delay
    """Seconds after which a frame's tracks are final. They gain filled gaps, smooth boxes and surer ids."""

    calibration: Calibration | None = None
    conventions: Conventions | None = None

    def make_engine(self) -> AdaptiveEngine:
        policy = Policy(**self.parameter_values())
        return AdaptiveEngine(fitted_networks(), policy, self.calibration, self.conventions)

    def selection_on(self, scene: Scene) -> Selection | None:
        # A subclass, a conversion or a stride would change the tracks after the pass.
        is_plain = type(self) is Adaptive and self.tuned_for is None and stepped(scene) is scene
        return self.make_engine().selection(scene) if is_plain else None

    def calibrated_on(self, scene: Scene) -> Self:
        return self.changed(calibration=self.make_engine().calibration_after(stepped(scene)))

    def lesson_from(self, scene: Scene) -> Lesson | None:
        return self.make_engine().lesson_from(stepped(scene))

    def taught_by(self, lessons: Sequence[Lesson]) -> Self:
        return self.changed(conventions=learn_conventions(lessons))

    @property
    def is_offline(self) -> bool:
        return self.delay >= LONGEST_DELAY

    @property
    def reads_scores(self) -> bool:
        return self.calibration is not None

    def converted_to(self, now: Conditions) -> Self:
        converted, then = super().converted_to(now), self.tuned_for
        if then is None:
            return converted
        is_resized = bool(then.sizes and now.sizes) and then.sizes != now.sizes
        is_retimed = bool(then.fps and now.fps) and abs(now.fps[0] / then.fps[0] - 1) > SAME_RATE
        if self.calibration and (is_resized or is_retimed or then.score_conflict(now)):
            notice(
                "the calibration is for another frame rate, image size or score scale, so adaptive starts cold"
            )
            converted = converted.changed(calibration=None)
        if self.conventions and is_resized:
            converted = converted.changed(
                conventions=self.conventions.model_copy(update={"image": now.sizes[0]})
            )
        return converted


@dataclass(frozen=True)
class AdaptiveEngine:
    networks: Networks
    policy: Policy
    calibration: Calibration | None = None
    conventions: Conventions | None = None

    def track(self, scene: Scene) -> Tracks:
        return self.selection(scene).tracks(has_classes=scene.detections.classes is not None)

    def selection(self, scene: Scene) -> Selection:
        seen, hidden = self.policy.min_confidence, self.policy.min_coast_confidence
        return Selection(self._linked(scene), log_odds_of(seen), log_odds_of(hidden))

    def lesson_from(self, scene: Scene) -> Lesson | None:
        if scene.labels is None or not len(scene.labels) or not len(scene.detections):
            return None
        return Lesson.of(scene, replace(self._plain(), calibration=None)._linked(scene))

    def live(self, fps: float | None) -> LiveAdaptive:
        if fps is None:
            doubt(f"adaptive takes the stream to have {ASSUMED_FPS:g} frames a second: give live(fps=)")
        return LiveAdaptive(self._linker(fps or ASSUMED_FPS, self.policy))

    def calibration_after(self, scene: Scene) -> Calibration:
        linker = self._linker(
            scene.fps, self.policy._replace(min_confidence=1, min_coast_confidence=1, delay=0)
        )
        linker.link_clip(Frames.of(scene.opening(CALIBRATION_BOXES)).forwards())
        return Calibration.of(linker.state.calibration)

    def _linker(self, fps: float, policy: Policy) -> Linker:
        return Linker(self.networks, fps, policy, self.calibration, self.conventions)

    def _plain(self) -> AdaptiveEngine:
        return replace(self, policy=self.policy._replace(delay=0.0), conventions=None)

    def _linked(self, scene: Scene) -> Linked:
        """What is shown changes no link, so the trials of a search share one pass over a clip, with every row."""
        policy = self.policy._replace(min_confidence=0.0, min_coast_confidence=0.0)
        key = policy, self.calibration, self.conventions
        known = (
            own for networks, at, own in _PASSES.get(scene, []) if networks is self.networks and at == key
        )
        linked = next(known, None) or self._new_pass(scene, policy)
        others = [own for own in _PASSES.get(scene, []) if own[-1] is not linked]
        kept = min(max(KEPT_BOXES // (1 + len(linked.ids)), 2), KEPT_PASSES)
        _PASSES[scene] = [*others, (self.networks, key, linked)][-kept:]
        return linked

    def _new_pass(self, scene: Scene, policy: Policy) -> Linked:
        """Conventions change no link either, but hindsight weighs its boxes by them."""
        if self.conventions and not policy.delay:
            return self.conventions.applied_to(self._plain()._linked(scene))
        linker = self._linker(scene.fps, policy)
        return linker.link_clip(Frames.of(scene).forwards(), with_traits=not policy.delay)


class LiveAdaptive(Live):
    names_detections = True

    def __init__(self, linker: Linker) -> None:
        self._linker, self.delay, self._rows, self._is_over = linker, linker.delay, 0, False
        self._first_rows = deque([0] * self.delay)
        self._has_classes = False

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        if self._is_over:
            raise InputError("flush() has ended this stream: start another with live()")
        boxes, scores = checked_frame(boxes, scores)
        check_sound(boxes, scores)
        count = len(boxes)
        vectors = NO_VECTORS if embeddings is None or not count else checked_vectors(embeddings, count)
        if vectors.size:
            check_dimensions(vectors, self._linker.state.looks.shape[2])
        linked = self._linker.link(
            Frames(
                np.array([0, count]),
                boxes,
                scores,
                NO_CLASSES if classes is None or not count else checked_classes(classes, count),
                vectors,
                NO_MOTION if camera_motion is None else checked_motion(camera_motion),
            )
        )
        self._first_rows.append(self._rows)
        self._rows += count
        self._has_classes |= classes is not None and count > 0
        return self._shown(linked, slice(None))

    def flush(self) -> list[Shown]:
        if self._is_over or not self.delay:
            return []
        self._is_over, linked = True, self._linker.flush()
        return [self._shown(linked, slice(*rows)) for rows in pairwise(linked.start)]

    def saved(self) -> Arrays:
        if self._is_over:
            raise InputError("flush() has ended this stream, so nothing is left to save: save it before that")
        return self._arrays() | {
            "first_rows": np.array([*self._first_rows, self._rows]),
            "has_classes": np.array(self._has_classes),
        }

    def restore(self, saved: Arrays) -> None:
        linker, (room, _, dimensions) = self._linker, saved["state.looks"].shape
        linker.state = State.empty(room, dimensions)
        rows, ring_dimensions = saved["history.looks"].shape
        linker.history = History.empty(
            linker.history.lags, rows, len(saved["history.tail_runs"]), ring_dimensions
        )
        for name, array in self._arrays().items():
            fill(array, saved[name])
        *first_rows, self._rows = saved["first_rows"].tolist()
        self._first_rows, self._has_classes = deque(first_rows), bool(saved["has_classes"])

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return dict([*_leaves("state", self._linker.state), *_leaves("history", self._linker.history)])

    def _shown(self, linked: Linked, rows: slice) -> Shown:
        detections = np.where(linked.is_seen[rows], linked.source[rows] - self._first_rows.popleft(), NONE)
        shown = Shown(linked.ids[rows].copy(), linked.boxes[rows].copy(), detections)
        if self._has_classes:
            shown.classes = linked.classes[rows].copy()
        return shown


def _leaves(name: str, part: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays in nested named tuples, each under its path."""
    if isinstance(part, np.ndarray):
        yield name, part
        return
    for field, inner in part._asdict().items():
        yield from _leaves(f"{name}.{field}", inner)
