"""What limits a camera's tracks: each error is put down to a cause, and each cause is priced in IDF1."""

from typing import Literal, NamedTuple, get_args

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.kernels.neighbours import Contacts, closest
from vmtune.metrics import IdentityCounts
from vmtune.metrics.comparison import Comparison
from vmtune.records import Record
from vmtune.scene import Labels, Scene, Tracks
from vmtune.scene.boxes import centres

Cause = Literal["missed objects", "false boxes", "frame rate", "no appearance", "camera motion", "settings"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
MISSED, FALSE, FRAME_RATE, APPEARANCE, CAMERA, SETTINGS = range(len(CAUSES))
REMEDIES = (
    "a detector that finds half of what this one misses",
    "a stricter detector, or a higher score threshold",
    "more frames a second",
    "Re-ID embeddings, from the footage or a model",
    "following the camera, or a steadier mount",
    "other settings, or another tracker",
)
MENDED_SHARE = 0.5
"""Of the missed boxes, and of the mistakes at crossings. No detector finds what is hidden, and objects look alike."""
LEAP = 0.3
"""In box sizes. After a longer step a box overlaps its last place by less than a half."""
SLOWEST_FPS = 3.0
"""At this rate or under, even a calm camera leaps."""
HIDDEN, UNDETECTABLE = 0.3, 0.7
"""Shares of a box that another covers. Under the second, a miss is still the detector's."""
TOUCHING = 0.1
MOST_BREAKS = 400


class Limit(Record):
    cause: Cause
    gain: float
    """The IDF1 points that its remedy would bring."""

    @property
    def remedy(self) -> str:
        return REMEDIES[CAUSES.index(self.cause)]

    def __str__(self) -> str:
        return f"{self.cause}: about {self.gain:+.1f} IDF1 with {self.remedy}"


class Break(Record):
    """A place in the image where an object changed its id."""

    x: int
    y: int
    cause: Cause
    seconds: float
    """How long the shorter of its two ids lasted."""


class Diagnosis(NamedTuple):
    limits: list[Limit]
    """The one that would help most comes first."""
    breaks: list[Break]


def diagnose_tracks(scene: Scene, truth: Labels, tracks: Tracks, unseen: float = 0.0) -> Diagnosis:
    """`truth` is the scene's labels, or else the reference with the share of boxes that it lacks."""
    both = Comparison(truth, tracks, scene.fps, least_iou=0.5)
    tracks, rows, counts = both.tracks, both.label_rows, IdentityCounts.of(both.overlaps)
    if not len(rows):
        return Diagnosis([], [])
    causes, is_hidden = _likely_causes(scene, truth, rows)
    follower = both.follower[rows]
    misses = np.bincount(causes[follower == NONE], minlength=len(CAUSES)).astype(float)
    misses[MISSED] = MENDED_SHARE * (misses[MISSED] + unseen * len(rows))

    counted = both.overlaps.tracks.weight > 0
    counted[both.matches["track"]] = False
    on_detection = _is_detected(scene, tracks)[counted]
    false = np.bincount(np.where(on_detection, FALSE, SETTINGS), minlength=len(CAUSES))

    if scene.detections.embeddings is None:
        causes = np.where(is_hidden & np.isin(causes, (MISSED, SETTINGS)), APPEARANCE, causes)
    places, break_causes, stakes = _breaks(truth.identity[rows], follower, causes)
    shares = np.bincount(np.append(break_causes, SETTINGS), np.append(stakes, 1e-9), len(CAUSES))
    confused = max(len(both.matches) - counts.matched, 0) * shares / shares.sum()
    confused[SETTINGS] += (1 - MENDED_SHARE) * confused[MISSED]  # a tracker can bridge the gaps that are left
    confused[[MISSED, APPEARANCE]] *= MENDED_SHARE

    total, kept = counts.labels * (1 + unseen) + counts.tracks, (counts.matched + 1) / (len(both.matches) + 1)
    gains = 200 * (
        (counts.matched + kept * misses + confused) / (total + misses - false) - counts.matched / total
    )
    worst = np.argsort(-stakes, kind="stable")[:MOST_BREAKS]
    points = centres(truth.boxes[rows[places[worst]]]).round().astype(int).tolist()
    return Diagnosis(
        [
            Limit(cause=CAUSES[cause], gain=round(gains[cause], 2))
            for cause in np.argsort(-gains, kind="stable")
            if gains[cause] >= 0.05
        ],
        [
            Break(x=x, y=y, cause=CAUSES[cause], seconds=round(stake / scene.fps, 2))
            for (x, y), cause, stake in zip(points, break_causes[worst], stakes[worst])
        ],
    )


def _is_detected(scene: Scene, rows: Tracks) -> Flags:
    found = scene.detections
    return closest(rows.start, rows.boxes, found.start, found.boxes, 0.5) != NONE


def _likely_causes(scene: Scene, truth: Labels, rows: Ints) -> tuple[Ints, Flags]:
    """What an error at each row would be due to, and whether it is hidden. Rows go by object, and then by time."""
    frames, boxes = truth.frames[rows], truth.boxes[rows]
    goes_on = np.append(False, (np.diff(truth.identity[rows]) == 0) & (np.diff(frames) == 1))
    moves = np.diff(centres(boxes), axis=0, prepend=0) * goes_on[:, None]
    shifts = _shared_moves(frames[goes_on], moves[goes_on], scene.length)[frames]
    step, own_step = (np.abs(move / (boxes[:, 2:] + 1e-9)).max(axis=1) for move in (moves, moves - shifts))
    if goes_on.any():  # an object's first box has no step of its own
        step, own_step = (np.where(goes_on, own, np.median(own[goes_on])) for own in (step, own_step))
    is_skipped = (np.diff(scene.detections.start)[frames] == 0) & (np.bincount(frames)[frames] > 1)
    found = scene.detections
    on_detections = Contacts.between(truth.start, truth.boxes, found.start, found.boxes)
    is_missed = ~_is_detected(scene, truth)[rows]
    if scene.detected is not None:
        is_skipped = ~scene.detected[frames]
    is_missed &= ~is_skipped
    is_missed |= np.roll(is_missed, 1) & goes_on  # a tracker may need two boxes in a row
    is_shaken = (own_step < np.minimum(step / 2, LEAP)) & (scene.fps > SLOWEST_FPS)
    in_clutter = np.isin(rows, _beside_false_boxes(on_detections, found.scores))
    causes = np.select(
        [is_skipped, is_missed, (step > LEAP) & is_shaken, step > LEAP, in_clutter],
        [FRAME_RATE, MISSED, CAMERA, FRAME_RATE, FALSE],
        SETTINGS,
    )
    contacts, cover = (
        Contacts.between(truth.start, truth.boxes, truth.start, truth.boxes),
        np.zeros(len(truth)),
    )
    np.maximum.at(cover, contacts.a, contacts.a_covered * (contacts.a != contacts.b))
    return causes, cover[rows] > np.where(is_missed, UNDETECTABLE, HIDDEN)


def _beside_false_boxes(on_detections: Contacts, scores: Floats) -> Ints:
    """The true boxes that touch a false one whose score is no sign of that. It can lead a track astray."""
    is_real = np.zeros(len(scores), bool)
    is_real[on_detections.b[on_detections.iou >= 0.5]] = True
    least = np.quantile(scores[is_real], 0.2) if is_real.any() else np.inf
    is_lure = ~is_real & (scores >= least)
    return on_detections.a[is_lure[on_detections.b] & (on_detections.iou > TOUCHING)]


def _shared_moves(frames: Ints, moves: Floats, length: int) -> Floats:
    """Each frame's median move, where it has three objects or more."""
    counts, shared = np.bincount(frames, minlength=length), np.zeros((length, 2))
    middles = (np.cumsum(counts) - (counts + 1) // 2)[counts >= 3]
    for axis in range(2):
        shared[counts >= 3, axis] = moves[np.lexsort((moves[:, axis], frames))[middles], axis]
    return shared


def _breaks(objects: Ints, follower: Ints, causes: Ints) -> tuple[Ints, Ints, Floats]:
    """Where each object takes another id, the commonest cause since it had the last, and the boxes at stake."""
    matched = np.flatnonzero(follower != NONE)
    is_new_object = np.diff(objects[matched], prepend=NONE) != 0
    starts = np.flatnonzero(is_new_object | (np.diff(follower[matched], prepend=NONE) != 0))
    lengths, switches = np.diff(starts, append=len(matched)), np.flatnonzero(~is_new_object[starts])
    after, before = matched[starts[switches]], matched[starts[switches] - 1]
    # Any sign of another cause outweighs the lack of one, which is all that speaks for the settings.
    votes = np.cumsum(
        (causes[:, None] == np.arange(len(CAUSES))) * np.where(np.arange(len(CAUSES)) == SETTINGS, 0.4, 1),
        axis=0,
    )
    stakes = np.minimum(lengths[switches], lengths[switches - 1]).astype(float)
    return after, (votes[after] - votes[before]).argmax(axis=1), stakes
