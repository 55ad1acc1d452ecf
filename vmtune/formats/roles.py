"""From label rows to labels: which are scored, which excuse a track, and which are ignore regions."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vmtune.errors import InputError, doubt, notice
from vmtune.formats.classes import NO_CLASS, names_in, unless_all
from vmtune.formats.limits import MAX_BOXES, MAX_IN_A_FRAME, refuse_past
from vmtune.formats.rows import Rows
from vmtune.formats.validation import frame_indices, ids_of, refuse_bad_ids
from vmtune.scene import Labels, Role, number_ids
from vmtune.scene.overlap import shared_areas

ANOTHER_CLASS = -1


def scoreable(rows: Rows) -> list[int]:
    """Return the classes that are scored unless the user names one. A file with one class is scored on that."""
    if rows.classes is None:
        return []
    present = np.unique(rows.classes[rows.classes != NO_CLASS]).tolist()
    objects = [number for number in present if number not in rows.scheme.regions] or present
    if len(objects) == 1:
        return objects
    return [number for number in rows.scheme.scored or objects if number in present]


def to_labels(rows: Rows, length: int, object_class: str | None) -> Labels:
    if not len(rows):
        raise InputError(f"{rows.origin}: the label file is empty")
    roles = _roles(rows, object_class := unless_all(object_class))
    rows, roles = rows.where(roles != ANOTHER_CLASS), roles[roles != ANOTHER_CLASS]
    objects = rows.where(roles != Role.REGION)
    objects.refuse(objects.boxes[:, 2:].min(axis=1) <= 0, "a label's width and height must be above 0")
    refuse_bad_ids(objects)
    if not (roles == Role.SCORED).any() and not (object_class and rows.hidden is not None):
        cause = "has 0 in column 7" if rows.hidden is None else "is truncated or occluded"
        raise InputError(f"{rows.origin}: no label is left to score, since every row of the class {cause}")
    frames, boxes, ids = frame_indices(rows), rows.boxes, np.where(roles == Role.REGION, -1, ids_of(rows))
    classes = rows.classes
    if rows.regions is not None:
        refuse_past(MAX_IN_A_FRAME, len(rows.regions), "ignore regions", rows.origin)
        refuse_past(
            MAX_BOXES, added := length * len(rows.regions), "ignore regions over all frames", rows.origin
        )
        frames = np.append(frames, np.arange(length).repeat(len(rows.regions)))
        boxes = np.vstack([boxes, np.tile(rows.regions, (length, 1))])
        ids, roles = (
            np.append(ids, np.full(added, -1)),
            np.append(roles, np.full(added, Role.REGION, np.int8)),
        )
        classes = None if classes is None else np.append(classes, np.zeros(added, np.int64))
    labels = Labels.from_rows(
        frames,
        length,
        boxes=boxes,
        classes=classes,
        class_names=rows.scheme.names,
        roles=roles,
        weights=np.ones(len(frames)),
        min_height=rows.scheme.min_height,
        **number_ids(ids),
    )
    return _hidden_by_regions(labels) if rows.scheme.regions_hide_labels else labels


def _roles(rows: Rows, object_class: str | None) -> NDArray[np.int8]:
    flags = np.ones(len(rows)) if rows.scores is None else rows.scores
    if fractions := ((flags != 0) & (np.abs(flags) < 1)).sum():
        notice(
            f"{rows.origin}: kept {fractions:,} labels with a fraction in column 7, which TrackEval would drop"
        )
    roles = np.where(flags != 0, Role.SCORED, Role.UNSCORED).astype(np.int8)
    if rows.hidden is not None:
        roles[rows.hidden] = Role.DISTRACTOR
    if rows.classes is None:
        return roles
    rows.refuse(
        (rows.classes == NO_CLASS) & (flags != 0), "this label has no class, though others have; fill it in"
    )
    scheme, chosen = rows.scheme, chosen_classes(rows, object_class)
    others = ~np.isin(rows.classes, chosen)
    if len(chosen) > 1 and scheme.apart and len(names_in(object_class or "")) < 2:
        names = ", ".join(map(scheme.name, chosen[:20]))
        notice(f"{rows.origin}: the classes {names} are taken together; --class chooses one")
        roles[others] = Role.DISTRACTOR
    else:
        roles[others] = ANOTHER_CLASS if scheme.apart else Role.UNSCORED
    excusing = [other for number in chosen for other in scheme.distractors.get(number, ())]
    roles[others & np.isin(rows.classes, excusing)] = Role.DISTRACTOR
    roles[others & np.isin(rows.classes, scheme.regions)] = Role.REGION
    return roles


def chosen_classes(rows: Rows, object_class: str | None) -> list[int]:
    """Return the classes to score: the one that the user names, or else those that the format scores."""
    usual = scoreable(rows)
    if (object_class := unless_all(object_class)) is None:
        if usual:
            return usual
        problem = f"none of the classes that {rows.format} scores"
    else:
        numbers = rows.scheme.chosen(object_class)
        if present := [number for number in numbers if np.any(rows.classes == number)]:
            note_absent(rows, object_class)
            return present
        if len(rows.class_counts()) == 1 and (not numbers or rows.format == "mot17"):
            notice(f"{rows.origin}: its one class, {rows.class_list()}, is taken as {object_class}")
            return usual
        problem = f"no class {object_class!r}"
    raise InputError(f"{rows.origin}: {problem}; with --class, choose from {rows.class_list()}")


def note_absent(rows: Rows, names: str) -> None:
    """Of several classes, one may well be absent from a clip, or else it is misspelt."""
    for name in [] if rows.scheme.numbers(names) else names_in(names):
        if not np.isin(rows.scheme.numbers(name), np.asarray(rows.classes)).any():
            doubt(f"{rows.origin}: no box has the class {name!r}; there are {rows.class_list()}")


def _hidden_by_regions(labels: Labels) -> Labels:
    """A label at least half inside a region is not scored, nor is a track on it."""
    roles = labels.roles.copy()
    for frame in np.unique(labels.frames[roles == Role.REGION]):
        boxes, own = labels.boxes[labels.rows_of(frame)], roles[labels.rows_of(frame)]
        covered = shared_areas(boxes, boxes[own == Role.REGION]).max(axis=1)
        own[(own == Role.SCORED) & (2 * covered >= boxes[:, 2] * boxes[:, 3])] = Role.DISTRACTOR
    return replace(labels, roles=roles)
