"""A scene: what one camera's detector saw, and what else is known about the clip."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.errors import InputError
from vmtune.kernels.appearance import Appearance
from vmtune.kernels.sketches import Shortcuts
from vmtune.scene.answers import Answer, answers_on
from vmtune.scene.boxes import Detections, Labels, flags_at

NOTABLE_SHIFT = 0.05
OFTEN = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """One clip: its detections, and any labels, footage and timing. `load_scene` and `make_scene` return one.

    Args:
        name: What the scene is called in tables and messages.
        fps: The typical number of frames in a second.
        detections: The detector's boxes, with their scores and any embeddings.
        labels: The ground truth.
        size: The image's width and height.
        footage: A video file or a folder of images.
        footage_frames: For a part of a scene, which of the footage's frames each of its own is.
        camera_motion: For each frame, the 2x3 similarity that takes a pixel of the frame before to its
            place in this one.
        warps: The same as other libraries estimate it, by method, and from one detected frame to the next.
        embedder: What made the embeddings, as configs record it. None for a scene made from arrays.
        frame_times: For uneven footage, the seconds from the first frame to each frame, and then to the end
            of the last. None means that frames are `1 / fps` apart.
        fps_is_assumed: Whether nothing stated the frame rate.
        object_class: The class that was kept, if the user chose one, or several with commas between them.
        detection_class: The same in the detections, where they call it something else.
        main_classes: The classes that tuning kept, where the user chose none.
        merged_classes: Groups of class numbers that are tracked as one.
        stride: The mean number of frames from one that the detector saw to the next.
        detected: Those frames, or None for all. Trackers step on them alone.
        used: The frames that `--start`, `--end` and `--budget` leave, or None for all. The others have no boxes.
        stated_labelled: `--labelled`, which also holds for true events.
        answers: What a person said in `vmtune review`.

    Example:
        >>> scene = vmtune.load_scene("scenes/gate")
        >>> scene.clip(0, 100).duration
    """

    name: str
    fps: float
    detections: Detections
    labels: Labels | None = None
    size: tuple[int, int] | None = None
    footage: Path | None = None
    footage_frames: Ints | None = None
    camera_motion: Floats | None = None
    warps: dict[str, Floats] = field(default_factory=dict)
    embedder: dict[str, Any] | None = None
    frame_times: Floats | None = None
    fps_is_assumed: bool = False
    object_class: str | None = None
    detection_class: str | None = None
    main_classes: tuple[str, ...] = ()
    merged_classes: tuple[tuple[int, ...], ...] = ()
    stride: float = 1.0
    detected: Flags | None = None
    used: Flags | None = None
    stated_labelled: str | None = None
    answers: tuple[Answer, ...] = ()

    def __post_init__(self) -> None:
        if self.camera_motion is not None and self.camera_motion.shape != (self.length, 2, 3):
            raise InputError(
                f"{self.name}: camera motion needs a 2x3 matrix for each of {self.length} frames"
            )
        times = self.frame_times
        if times is not None and not (
            times.shape == (self.length + 1,) and times[0] == 0 and (np.diff(times) >= 0).all()
        ):
            raise InputError(
                f"{self.name}: frame times must rise from 0, with one for each of {self.length} frames "
                "and one for the end"
            )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves the memos behind, which can be far larger than the scene."""
        return {own.name: getattr(self, own.name) for own in fields(self)}

    @cached_property
    def camera_moves(self) -> bool:
        """Whether the camera often shifts a box by enough of its width to matter to a tracker."""
        if self.camera_motion is None or not len(self.detections):
            return False
        boxes, motion = self.detections.boxes, self.camera_motion[self.detections.frames]
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        shifts = np.einsum("nij,nj->ni", motion[:, :, :2], centres) + motion[:, :, 2] - centres
        return bool(np.mean(np.hypot(*shifts.T) > NOTABLE_SHIFT * boxes[:, 2]) > OFTEN)

    @property
    def is_answered(self) -> bool:
        return any(answer.value is not None for answer in self.answers)

    @property
    def length(self) -> int:
        return self.detections.length

    @property
    def duration(self) -> float:
        """The seconds from the first frame to the end of the last."""
        return self.time_at(self.length)

    def time_at(self, index: int) -> float:
        """Return the seconds from the first frame to this one, which is counted from 0."""
        return index / self.fps if self.frame_times is None else float(self.frame_times[index])

    @cached_property
    def appearance(self) -> Appearance:
        if self.detections.embeddings is None:
            raise InputError(
                f"{self.name} has no Re-ID embeddings: give its footage with --video, add "
                "det/embeddings.npy, or choose a tracker and an objective that need none"
            )
        return Appearance.of(self.detections.embeddings)

    @cached_property
    def shortcuts(self) -> Shortcuts:
        return Shortcuts(self.appearance)

    def require_labels(self) -> Labels:
        if self.labels is None:
            raise InputError(f"{self.name} has no labels: add gt/gt.txt, or choose a label-free objective")
        return self.labels

    def opening(self, boxes: int) -> Scene:
        """Cut out the first frames, with about that many detections."""
        if len(self.detections) <= boxes:
            return self
        return self.clip(0, int(np.searchsorted(self.detections.start, boxes)))

    def clip(self, first: int, stop: int) -> Scene:
        """Return frames `first` to `stop - 1` as a scene of their own, whose time starts at 0."""
        times = None if self.frame_times is None else self.frame_times[first : stop + 1] - self.time_at(first)
        clip = replace(
            self,
            detections=self.detections.clip(first, stop),
            labels=None if self.labels is None else self.labels.clip(first, stop),
            frame_times=times,
            **self._of_frames(slice(first, stop)),
        )
        # The folds of a run would otherwise fill a dozen memos with the same distances.
        if clip.detections.embeddings is not None and self.appearance.memo.size:
            memo = self.appearance.memo[self.detections.start[first] :][: len(clip.detections)]
            vars(clip)["appearance"] = Appearance(clip.detections.embeddings, memo)
        return clip

    def on_frames(self, frames: Ints) -> Scene:
        """Return these frames as a scene of their own. They keep their times, but for the first."""
        edges = np.concatenate([[0], frames[1:], [self.length]])
        return replace(
            self,
            detections=self.detections.on_frames(frames),
            labels=None if self.labels is None else self.labels.on_frames(frames),
            frame_times=edges / self.fps if self.frame_times is None else self.frame_times[edges],
            **self._of_frames(frames),
        )

    def in_footage(self, frames: Ints | slice) -> Ints:
        """Return the places of these frames in the footage."""
        if self.footage_frames is not None:
            return self.footage_frames[frames]
        return np.arange(*frames.indices(self.length)) if isinstance(frames, slice) else frames

    def _of_frames(self, frames: Ints | slice) -> dict[str, Any]:
        return {
            "footage_frames": self.in_footage(frames) if self.footage else None,
            "camera_motion": None if self.camera_motion is None else self.camera_motion[frames],
            "warps": {method: warps[frames] for method, warps in self.warps.items()},
            "answers": answers_on(
                self.answers, range(self.length)[frames] if isinstance(frames, slice) else frames
            ),
            "detected": flags_at(self.detected, frames),
            "used": flags_at(self.used, frames),
        }
