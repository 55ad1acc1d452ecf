"""Tracking a video or a stream of any length: each frame goes through the live tracker, and its rows are written."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from threading import Event

import numpy as np

from vmtune.arrays import NONE
from vmtune.configs.scenes import source_for
from vmtune.errors import InputError, notice, unknown
from vmtune.evaluation.tracking import doubt_no_tracks, ready_for, uses_footage
from vmtune.footage.decoding import pictures
from vmtune.footage.detector import OnnxDetector
from vmtune.footage.options import GIVEN, JOINT, NO_REID
from vmtune.footage.streams import VideoStream
from vmtune.formats.classes import Scheme
from vmtune.formats.track_writers import FrameRows, Written, write_as_they_come, write_when_complete
from vmtune.loading import SceneFiles
from vmtune.loading.footage import RAW_FPS, detected_rows, source_of_embeddings
from vmtune.loading.video import Video
from vmtune.outputs import Output
from vmtune.progress import reporting
from vmtune.scene.profile import Profile
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.core.exchange import Found, Tracked
from vmtune.trackers.user.tracker import UserTracker

type Groups = tuple[tuple[int, ...], ...]

NO_SUCH_CLASS = -2
"""It stands in a list of classes to keep that may be empty, since an empty one keeps them all."""


def track_video(files: SceneFiles, tracker: Tracker, output: Output) -> Written | None:
    """Write what `track` gives, in level memory.

    Returns None, and writes nothing, where the scene must be loaded whole or its footage is not needed.
    """
    files = source_for(tracker, files)
    if not _can_go_frame_by_frame(files, tracker):
        return None
    try:
        video = Video(files, embeds=uses_footage(tracker))
        if video.brings_embeddings or (scene := video.survey()).detected is not None:
            return None
    except InputError:
        if files.detector:
            raise
        return None  # a scene whose detections have their own embeddings goes on without unusable footage
    if tracker.needs_embeddings and not video.has_embeddings:
        return None  # `track` names the remedy
    profile = replace(Profile.of(scene), negative_distance=1.0 if video.has_embeddings else None)
    tracker, found, merged = ready_for(tracker, scene, profile), scene.detections, scene.merged_classes
    if files.detector:
        kept, merged = _classes_of_detector(files, tracker, found.class_names, merged)
    rows = tracker.tuned_for.rows_of_class(scene) if tracker.tuned_for else None
    seen = scene if rows is None else replace(scene, detections=found.where(rows))
    if not files.detector:
        kept = () if (own := seen.detections.classes) is None else (*np.unique(own).tolist(), NO_SUCH_CLASS)
    running = tracker.converted_to(Conditions.of(seen)).pinned()
    live = running.changed(tuned_for=Conditions(class_numbers=kept, merged_classes=merged)).live(
        fps=scene.fps, size=scene.size, reid=NO_REID
    )
    assert files.footage
    images = (own.bgr for own in pictures(files.footage)) if live.looks_at_frames else iter(())

    def tracked() -> Iterator[Tracked]:
        with reporting(f"tracking {scene.name}") as progress:
            for done, frame in enumerate(video.frames(), 1):
                yield live.update(
                    Found(frame.boxes, frame.scores, frame.classes),
                    embeddings=frame.embeddings,
                    camera_motion=frame.camera_motion,
                    frame=next(images, None),
                )
                progress(done, video.length)
        yield from live.flush()

    written = write_when_complete(_rows_of(tracked()), output, found.class_names, merged)
    if not written.boxes:
        doubt_no_tracks(tracker, scene)
    return written


def _can_go_frame_by_frame(files: SceneFiles, tracker: Tracker) -> bool:
    """A user's tracker runs in a process of its own, which takes the whole scene."""
    computes = uses_footage(tracker) and (
        files.reid.model not in (GIVEN, NO_REID) if files.reid else not files.embeddings
    )
    return (
        bool(files.footage and not files.fault and (files.detector or computes))
        and (files.start, files.end, files.budget) == (None,) * 3
        and files.stride in (None, 1)
        and not (tracker.added_steps.looking_ahead() or tracker.uses_reid or isinstance(tracker, UserTracker))
    )


def track_stream(
    stream: VideoStream, files: SceneFiles, tracker: Tracker, output: Output, stop: Event
) -> Written:
    """Detect and track until the stream ends or `stop` is set. `files` has the options, such as the detector."""
    files = source_for(tracker, files)
    _refuse_for_streams(stream, files)
    assert files.detector
    tracker.added_steps.refuse_looking_ahead()
    detector, stride = OnnxDetector(files.detector), files.stride or 1
    detector.network.announce()
    names, reid = dict(enumerate(detector.names)), source_of_embeddings(files, detector.features > 0)
    tuned_for = tracker.tuned_for or Conditions()
    kept, merged = _classes_of_detector(
        files, tracker, names, tuned_for.merged_classes if files.merge_classes else ()
    )
    classes = {"class_number": None, "class_numbers": kept, "merged_classes": merged}
    tracker = tracker.changed(tuned_for=tuned_for.model_copy(update=classes))

    def tracked() -> Iterator[Tracked]:
        live = None
        with reporting(f"tracking {stream.name}") as progress:
            for frame, picture in islice(enumerate(stream.pictures(stop)), 0, files.length, stride):
                if live is None:
                    live = tracker.live(fps=_rate_of(stream, files) / stride, size=files.size, reid=reid)
                table, scale = (
                    np.insert(detector.detect(picture), 0, frame, axis=1),
                    np.divide(picture.size, files.size or picture.size),
                )
                found = detected_rows(table, scale, detector.network.name, detector.names)
                yield live.update(
                    Found(found.boxes, found.scores, found.classes),
                    embeddings=found.embeddings if reid.model == JOINT else None,
                    frame=picture.bgr,
                )
                progress(frame + 1, files.length)
        yield from live.flush() if live else ()

    return write_as_they_come(
        _rows_of(tracked(), stride), output, names, is_one_class=1 in (len(kept), len(names))
    )


def _refuse_for_streams(stream: VideoStream, files: SceneFiles) -> None:
    if not files.detector:
        raise InputError(
            f"{stream.name} is a stream, whose boxes must come from a model: give it with --detector"
        )
    for option in ("start", "end", "budget"):
        if getattr(files, option) is not None:
            raise InputError(
                f"--{option} needs a video, and {stream.name} is a stream: --length ends it after so many frames"
            )
    files.refuse_nonsense()


def _rate_of(stream: VideoStream, files: SceneFiles) -> float:
    if not (files.fps or stream.fps):
        notice(f"{stream.name} states no frame rate; assuming {RAW_FPS:g}, which --fps overrides")
    return files.fps or stream.fps or RAW_FPS


def _classes_of_detector(
    files: SceneFiles, tracker: Tracker, names: Mapping[int, str], merged: Groups
) -> tuple[tuple[int, ...], Groups]:
    """The classes to keep, or none for all, and those to merge. They follow from the names, since any may yet come."""
    if wanted := files.wanted_class:
        kept = (*Scheme(names).chosen(wanted),)
        if names and not kept:
            raise unknown("class", wanted, names.values())
        if not kept:
            notice(
                f"the detector names no classes, so every box is taken as {wanted}; --detection-class takes a number"
            )
        return kept, (tuple(dict.fromkeys(own for own in chain(*merged, kept) if own in kept)),) if kept[
            1:
        ] else ()
    tuned_for = tracker.tuned_for
    if not tuned_for or not tuned_for.main_classes or files.object_class or files.detection_class:
        return (), merged
    named = tuple(number for number, name in names.items() if name in tuned_for.main_classes)
    return (named if names else tuned_for.kept_numbers) or (NO_SUCH_CLASS,), merged


def _rows_of(results: Iterable[Tracked], stride: int = 1) -> Iterator[FrameRows]:
    for own in results:
        if own.frame:
            is_detected = own.rows != NONE
            yield FrameRows(
                (own.frame - 1) * stride + 1,
                own.ids,
                own.boxes,
                own.classes,
                is_detected,
                own.tracked_classes,
            )
