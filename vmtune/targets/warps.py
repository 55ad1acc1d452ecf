"""The camera's motion as a library estimates it: computed once for a scene, and used in every trial."""

from collections.abc import Callable
from dataclasses import replace
from threading import Lock

import numpy as np

from vmtune.arrays import Floats, Pixels
from vmtune.errors import log
from vmtune.footage.images import Images
from vmtune.footage.store import Store, key_of
from vmtune.scene import Scene
from vmtune.scene.stepping import stepped
from vmtune.targets.libraries.base import Library, LibraryConfig

STILL = np.eye(2, 3)
LONGEST_WAIT = 1000
"""So many frames after the last box, no track is left to move."""
_computing = Lock()


def corners_of(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def warps_name(library: Library, name: str, values: LibraryConfig) -> str | None:
    method = library.compensation(name, values)
    return method and f"{library.name} {method}"


def warp_estimator(library: Library, name: str, values: LibraryConfig) -> Callable[[Pixels, Floats], Floats]:
    """Give the function from each frame in turn, and its boxes, to the warp that leads to it.

    Some methods ignore what lies under the boxes. Here those are all of them, so that no setting changes a warp.
    """
    attribute, method = library.compensator
    tracker = library.start(name, values | library.without_reid(values)).tracker
    estimate = getattr(getattr(tracker, attribute), method)
    return lambda image, boxes: np.array(estimate(image, corners_of(boxes).astype(np.float32)), np.float64)


def with_warps(scene: Scene, library: Library, name: str, values: LibraryConfig) -> Scene:
    """Add the warps that these settings use, where the footage and the library are at hand."""
    key, version = warps_name(library, name, values), library.installed_version()
    if key is None or key in scene.warps or scene.footage is None or version is None:
        return scene
    seen = stepped(scene)
    found = seen.detections
    steps = np.flatnonzero(found.start[1:] > found.start[(np.arange(seen.length) - LONGEST_WAIT).clip(0)])
    images, store = Images.of(seen, steps), Store(scene.footage)
    entry = f"warps-{key_of(key, version, images.frames, images.size, found.start, found.boxes)[:32]}"
    with _computing:
        if (known := store.rows(entry)) is None:
            log.info(f"{scene.name}: estimating the camera's motion with {key}; later runs reuse it")
            estimate = warp_estimator(library, name, values)
            rows = map(found.rows_of, steps.tolist())
            known = np.reshape(
                [estimate(image, found.boxes[own]) for image, own in zip(images.decoded(), rows)], (-1, 2, 3)
            )
            store.keep_rows(entry, known)
    warps = np.tile(STILL, (scene.length, 1, 1))
    warps[np.searchsorted(scene.in_footage(slice(None)), images.frames)] = known
    return replace(scene, warps=scene.warps | {key: warps})
