"""What looks wrong in a scene that can be read. Each check samples a few frames, so that every load can run it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from vmtune.arrays import Floats, as_floats
from vmtune.paging import pieces_of
from vmtune.scene.alignment import misfit
from vmtune.scene.boxes import Detections, Labels, Role, Tracks
from vmtune.scene.overlap import FRAMES, boxes_in, ious, thinned
from vmtune.scene.scene import Scene
from vmtune.scene.stepping import stepped

LABELS = 600
LEAST_GAIN = 0.002
LEAST_MATCHED = 0.1
SURE = 3.0
"""Standard errors by which a shifted overlap must be the better one."""
LEAST_TOLD_APART = 0.65
"""How often an object must look more like itself than like its neighbour. Chance is 0.5."""
LEAST_PAIRS = 20
LEAST_FEATURES = 4
LEAST_OVERLAPPING = 0.2


def doubts_about(scene: Scene) -> Iterator[str]:
    """Yield one line for each thing that would spoil a tuning."""
    whole, scene = scene, stepped(scene)
    found = scene.detections
    if not len(found):
        yield "there are no detections, so every object is missed"
        return
    if len(found) == 1 < found.length:
        yield "there is one detection, which only a tracker that looks at pixels can follow"
        return
    yield from _scores(found.scores)
    yield from _placement(found, scene.size)
    yield from _embeddings(found)
    if scene.labels is not None:
        yield from [problem] if (problem := label_misfit(whole)) else _agreement(found, scene.labels)


def label_misfit(scene: Scene, tracks: Tracks | None = None) -> str | None:
    """Of the tracks, or else of the detections."""
    labels, (seen, what) = (
        scene.require_labels(),
        (scene.detections, "detections") if tracks is None else (tracks, "tracks"),
    )
    return misfit(seen, labels.where(labels.roles == Role.SCORED), what, scene.fps)


def lack_of_overlap(scene: Scene) -> str | None:
    found = stepped(scene).detections
    counts = np.diff(found.start)
    overlaps = [
        ious(boxes_in(found, frame), boxes_in(found, frame + 1)).max(axis=1)
        for frame in thinned(np.flatnonzero((counts[:-1] > 0) & (counts[1:] > 0)), 2 * FRAMES)
    ]
    if len(overlaps) < 5 or (share := (np.concatenate(overlaps) > 0.05).mean()) >= LEAST_OVERLAPPING:
        return None
    return (
        f"{share:.0%} of the boxes overlap one in the next frame, and most trackers link only boxes that do: "
        "use adaptive, or detect on more frames"
    )


def _scores(scores: Floats) -> Iterator[str]:
    low, high = scores.min(), scores.max()
    if low == high:
        yield f"every score is {low:g} (an absent one is 1), so a score threshold has nothing to tune"
    elif ((scores == low) | (scores == high)).all():
        yield f"the only scores are {low:g} and {high:g}, so a score threshold has little to tune"


def _placement(found: Detections, size: tuple[int, int] | None) -> Iterator[str]:
    frames = found.filled_frames
    if frames[-1] + 1 <= 0.55 * found.length:
        yield (
            f"the detections end at frame {frames[-1] + 1} of {found.length}; "
            "if the detector skipped frames and numbered only those that it kept, give --stride"
        )
    sample = [boxes_in(found, frame) for frame in thinned(frames)]
    boxes = np.vstack(sample)
    if sum(len({box.tobytes() for box in own}) for own in sample) <= 0.6 * len(boxes):
        yield "many boxes stand twice in their frame; the file may have been appended to twice"
    if size:
        outside = ((boxes[:, :2] >= size) | (boxes[:, :2] + boxes[:, 2:] <= 0)).any(axis=1).mean()
        if outside > 0.1:
            yield f"{outside:.0%} of the detections lie wholly outside the {size[0]}x{size[1]} image"


def _embeddings(found: Detections) -> Iterator[str]:
    vectors = found.embeddings
    if vectors is None:
        return
    if vectors.shape[1] < LEAST_FEATURES:
        yield f"embeddings have length {vectors.shape[1]}, where a Re-ID network gives hundreds of values"
    if blank := sum(int((~piece.any(axis=1)).sum()) for piece in pieces_of(vectors)):
        yield f"{blank:,} of {len(found):,} embeddings are all zeros, and count as no appearance"
    # A box and the one that it clearly overlaps in the next frame are nearly always one object.
    wins: list[float] = []
    counts = np.diff(found.start)
    for frame in thinned(np.flatnonzero((counts[:-1] > 0) & (counts[1:] > 1))):
        overlap = ious(boxes_in(found, frame), boxes_in(found, frame + 1))
        rows = np.flatnonzero((overlap.max(axis=1) > 0.5) & (overlap.min(axis=1) < 0.1))
        own, later = (
            as_floats(vectors[found.rows_of(frame)])[rows],
            as_floats(vectors[found.rows_of(frame + 1)]),
        )
        itself, stranger = later[overlap[rows].argmax(axis=1)], later[overlap[rows].argmin(axis=1)]
        margins = np.einsum("ij,ij->i", own, itself - stranger)
        wins += np.where(np.abs(margins) < 1e-6, 0.5, margins > 0).tolist()
    if len(wins) >= LEAST_PAIRS and (share := np.mean(wins)) < LEAST_TOLD_APART:
        yield (
            f"the embeddings tell nobody apart: an object looks more like itself than like another in {share:.0%} "
            "of cases, where chance gives 50%; their rows must be in the order of the detection file"
        )


def _agreement(found: Detections, labels: Labels) -> Iterator[str]:
    scored = labels.where(labels.roles == Role.SCORED)
    frames = scored.filled_frames
    if not len(frames):
        return
    count = int(np.clip(LABELS * len(frames) / len(scored), FRAMES, 5 * FRAMES))
    earlier, level, later = np.hstack([_best_overlaps(found, scored, f) for f in thinned(frames, count)])
    barely = (matched := (level >= 0.5).mean()) < LEAST_MATCHED
    for which, shifted in (("previous", earlier), ("next", later)):
        # A missed object says nothing about timing, unless objects move so fast that all seem missed.
        gain = (shifted - level)[(shifted > 0.3) & ((level > 0.3) | barely)]
        if len(gain) > 5 and gain.mean() > max(SURE * gain.std() / np.sqrt(len(gain)), LEAST_GAIN):
            yield (
                f"detections and labels seem a frame apart: the labels fit the detections of the {which} "
                "frame better; see --first-frame and --label-first-frame"
            )
    if barely:
        yield (
            f"detections and labels barely overlap: {matched:.0%} of the labels have a detection on them; "
            "check that both are of one video, at one size, with boxes in the same form"
        )


def _best_overlaps(found: Detections, labels: Labels, frame: int) -> Floats:
    """Return each label's best overlap with a detection of the previous frame, of its own, and of the next."""
    start = found.start[np.clip(np.arange(frame - 1, frame + 3), 0, found.length)]
    overlap = ious(boxes_in(labels, frame), found.boxes[start[0] : start[-1]])
    return np.array([overlap[:, a:b].max(axis=1, initial=0) for a, b in pairwise(start - start[0])])
