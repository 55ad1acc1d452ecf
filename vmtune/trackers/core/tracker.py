"""A tracker is its settings: one declaration gives each its default, limits, search range and help."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, Field, SerializationInfo, ValidationError, model_serializer, model_validator
from pydantic.fields import FieldInfo

from vmtune.arrays import NONE
from vmtune.errors import InputError, notice, unknown
from vmtune.footage import Reid
from vmtune.linking.frames import Selection
from vmtune.records import validated
from vmtune.scene import Scene, Tracks
from vmtune.scene.profile import Profile
from vmtune.scene.stepping import restored, stepped
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.core.engine import CompiledEngine, Engine, Values
from vmtune.trackers.core.state import ClipArrays, Kernel, Memory
from vmtune.trackers.core.stream import Stream
from vmtune.trackers.ranges import PARAMETERS, Choice, IfSet, Scores, Search
from vmtune.trackers.steps.settings import OFFLINE, Steps

FUSING = ("fuse_score", "fuse_first_associate")
"""The switches that multiply overlap by the score."""
UNLISTED = (*OFFLINE, "follow_camera")
"""Configs name these parameters only where they are in use."""


class TrackerFailure(InputError):
    """A user's tracker raised an error, hung or broke the protocol. Other settings may still work."""


class Tracker(BaseModel):
    """A tracker with its settings, which are the constructor's arguments. `vmtune trackers NAME` lists them.

    Example:
        >>> tracker = vmtune.ByteTrack(max_age=60, max_coast=5)
        >>> tracks = tracker.track(vmtune.load_scene("SCENE"))
    """

    model_config = PARAMETERS

    name: ClassVar[str]
    target: ClassVar[str | None] = None
    """The library whose tracker this is, in behaviour and in parameters."""
    kernel: ClassVar[Kernel]
    """`lifecycle.each_frame` around the tracker's step."""
    takes_steps: ClassVar[bool] = False
    needs_overlap: ClassVar[bool] = True
    """Whether a new track's second box must overlap its first."""
    gains_from_footage: ClassVar[bool] = False
    """Whether it uses embeddings and the camera's motion where there are any, without needing them."""
    usual_trials: ClassVar[int] = 300
    """The trials of each search where the user does not say. Few parameters need few."""
    usual_timeout: ClassVar[float | None] = None
    """The seconds that a tuning may take where the user gives neither `--trials` nor `--timeout`."""
    learned: ClassVar[tuple[str, ...]] = ()
    """These fields hold what tuning measured. They are no parameters, and a config has them as keys of their own."""

    added_steps: Steps = Field(default_factory=Steps)
    """Their parameters are given and shown beside the tracker's own, which replace those of the same name."""
    tuned_for: Conditions | None = None

    def track(self, scene: Scene) -> Tracks:
        """Run over a whole scene, and return the tracks. Settings that were tuned elsewhere are converted."""
        if self.tuned_for is None:
            seen, names = stepped(scene), scene.detections.class_names
            tracks = self.added_steps.repaired(self.make_engine().track(seen), seen)
            tracks = tracks if seen is scene else restored(tracks, scene, looks_ahead=self.is_offline)
            return replace(tracks, class_names=names) if names else tracks
        kept = self.tuned_for.rows_of_class(scene)
        if kept is None:
            return self.converted_to(Conditions.of(scene)).track(scene)
        merged = self.tuned_for.merged_classes if self.tuned_for.chosen_class else scene.merged_classes
        scene = replace(scene, detections=scene.detections.where(kept), merged_classes=merged)
        tracks = self.converted_to(Conditions.of(scene)).track(scene)
        rows = np.append(np.flatnonzero(kept), NONE)
        return replace(tracks, source=None if tracks.source is None else rows[tracks.source])

    def live(
        self, *, fps: float | None = None, size: tuple[int, int] | None = None, reid: str | Reid | None = None
    ) -> Stream:
        """Start tracking frame by frame.

        Args:
            fps: The stream's frame rate, where it may differ from the one that the settings were tuned for.
            size: The width and height of the image that the boxes are in. Default: that of the first frame.
            reid: What makes embeddings from the frames: `colour`, `none` or an ONNX model. Default: the one
                that the settings were tuned with, or `colour`.

        Returns:
            An object whose `update(detections, frame=image)` or `update(boxes, scores)` takes each frame in turn,
            and whose `flush()` ends the stream.

        Example:
            >>> live = vmtune.read_config("run/best.yaml").live()
            >>> live.update([[10, 20, 40, 80]], [0.9]).ids
        """
        self.added_steps.refuse_looking_ahead()
        now = validated(Conditions, {"fps": () if fps is None else fps, "sizes": (size,) if size else ()})
        return Stream(self, now, Reid(reid) if isinstance(reid, str) else reid)

    def converted_to(self, now: Conditions) -> Self:
        """Return the settings that mean on such footage what these meant where they were tuned."""
        if self.tuned_for is None:
            return self
        self.tuned_for.check_class(now)
        if self.score_settings() and (conflict := self.tuned_for.score_conflict(now)):
            raise conflict
        if changes := self.tuned_for.converted(self.parameter_values(), self.marks(), now):
            converted = ", ".join(
                f"{name} {getattr(self, name):g} becomes {changes[name]:g}" for name in changes
            )
            notice(f"the settings were tuned for another frame rate or image size, so {converted}")
        return self.changed(**changes, tuned_for=None)

    def changed(self, **values: Any) -> Self:
        """Return a validated copy with other values, as in `tracker.changed(max_age=60)`."""
        try:
            return self.model_validate(
                self.given_values() | self.learned_values() | {"tuned_for": self.tuned_for} | values
            )
        except ValidationError as error:
            fault = error.errors()[0]
            key = next((part for part in fault["loc"] if part != "added_steps"), "settings")
            if key in self.learned:
                place = " ".join(map(str, fault["loc"]))
                raise InputError(
                    f"{place}: {fault['msg'].lower()}; delete the {key}, or tune again"
                ) from None
            if fault["type"] == "extra_forbidden":
                raise unknown(
                    f"{self.target or ''} {self.name} parameter".lstrip(), key, self.parameters()
                ) from None
            raise InputError(f"{self.name} {key} = {fault['input']!r}: {fault['msg'].lower()}") from None

    # What a kind of tracker may override.

    def as_seen(self, scene: Scene) -> Scene:
        """The scene with the stride at which this tracker steps through it."""
        return scene

    def make_engine(self) -> Engine:
        return CompiledEngine(
            type(self).kernel,
            self.kernel_values(),
            self.kernel_memory,
            self.filtered_clip,
            self.follows_camera,
        )

    def kernel_values(self) -> Values:
        """What the kernel reads as `p`. Trackers that share a kernel give the same keys in the same order."""
        return self.parameter_values()

    @property
    def kernel_memory(self) -> Memory:
        return Memory()

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        """The detections as the kernel should see them. Rows stay in place, and so does the appearance memo."""
        return self.added_steps.filtered_clip(clip)

    @property
    def follows_camera(self) -> bool:
        return False

    @property
    def uses_reid(self) -> bool:
        """Whether it uses a Re-ID model's embeddings where there are any, but never vmtune's colours."""
        return False

    @property
    def is_offline(self) -> bool:
        return bool(self.added_steps.looking_ahead())

    @property
    def reads_scores(self) -> bool:
        return bool(self.score_settings())

    def selection_on(self, scene: Scene) -> Selection | None:
        """Return the same as `track`, if that is a selection from a pass that other settings share."""
        return None

    def calibrated_on(self, scene: Scene) -> Self:
        """Return settings that start from what can be measured on this camera's footage."""
        return self

    def lesson_from(self, scene: Scene) -> Any:
        """Return what this scene's labels have to teach, or None."""
        return None

    def taught_by(self, lessons: Sequence[Any]) -> Self:
        """Return settings that follow the conventions of the labels that gave these lessons."""
        return self

    def origin(self) -> dict[str, str]:
        """The keys by which a config finds this tracker again."""
        return {"tracker": self.name} | ({"target": self.target} if self.target else {})

    def prepared(self, scene: Scene) -> Scene:
        """Add what every trial needs from the footage, so that the scene's clips carry it to the workers."""
        return scene

    def caveats(self, scene: Scene) -> list[str]:
        """Say which of the settings cannot take effect on this scene."""
        if self.follows_camera and scene.camera_motion is None:
            return ["follow_camera is on, but without footage the camera is taken to be still"]
        return []

    def searched(self) -> dict[str, Search | Choice]:
        """The parameters that tuning may change, with their ranges."""
        return {name: mark for name, mark in self.marks().items() if not self.is_absent(name)}

    def fitted_to(self, profile: Profile) -> Self:
        """Move default score thresholds, which assume scores in 0..1, to the scene's own scale.

        A default of 0.3 then lies 30% of the way from the lowest score to the median. Such scores are no
        probabilities, so overlap is not multiplied by them. Values that were given stay as they are.
        """
        fields, given = self.parameters(), self.given_values().keys()
        usual = {
            name: fields[name].default
            for name, mark in self.searched().items()
            if isinstance(mark, Scores) and fields[name].default is not None
        }
        if profile.has_unit_scores and max(usual.values(), default=-1) < profile.highest_score:
            return self
        low, span = profile.lowest_score, profile.median_score - profile.lowest_score
        moved = {name: low + share * span for name, share in usual.items() if name not in given}
        if moved:
            notice(
                f"scores run from {low:g} to {profile.highest_score:g}, so {self.name} starts from "
                + ", ".join(f"{name} {value:.4g}" for name, value in moved.items())
            )
        moved |= dict.fromkeys(fields.keys() & set(FUSING) - given, False)
        return self.changed(**moved) if moved else self

    # Parameters, as one flat list.

    @classmethod
    @cache
    def parameters(cls) -> dict[str, FieldInfo]:
        """The declarations, in the order in which users see them: the tracker's own, then the steps'."""
        own = {
            name: field
            for name, field in cls.model_fields.items()
            if name not in (*Tracker.model_fields, *cls.learned)
        }
        steps = Steps.model_fields if cls.takes_steps else {}
        return {name: own[name] for name in own if name not in steps} | {
            name: own.get(name, field) for name, field in steps.items()
        }

    @classmethod
    @cache
    def step_names(cls) -> frozenset[str]:
        return frozenset(cls.parameters().keys() - cls.model_fields.keys())

    @classmethod
    def marks(cls) -> dict[str, Search | Choice]:
        return {
            name: mark
            for name, field in cls.parameters().items()
            for mark in field.metadata
            if isinstance(mark, Search | Choice)
        }

    def parameter_values(self) -> Values:
        values = vars(self.added_steps) | vars(self)
        return {name: values[name] for name in self.parameters()}

    def given_values(self) -> Values:
        """The parameters that were set, as opposed to left at their defaults."""
        own = self.model_fields_set.difference(Tracker.model_fields, self.learned)
        steps = self.added_steps
        return {name: vars(steps)[name] for name in steps.model_fields_set} | {
            name: vars(self)[name] for name in own
        }

    def learned_values(self) -> Values:
        return {name: vars(self)[name] for name in self.learned if vars(self)[name]}

    def pinned(self) -> Self:
        """Return a copy in which every value counts as given, so that it means the same on any scene."""
        return self.changed(**self.parameter_values())

    def score_settings(self) -> list[str]:
        """The parameters in use that depend on the scale of the scores."""
        thresholds = (name for name, mark in self.marks().items() if isinstance(mark, Scores))
        values = self.parameter_values()
        return [
            name
            for name in (*thresholds, *FUSING)
            if values.get(name) is not None and values[name] is not False
        ]

    def is_absent(self, name: str) -> bool:
        """Whether the parameter belongs to an optional part that is left out."""
        return getattr(self, name) is None and IfSet() in self.parameters()[name].metadata

    @property
    def needs_embeddings(self) -> bool:
        return self.kernel_memory.embeddings or self.added_steps.merge_distance is not None

    @model_validator(mode="before")
    @classmethod
    def _gather_steps(cls, values: Any) -> Any:
        if not isinstance(values, Mapping) or not (names := cls.step_names().intersection(values)):
            return values
        own = {name: value for name, value in values.items() if name not in names}
        return own | {"added_steps": {name: values[name] for name in names}}

    @model_serializer
    def _flattened(self, info: SerializationInfo) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.parameter_values().items()
            if not (value is None and name in UNLISTED) and name not in (info.exclude or ())
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tracker) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[Any, ...]:
        return *self.origin().values(), frozenset(self.model_dump().items()), *self.learned_values().values()

    def __repr_args__(self) -> Any:
        return self.model_dump().items()

    if not TYPE_CHECKING:  # it would hide every misspelt attribute from mypy

        def __getattr__(self, name: str) -> Any:
            if name in type(self).step_names():
                return getattr(self.added_steps, name)
            return super().__getattr__(name)
