"""The API takes a scene as a path, as its files, already loaded, or made of arrays."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from vmtune.errors import InputError, notice
from vmtune.formats.embeddings import unit_vectors
from vmtune.formats.reading import BoxSource
from vmtune.formats.registry import Reading
from vmtune.formats.rows import Kind
from vmtune.formats.validation import to_tracks
from vmtune.loading.assembly import ASSUMED_FPS, SceneFacts
from vmtune.loading.files import SceneFiles
from vmtune.loading.folder import find_scenes
from vmtune.loading.footage import gather
from vmtune.loading.strides import in_own_frames
from vmtune.scene import Scene, Tracks

SceneSource = str | Path | SceneFiles | Scene
USUAL_MINUTES = 20


def files_or_scenes(given: SceneSource | Sequence[SceneSource]) -> list[SceneFiles | Scene]:
    """List the scenes that are given, without loading any."""
    found: list[SceneFiles | Scene] = []
    for source in [given] if isinstance(given, SceneSource) else given:
        found += [source] if isinstance(source, SceneFiles | Scene) else find_scenes([source])
    if not found:
        raise InputError("name at least one scene")
    return found


def load(source: SceneFiles | Scene, *, labels: bool = True, analyse: bool = True) -> Scene:
    if isinstance(source, Scene):
        return source if labels or source.labels is None else replace(source, labels=None)
    need_detections = not (source.tracks and source.labels and labels)
    parts = gather(source, labels=labels, need_detections=need_detections, analyse=analyse)
    return parts.scene()


def with_usual_budget(source: SceneFiles | Scene) -> SceneFiles | Scene:
    """Tuning gains little from hours of video, and decoding them would be most of its time."""
    if isinstance(source, Scene) or source.budget is not None or not (playback := source.skimmed()):
        return source
    seconds = playback.length / (source.fps or playback.fps or ASSUMED_FPS)
    if seconds <= 60 * USUAL_MINUTES:
        return source
    notice(
        f"{source.name}: at most {USUAL_MINUTES} minutes of its footage are used; --budget gives more, or all"
    )
    return replace(source, budget=f"{USUAL_MINUTES}min")


def one_source(source: SceneSource) -> SceneFiles | Scene:
    found = files_or_scenes(source)
    if len(found) > 1:
        raise InputError(f"{source} holds {len(found)} scenes: name one of them")
    return found[0]


def load_scene(source: SceneSource, *, labels: bool = True, analyse: bool = True) -> Scene:
    """Read one scene, so that several calls can share it.

    Args:
        source: A MOTChallenge folder, a video, or `SceneFiles` that name each part.
        labels: Whether to read the labels. With False, their file is never opened.
        analyse: Whether to compute embeddings and camera motion from any footage.

    Returns:
        The validated scene. What is assumed or looks wrong is logged.

    Example:
        >>> scene = vmtune.load_scene("MOT17/train/MOT17-02-FRCNN")
    """
    return load(one_source(source), labels=labels, analyse=analyse)


def make_scene(
    detections: BoxSource,
    labels: BoxSource = None,
    *,
    embeddings: ArrayLike | None = None,
    name: str = "scene",
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    length: int | None = None,
    object_class: str | None = None,
    boxes: str | None = None,
    stride: int | None = None,
    labelled: str | None = None,
    merge_classes: bool = True,
) -> Scene:
    """Make a scene from arrays, data frames or loose files.

    Args:
        detections: A matrix of MOTChallenge columns, a data frame or a file. Frames count from 1.
        labels: The ground truth, in any of the same forms.
        embeddings: A matrix with a row for each detection, in the detections' order.
        name: What the scene is called in tables and messages.
        fps: The frame rate. Default: the format's usual one, or 30.
        size: The image's width and height.
        length: The number of frames. Default: up to the last box.
        object_class: The class to keep, by name or number. Several, as in `car,truck`, are tracked as one.
        boxes: The form of both sets of boxes: `xywh`, `xyxy` or `cxcywh`, with an `n` at the end for shares
            of the image's size.
        stride: The detector saw one frame in so many. Default: told from the boxes.
        labelled: `all`, or the times that have labels, as in `0-60,2:00-2:30`. Default: told from the boxes.
        merge_classes: Track as one the classes that the detector gives one object in turn.

    Returns:
        The validated scene.

    Example:
        >>> rows = np.array([[1, -1, 10, 20, 30, 60, 0.9], [2, -1, 12, 20, 30, 60, 0.8]])
        >>> scene = vmtune.make_scene(rows, fps=25, size=(640, 480))
    """
    reading = Reading(boxes=boxes)
    facts = SceneFacts(
        name=name,
        fps=fps,
        size=size,
        length=length,
        object_class=None if object_class is None else str(object_class),
        detection_reading=reading,
        label_reading=reading,
        stride=stride,
        labelled=labelled,
        merge_classes=merge_classes,
    )
    found = facts.rows(detections, Kind.DETECTIONS)
    if embeddings is not None:
        found = replace(found, embeddings=unit_vectors(embeddings, len(found), "the embeddings"))
    truth = None if labels is None else facts.rows(labels, Kind.LABELS, found)
    found = in_own_frames(found, truth, length, stride)
    return facts.examined(facts.assemble(found, truth), found, truth)


def read_tracks(
    source: BoxSource,
    length: int,
    *,
    size: tuple[int, int] | None = None,
    object_class: str | None = None,
    format: str | None = None,
    boxes: str | None = None,
    first_frame: int | None = None,
) -> Tracks:
    """Read a tracker's output.

    Args:
        source: A file, a matrix of MOTChallenge columns or a data frame.
        length: The number of frames in the scene.
        size: The image's width and height, for boxes that are given in shares of it.
        object_class: The one class to keep, by name or number.
        format: The file's format, such as `kitti`, in place of a guess.
        boxes: `xywh`, `xyxy` or `cxcywh`, with an `n` at the end for shares of the image's size.
        first_frame: The number that the source gives the first frame.

    Returns:
        The validated tracks, which `evaluate` scores.

    Example:
        >>> vmtune.evaluate(scene, vmtune.read_tracks("tracks.txt", scene.length))
    """
    facts = SceneFacts(
        name="the tracks",
        size=size,
        length=length,
        length_source="the scene",
        object_class=object_class,
        track_reading=Reading(format, boxes, first_frame),
    )
    return to_tracks(facts.of_class(facts.rows(source, Kind.TRACKS), is_known=False), length)
