"""A user's class behind the `Tracker` interface, with the steps around it."""

import inspect
import sys
from annotationlib import Format
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

import numpy as np
from pydantic import create_model

from vmtune.errors import InputError
from vmtune.footage.images import Images
from vmtune.scene import Detections, Scene, Tracks, number_ids
from vmtune.trackers.core.engine import Engine, bare_clip
from vmtune.trackers.core.state import Memory
from vmtune.trackers.core.tracker import Tracker
from vmtune.trackers.ranges import Choice, Search
from vmtune.trackers.steps.settings import Steps
from vmtune.trackers.user.live import LiveUserTracker
from vmtune.trackers.user.pool import run_apart
from vmtune.trackers.user.relay import bridged
from vmtune.trackers.user.source import Source
from vmtune.trackers.user.worker import Job

TIMEOUT = 10.0
TUNING_SECONDS = 600.0
"""For a tracker that looks at pixels, whose usual trials would take hours."""
_loading = RLock()


class UserTracker(Tracker):
    takes_steps, needs_overlap = True, False
    source: ClassVar[Source]
    user_class: ClassVar[type]
    wants_embeddings: ClassVar[bool]
    wants_image: ClassVar[bool] = False
    timeout: ClassVar[float]

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.source, self.given_values() | {"tuned_for": self.tuned_for})

    def origin(self) -> dict[str, str]:
        return {"tracker": f"{self.source.path}:{self.source.class_name}", "digest": self.source.digest}

    def as_seen(self, scene: Scene) -> Scene:
        """One that looks at pixels also steps on the frames that the detector skipped."""
        if not self.wants_image:
            return scene
        if scene.footage is None:
            raise InputError(
                f"{self.name} looks at pixels, but {scene.name} has no footage: give it with --video, "
                "or add video.mp4 to its folder"
            )
        return scene if scene.detected is None else replace(scene, stride=1.0, detected=None)

    def track(self, scene: Scene) -> Tracks:
        return super().track(self.as_seen(scene))

    @property
    def kernel_memory(self) -> Memory:
        return Memory(embeddings=self.wants_embeddings)

    def make_engine(self) -> Engine:
        steps = self.step_names()
        arguments = {name: value for name, value in self.parameter_values().items() if name not in steps}
        return _UserEngine(type(self), arguments, self.added_steps)


@dataclass(frozen=True)
class _UserEngine:
    tracker: type[UserTracker]
    arguments: dict[str, Any]
    steps: Steps

    def track(self, scene: Scene) -> Tracks:
        steps, embeddings = self.steps, scene.appearance.vectors if self.tracker.wants_embeddings else None
        tracks = self._by_class(
            replace(scene.detections, embeddings=embeddings).where(steps.kept(bare_clip(scene))),
            Images.of(scene) if self.tracker.wants_image else None,
        )
        return bridged(tracks, steps) if steps.max_coast or steps.relink_wait else tracks

    def live(self, fps: float | None) -> LiveUserTracker:
        start = partial(self.tracker.user_class, **self.arguments)
        return LiveUserTracker(
            start,
            self.steps,
            wants_embeddings=self.tracker.wants_embeddings,
            wants_image=self.tracker.wants_image,
        )

    def _by_class(self, found: Detections, images: Images | None) -> Tracks:
        """Run one instance of the user's class for each class of object."""
        kinds = np.unique(found.classes) if found.classes is not None and len(found) else None
        parts = [found] if kinds is None else [found.where(found.classes == kind) for kind in kinds]
        runs = [
            run_apart(self.tracker.source, Job(self.arguments, part, self.tracker.timeout, images))
            for part in parts
        ]
        frames, ids, boxes = map(np.concatenate, zip(*runs))
        part = np.repeat(np.arange(len(runs)), [len(rows.ids) for rows in runs])
        taken = np.cumsum([0, *(rows.ids.max(initial=0) for rows in runs)])
        classes = None if kinds is None else kinds[part]
        return Tracks.from_rows(
            frames, found.length, boxes=boxes, classes=classes, **number_ids(ids + taken[part])
        )


def user_tracker(source: Source) -> type[UserTracker]:
    """A `Tracker` whose fields are the parameters of the class's constructor."""
    with _loading:  # threads may unpickle one tracker at once, and loading changes sys.path
        return _adapted(source)


@cache
def _adapted(source: Source) -> type[UserTracker]:
    path, name = sys.path.copy(), f"{Path(source.path).name}:{source.class_name}"
    try:
        with TemporaryDirectory(prefix="vmtune-") as scratch:
            given = source.load(Path(scratch))
    finally:
        sys.path[:] = path
    if not callable(getattr(given, "update", None)):
        raise InputError(f"{name} needs a method update(boxes, scores, embeddings)")
    try:
        fields = _declared(given)
        made = create_model(source.class_name, __base__=UserTracker, __doc__=given.__doc__, **fields)
        made.timeout = float(getattr(given, "timeout", TIMEOUT))
        made.model_rebuild()
    except (NameError, TypeError, ValueError) as error:
        raise InputError(f"{name}: {str(error).splitlines()[0]}") from None
    made.name, made.source, made.user_class = name, source, given
    made.wants_embeddings = bool(getattr(given, "needs_embeddings", False))
    if getattr(given, "needs_image", False):
        _check_takes_image(given, name)
        made.wants_image, made.usual_timeout = True, TUNING_SECONDS
    return made


def _check_takes_image(given: Any, name: str) -> None:
    parameters = inspect.signature(given.update, annotation_format=Format.STRING).parameters
    if "image" not in parameters and all(own.kind != own.VAR_KEYWORD for own in parameters.values()):
        raise InputError(
            f"{name} sets needs_image, so it needs a method update(boxes, scores, embeddings, image)"
        )


def _declared(given: type) -> dict[str, Any]:
    """Each parameter whose default is a plain value. The others stay at their defaults."""
    fields = {}
    for name, parameter in inspect.signature(given, eval_str=True).parameters.items():
        default, annotation = parameter.default, parameter.annotation
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if default is parameter.empty:
            raise ValueError(f"its parameter {name} needs a default")
        if not isinstance(default, bool | int | float | str | None):
            continue
        if name in {*dir(UserTracker), *UserTracker.__class_vars__, *Tracker.model_fields} or name.startswith(
            "_"
        ):
            raise ValueError(f"vmtune uses the name {name} itself: rename that parameter")
        if annotation is parameter.empty:
            annotation = Any if default is None else float | int if type(default) is int else type(default)
        _check_marks(name, annotation)
        fields[name] = annotation, default
    return fields


def _check_marks(name: str, annotation: Any) -> None:
    kind, *marks = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    for mark in marks:
        if mark is Choice or (isinstance(mark, type) and issubclass(mark, Search)):
            raise ValueError(f"{name}: write {mark.__name__}(...), with brackets")
        if isinstance(mark, Choice) and kind is not bool and get_origin(kind) is not Literal:
            raise ValueError(f"{name}: Choice() is for a bool or a Literal")
        if isinstance(mark, Search) and not {int, float} & {kind, *get_args(kind)}:
            raise ValueError(f"{name}: a range is for an int or a float")
        if isinstance(mark, Search) and (not mark.low < mark.high or (mark.log and mark.low <= 0)):
            raise ValueError(f"{name}: a range needs low < high, and low > 0 on a log scale")


def _rebuilt(source: Source, values: dict[str, Any]) -> UserTracker:
    return user_tracker(source)(**values)
