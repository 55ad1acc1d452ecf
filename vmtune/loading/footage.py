"""What a scene's footage adds to its files: size, rate and length, boxes, embeddings and camera motion."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Vectors
from vmtune.errors import InputError, doubt, muted, notice
from vmtune.footage.analysis import Pass, Placed
from vmtune.footage.options import COLOUR, GIVEN, JOINT, NO_REID, Reid
from vmtune.footage.playback import Playback
from vmtune.footage.source import Footage
from vmtune.formats.answers import AnswerFile
from vmtune.formats.classes import Scheme
from vmtune.formats.embeddings import unit_vectors
from vmtune.formats.frame_facts import with_frame_facts
from vmtune.formats.rows import Kind, Rows
from vmtune.formats.times import Timeline
from vmtune.formats.validation import frame_indices, refuse_past_length
from vmtune.loading.assembly import ASSUMED_FPS
from vmtune.loading.files import SceneFiles
from vmtune.loading.strides import boxes_of
from vmtune.paging import take
from vmtune.scene import Boxes, Scene
from vmtune.scene.answers import answers_on

MOST_OUTSIDE = 0.1
"""The share of boxes that may lie wholly off the image. Many may lie mostly off it, where people stand at its edge."""
RAW_FPS = 25.0
"""What FFmpeg, and so OpenCV and most players, assume for a video that states no rate."""


class Parts(NamedTuple):
    """A scene, read but not yet assembled."""

    files: SceneFiles
    found: Rows | None
    truth: Rows | None
    camera_motion: Floats | None = None
    embedder: dict[str, Any] | None = None
    frame_times: Floats | None = None
    is_rate_assumed: bool = False

    def scene(self) -> Scene:
        files, found, truth = self.files, self.found, self.truth
        if truth and files.length:
            refuse_past_length(truth, files.length, files.length_source)

        @cache
        def tracks() -> Boxes | None:
            return boxes_of(files.rows(files.tracks, Kind.TRACKS, found or truth)) if files.tracks else None

        scene = files.assemble(found, truth, 1 if files.length else getattr(tracks(), "length", 1))
        scene = replace(
            scene,
            camera_motion=self.camera_motion,
            embedder=self.embedder,
            frame_times=scene.frame_times if self.frame_times is None else self.frame_times,
            fps_is_assumed=scene.fps_is_assumed or self.is_rate_assumed,
        )
        if files.frame_facts and not files.footage:
            scene = with_frame_facts(scene, files.frame_facts)
        if files.answers:
            scene = replace(
                scene, answers=answers_on(AnswerFile(files.answers).answers(), range(scene.length))
            )
        return files.examined(scene, found, truth, tracks)

    def used_frames(self) -> Flags | None:
        """It needs the footage's length. Images without a stated rate have the usual one."""
        assert self.files.length
        timeline = Timeline(self.files.length, self.files.fps or ASSUMED_FPS, self.frame_times)
        return self.files.used_frames(timeline, self.truth)


def gather(files: SceneFiles, *, labels: bool, need_detections: bool, analyse: bool) -> Parts:
    """Unusable footage is refused where boxes or embeddings must come from it, and is otherwise left out."""
    problem = None
    if files.footage and not files.fault and (analyse or files.detector or not files.is_fully_stated):
        try:
            return with_footage(
                files, Footage(files.footage), labels=labels, need_detections=need_detections, analyse=analyse
            )
        except InputError as error:
            if files.detector:
                raise
            problem = error
    elif files.detector:
        raise InputError(files.fault or f"{files.name}: --detector needs footage: give it with --video")
    found, truth = files.read(labels=labels, need_detections=need_detections)
    if analyse and found is not None and (problem or files.reid):
        reid = source_of_embeddings(files, found.embeddings is not None)
        if reid.model not in (GIVEN, NO_REID):
            raise problem or InputError(
                f"{files.name}: {reid.model} embeddings need footage: give it with --video"
            )
    if problem:
        doubt(f"{problem}; going on without the footage")
    return _settled(Parts(files, found, truth))


def scale_to(footage: Footage, size: Any, found: Rows | None) -> Floats:
    """Return the footage's pixels for one of the boxes', across and down. Boxes that do not fit are refused."""
    own, displayed = footage.sizes
    shape, scale = "{}x{}".format(*own), np.divide(own, size)
    turned = "they fit it only if it is turned on its side, and vmtune turns frames upright by their metadata"
    # The displayed shape is looser, since players differ on whether the blank edges of analogue video count.
    if _stretch(own, size) > 0.02 and (own == displayed or _stretch(displayed, size) > 0.03):
        cause = turned if own[::-1] == tuple(size) else "check --size and seqinfo.ini"
        raise InputError(f"{footage.path} is {shape}, but the boxes are for {size[0]}x{size[1]}: {cause}")
    if found:
        low, high = found.boxes[:, :2] * scale, (found.boxes[:, :2] + found.boxes[:, 2:]) * scale
        outside, sideways = (((high < 0) | (low > sides)).any(axis=1).mean() for sides in (own, own[::-1]))
        if outside > MOST_OUTSIDE:
            cause = (
                turned if sideways < MOST_OUTSIDE / 5 else "give the size that they were found at with --size"
            )
            raise InputError(
                f"{outside:.0%} of the boxes lie off the {shape} frames of {footage.path}: {cause}"
            )
    if (scale != 1).any():
        notice(f"{footage.path} is {shape}, so the boxes are scaled to it from {size[0]}x{size[1]}")
    return scale


def _stretch(one: Any, other: Any) -> float:
    across, down = np.divide(one, other)
    return float(abs(across / down - 1))


def with_size(files: SceneFiles, footage: Footage) -> SceneFiles:
    stored, displayed = footage.sizes
    if not (files.size or files.detector) and stored != displayed:
        notice(
            "{} is anamorphic: boxes are taken in its stored {}x{} pixels, as OpenCV gives them; "
            "give --size {}x{} if they are in those that a player shows".format(
                footage.path, *stored, *displayed
            )
        )
    return replace(files, size=files.size or stored)


def with_playback(parts: Parts, footage: Footage, playback: Playback) -> Parts:
    """Add the footage's length and timing. A stated rate wins, and then the frames are evenly spaced."""
    for problem in playback.problems:
        doubt(f"{footage.path}: {problem}")
    if playback.starts_between_key_frames and parts.found and not parts.files.detector:
        _note_late_start(footage, playback.length, parts.found)
    files = _with_length(parts.files, footage, playback.length, parts.found)
    if files.fps and playback.fps and (playback.times or abs(files.fps / playback.fps - 1) > 0.01):
        own = f"{'uneven frames, mostly at ' if playback.times else ''}{playback.fps:g} fps"
        notice(f"{footage.path} has {own}, but times follow the {files.fps:g} fps of --fps or seqinfo.ini")
    if files.fps or footage.path.is_dir():
        return parts._replace(files=files)
    if not playback.fps:
        notice(f"{footage.path} states no frame rate; assuming {RAW_FPS:g}, which --fps overrides")
        return parts._replace(files=replace(files, fps=RAW_FPS), is_rate_assumed=True)
    parts = parts._replace(files=replace(files, fps=playback.fps))
    if playback.times is None:
        return parts
    assert files.length
    notice(
        f"{footage.path} has uneven frames, mostly at {playback.fps:g} fps and up to "
        f"{np.diff(playback.times).max():,.2f} s apart: events follow its timestamps, unless --fps is given"
    )
    beyond = playback.times[-1] + np.arange(1, files.length - playback.length + 1) / playback.fps
    return parts._replace(frame_times=np.append(playback.times, beyond)[: files.length + 1])


def _note_late_start(footage: Footage, count: int, found: Rows) -> None:
    cause = (
        f"{footage.path} is H.265 that starts between key frames: vmtune and OpenCV 5 count from the first "
        "key frame, but OpenCV 4 also counts grey frames before it"
    )
    if found.last_frame > count:
        raise InputError(
            f"{cause}, and the boxes go {found.last_frame - count:,} frames past its end; "
            "give --first-frame the number that they have at that key frame"
        )
    notice(f"{cause}; for its boxes, give --first-frame the number that they have at that key frame")


def _with_length(files: SceneFiles, footage: Footage, count: int, found: Rows | None) -> SceneFiles:
    if found and found.last_frame > count:
        raise InputError(
            f"{footage.path} ends after {count:,} frames, but the boxes go on to frame {found.last_frame:,}: "
            "it is cut, or is other footage"
        )
    if not files.length:
        return replace(files, length=count, length_source=f"the frames of {footage.path.name}")
    if files.length != count:
        doubt(f"{footage.path} has {count:,} frames, not the {files.length:,} of {files.length_source}")
    return files


def with_footage(
    files: SceneFiles, footage: Footage, *, labels: bool, need_detections: bool, analyse: bool
) -> Parts:
    """Read the scene's files and its footage, which must be usable."""
    files, detector = with_size(files, footage), files.detector
    found, truth = files.read(labels=labels, need_detections=need_detections and not detector)
    parts = Parts(files, found, truth)
    if not detector and (found is None or not analyse):
        if files.length and (files.fps or footage.path.is_dir()):
            return parts
        return with_playback(parts, footage, footage.skim() if files.is_partial else footage.playback())
    scale = scale_to(footage, files.size, found)
    reid = embedder_for(files, footage, found)
    expected = files.length or (found.last_frame if found else None)
    seen = planned_pass(parts, footage, scale).analyse(expected)
    if detector:
        found = detected_rows(seen.detections, scale, detector.model, footage.describe(detector)["names"])
        found = _with_vectors(found, seen.embeddings).where(found.frames <= (files.length or np.inf))
        parts = with_playback(parts._replace(found=found), footage, seen.playback)
    else:
        assert found is not None
        found = found.where(seen.frames[frame_indices(found).clip(None, len(seen.frames) - 1)])
        parts = with_playback(parts._replace(found=found), footage, seen.playback)
        found = _with_vectors(found, seen.embeddings)
    record = files.given_embedder() if reid.model == GIVEN else reid.record()
    if detector and reid.model == JOINT:
        record["digest"] = detector.record()["digest"]
    motion = in_scene(seen.camera_motion, footage.sizes.stored, scale, parts.files.length)
    return _settled(parts._replace(found=found, camera_motion=motion, embedder=record))


def _with_vectors(found: Rows, by_frame: Vectors | None) -> Rows:
    if by_frame is None:
        return found
    places = np.argsort(np.argsort(found.frames, kind="stable"))
    return replace(found, embeddings=by_frame if (np.diff(places) == 1).all() else take(by_frame, places))


def planned_pass(parts: Parts, footage: Footage, scale: Floats) -> Pass:
    files, found = parts.files, parts.found
    reid = embedder_for(files, footage, found)
    computed = None if reid.model in (GIVEN, JOINT, NO_REID) else reid
    with muted():
        used = with_playback(parts, footage, footage.skim()).used_frames() if files.is_partial else None
    if files.detector:
        return Pass(footage, files.detector, computed, used, files.stride or 1)
    assert found is not None
    return Pass(footage, placed_boxes(found, scale), computed, used)


def placed_boxes(found: Rows, scale: Floats) -> Placed:
    by_frame = np.argsort(found.frames, kind="stable")
    return Placed(frame_indices(found)[by_frame], found.boxes[by_frame] * np.tile(scale, 2))


def embedder_for(files: SceneFiles, footage: Footage, found: Rows | None) -> Reid:
    if files.detector:
        return source_of_embeddings(files, footage.describe(files.detector)["features"] > 0)
    return source_of_embeddings(files, found is not None and found.embeddings is not None)


def source_of_embeddings(files: SceneFiles, has_own: bool) -> Reid:
    own = (JOINT if files.detector else GIVEN) if has_own else None
    reid = files.reid or Reid(own or COLOUR)
    if reid.model in (GIVEN, JOINT) and reid.model != own:
        remedy = "--embeddings" if reid.model == GIVEN else "a --detector that embeds its boxes"
        raise InputError(
            f"{files.name} lacks the {reid.model} embeddings that --reid or the config names: give {remedy}"
        )
    return reid


def _settled(parts: Parts) -> Parts:
    if parts.found is None or parts.found.embeddings is None or parts.files.reid == Reid(NO_REID):
        found = None if parts.found is None else replace(parts.found, embeddings=None)
        return parts._replace(found=found, embedder=None)
    return parts._replace(embedder=parts.embedder or parts.files.given_embedder())


def detected_rows(table: Any, scale: Floats, model: str, names: list[str]) -> Rows:
    return Rows(
        origin=model,
        place=lambda _: model,
        format="mot",
        frames=table[:, 0] + 1,
        boxes=(table[:, 1:5] / np.tile(scale, 2)).round(2),
        scores=table[:, 5].round(5),
        classes=table[:, 6].astype(np.int64),
        scheme=Scheme(dict(enumerate(names))),
        embeddings=unit_vectors(table[:, 7:], len(table), model) if table.shape[1] > 7 else None,
        first_frame=1,
    )


def in_scene(motion: Floats, size: tuple[int, int], scale: Floats, length: Any) -> Floats:
    """Return the camera's motion in the boxes' pixels, for the scene's frames."""
    from vmtune.footage.camera import in_box_pixels

    whole = np.tile(np.eye(2, 3), (length, 1, 1))
    whole[: len(motion)] = motion[:length]
    return in_box_pixels(whole, size, scale)
