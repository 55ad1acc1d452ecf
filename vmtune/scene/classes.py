"""What a detector's classes are worth: those that it mixes up, and those of the objects that matter."""

from collections import Counter
from dataclasses import replace

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.errors import notice
from vmtune.scene.boxes import Detections, Labels, Role
from vmtune.scene.overlap import boxes_in, ious, shared_areas, thinned
from vmtune.scene.scene import Scene
from vmtune.scene.stepping import stepped

FRAMES = 200
LEAST_FLICKERS, FLICKER_SHARE = 4, 0.03
"""Of the steps of the rarer class."""
FEWEST_CLASSES = 3
"""A detector that finds fewer was made or set for these objects."""
LEAST_SHARE = 0.05
"""Of the boxes that count for the commonest class."""
# fmt: off
NEVER_MAIN = frozenset({
    "backpack", "bench", "chair", "couch", "dining table", "fire hydrant", "handbag", "parking meter", "potted plant",
    "stop sign", "suitcase", "tie", "traffic light", "tv", "umbrella",
})
# fmt: on
"""COCO's furniture seems to move under a moving camera, and luggage only moves with its owner."""


def flickering_classes(found: Detections) -> tuple[tuple[int, ...], ...]:
    """Group the classes that one object is called in turn. Each group begins with its commonest."""
    if found.classes is None or not len(found) or not np.ptp(found.classes):
        return ()
    filled, steps = found.filled_frames, Counter[tuple[int, int]]()
    for frame, later in thinned(np.column_stack([filled[:-1], filled[1:]]), FRAMES):
        overlap = ious(boxes_in(found, frame), boxes_in(found, later))
        own, other = _classes_in(found, frame), _classes_in(found, later)
        # A rider and a bicycle overlap too, but each has a box of its own class to go on with.
        preferred = np.where((own[:, None] == other) & (overlap > 0.3), 1 + overlap, overlap)
        rows = np.flatnonzero(preferred.argmax(axis=0)[preferred.argmax(axis=1)] == np.arange(len(own)))
        rows = rows[preferred.max(axis=1)[rows] > 0.6]
        steps.update(zip(own[rows].tolist(), other[preferred.argmax(axis=1)[rows]].tolist()))
    groups = {number: {number} for pair in steps for number in pair}
    for one, two in steps:
        least = max(LEAST_FLICKERS, FLICKER_SHARE * min(steps[one, one], steps[two, two]))
        if min(one, two) >= 0 and steps[one, two] + steps[two, one] >= least:
            joined = groups[one] | groups[two]
            groups |= dict.fromkeys(joined, joined)
    return tuple(sorted({commonest_first(found, group) for group in groups.values() if len(group) > 1}))


def commonest_first(found: Detections, numbers: set[int]) -> tuple[int, ...]:
    return tuple(sorted(sorted(numbers), key=lambda number: -np.count_nonzero(found.classes == number)))


def class_name(found: Detections, number: int) -> str:
    return found.class_names.get(number, str(number))


def with_main_classes(scene: Scene) -> Scene:
    """Keep the classes that lie on the labels or, without any, those whose objects move by themselves."""
    found = scene.detections
    if scene.object_class or scene.detection_class or scene.main_classes or found.classes is None:
        return scene
    numbers, counts = np.unique(found.classes, return_counts=True)
    if len(numbers) < FEWEST_CLASSES:
        return scene
    seen = stepped(scene)
    votes = _moving(seen) if seen.labels is None else _on_labels(seen.detections, seen.labels)
    main = {number for number, count in votes.items() if count >= LEAST_SHARE * max(votes.values())}
    main |= {number for group in scene.merged_classes if group[0] in main for number in group}
    if not main or main >= {*numbers.tolist()}:
        return scene

    def listed(is_listed: Flags) -> str:
        order = np.flatnonzero(is_listed)[np.argsort(-counts[is_listed], kind="stable")]
        names = [f"{class_name(found, numbers[row])} ({counts[row]:,})" for row in order]
        return ", ".join(names[:10]) + " and more" * (len(names) > 10)

    is_main, reason = np.isin(numbers, [*main]), "move" if scene.labels is None else "lie on the labels"
    notice(
        f"{scene.name}: tuning for the classes that {reason}, {listed(is_main)}, and not for "
        f"{listed(~is_main)}; --class chooses others, or all"
    )
    return with_classes(scene, tuple(class_name(found, number) for number in sorted(main)))


def with_classes(scene: Scene, names: tuple[str, ...]) -> Scene:
    if not names or scene.detections.classes is None:
        return scene
    return replace(
        scene, detections=scene.detections.where(of_classes(scene.detections, names)), main_classes=names
    )


def of_classes(found: Detections, names: tuple[str, ...]) -> Flags:
    numbers = np.unique(np.asarray(found.classes)).tolist()
    return np.isin(np.asarray(found.classes), [own for own in numbers if class_name(found, own) in names])


def _classes_in(found: Detections, frame: int) -> Ints:
    return np.asarray(found.classes)[found.rows_of(frame)][: len(boxes_in(found, frame))]


def _on_labels(found: Detections, labels: Labels) -> Counter[int]:
    scored, votes = labels.where(labels.roles == Role.SCORED), Counter[int]()
    for frame in thinned(np.intersect1d(found.filled_frames, scored.filled_frames), FRAMES):
        overlap = ious(boxes_in(scored, frame), boxes_in(found, frame))
        votes.update(_classes_in(found, frame)[overlap.argmax(axis=1)[overlap.max(axis=1) >= 0.5]].tolist())
    return votes


def _moving(scene: Scene) -> Counter[int]:
    """Count the boxes whose place is empty some seconds before and after, for each class that is not carried about."""
    found, second = scene.detections, max(1, round(scene.fps))
    moving, carried, total = Counter[int](), Counter[int](), Counter[int]()
    for frame in thinned(found.filled_frames, FRAMES):
        boxes, classes = boxes_in(found, frame), _classes_in(found, frame)
        others = [own for own in frame + second * np.array([-3, -2, -1, 1, 2, 3]) if 0 <= own < found.length]
        stays = sum((_overlap_in(found, own, boxes, classes) > 0.7 for own in others), np.zeros(len(boxes)))
        areas = boxes[:, 2] * boxes[:, 3]
        is_held = (shared_areas(boxes, boxes) > 0.5 * areas[:, None]) & (areas > 2 * areas[:, None])
        moving.update(classes[stays < max(1, len(others) // 3)].tolist())
        carried.update(classes[(is_held & (classes != classes[:, None])).any(axis=1)].tolist())
        total.update(classes.tolist())
    return Counter(
        {
            number: count
            for number, count in moving.items()
            if carried[number] < 0.6 * total[number] and class_name(found, number).lower() not in NEVER_MAIN
        }
    )


def _overlap_in(found: Detections, frame: int, boxes: Floats, classes: Ints) -> Floats:
    is_alike = classes[:, None] == _classes_in(found, frame)
    return (ious(boxes, boxes_in(found, frame)) * is_alike).max(axis=1, initial=0)
