"""Running a scene through the installed library, with a config file as its user would load it."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

import numpy as np

from vmtune.arrays import Floats, Pixels, as_floats
from vmtune.errors import InputError
from vmtune.footage.images import Images
from vmtune.scene import Scene, Tracks, number_ids
from vmtune.scene.stepping import restored, stepped
from vmtune.targets.libraries import ultralytics
from vmtune.targets.model_track import model_track
from vmtune.targets.running import LibraryEngine, Running, one_line
from vmtune.targets.surroundings import has_reid, inside
from vmtune.targets.tracker import TargetTracker

UNMASKED = (None, "sparseOptFlow", "ecc")
"""Ultralytics' ways of compensating in which no setting changes a warp."""


def library_tracks(tracker: TargetTracker, config: Path, scene: Scene) -> Tracks:
    """What the installed library makes of the scene with this config file."""
    if (seen := stepped(scene)) is not scene:
        return restored(library_tracks(tracker, config, seen), scene)
    try:
        if takes_model_track(tracker, scene):
            conf = ultralytics.needed_conf(tracker.parameter_values())
            return tracks_of(model_track(scene, images_of(scene, is_read=tracker.compensates), config, conf))
        return inside(tracks_of(_driven(tracker, config, scene)), tracker.make_engine().cut_size(scene.size))
    except Exception as error:
        raise InputError(
            f"{tracker.target} could not replay {config} on {scene.name}: {one_line(error)}"
        ) from error


def takes_model_track(tracker: TargetTracker, scene: Scene) -> bool:
    """Otherwise the tracker is called directly, with the warps and the embeddings that tuning used."""
    scores, method = scene.detections.scores, tracker.library.compensation(tracker.name, vars(tracker))
    return (
        tracker.library == ultralytics.LIBRARY
        and scene.size is not None
        and bool(((scores >= 0) & (scores <= 1)).all())
        and not tracker.uses_reid
        and method in UNMASKED
        and (method is None or scene.footage is not None)
    )


def images_of(scene: Scene, *, is_read: bool) -> Iterator[Pixels]:
    """Blank ones will do for a tracker that does not read them."""
    if is_read and scene.footage:
        return Images.of(scene).decoded()
    return repeat(np.zeros((*(scene.size or (1, 1))[::-1], 3), np.uint8), scene.length)


def tracks_of(frames: Iterable[dict[int, Floats]]) -> Tracks:
    shown = [*frames]
    return Tracks.from_rows(
        np.repeat(np.arange(len(shown)), [*map(len, shown)]),
        len(shown),
        boxes=np.reshape([box for own in shown for box in own.values()], (-1, 4)),
        **number_ids(np.array([number for own in shown for number in own], np.int64)),
    )


def _driven(tracker: TargetTracker, config: Path, scene: Scene) -> Iterator[dict[int, Floats]]:
    library, values = tracker.library, tracker.library.load(tracker.name, config)
    values |= {} if has_reid(scene) else library.without_reid(values)
    job = LibraryEngine(library, tracker.name, values).job(tracker.make_engine().fed(scene))
    running, found = Running(library, tracker.name, **job.parameters), job.detections
    for rows in map(found.rows_of, range(found.length)):
        vectors = None if found.embeddings is None else as_floats(found.embeddings[rows])
        yield running.update(found.boxes[rows], found.scores[rows], vectors)
