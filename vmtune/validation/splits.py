"""Folds: what each search sees, and what it is then tested on.

Several videos are split by video. One video is split into blocks of time, in which long stretches without any
object do not count.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from vmtune.arrays import Ints
from vmtune.errors import InputError, unknown
from vmtune.search.clips import Clip
from vmtune.validation.inputs import SceneSummary
from vmtune.validation.occupancy import Occupancy
from vmtune.validation.videos import Video, strata

SPLITS = ("none", "holdout", "kfold", "bootstrap")
FOLDS, DRAWS, HOLDOUT_PARTS = 5, 10, 3
UNITS = 5
"""An interval needs several test parts, so fewer than this are cut into blocks."""
SHORTEST_SECONDS, SHORTEST_FRAMES = 0.8, 10
LONG_BLOCK_SECONDS = 120
GAP_SECONDS, WARMUP_SECONDS = 2.0, 5.0

Unit = tuple[Clip, ...]
"""One piece of evidence: a stretch of one video, in each of that video's scenes."""


class TooShort(InputError):
    pass


@dataclass(frozen=True)
class Fold:
    train: list[Clip]
    test: list[Unit]
    pieces: dict[Unit, list[Unit]] = field(default_factory=dict)
    """Each test part as evidence: cut shorter where the parts are too few, and without what has no objects."""

    @staticmethod
    def of(train: list[Clip], stretches: list[tuple[Video, float, float]], pieces: int) -> Fold:
        cut = {
            _units(*stretch, 1)[0]: _with_objects(_units(*stretch, pieces), stretch[0])
            for stretch in stretches
        }
        return Fold(train, [*cut], cut)

    def evidence(self) -> list[Unit]:
        return [piece for unit in self.test for piece in self.pieces.get(unit, [unit])]


def check_split(split: str | None, folds: int | None) -> None:
    if split is not None and split not in SPLITS:
        raise unknown("split", split, SPLITS)
    if folds is not None and not 2 <= folds <= 1000:
        raise InputError(f"folds is {folds}, but must be from 2 to 1000")
    if folds is not None and split in ("none", "holdout"):
        raise InputError(f"--folds belongs to kfold and bootstrap, not to {split}")


def make_folds(videos: Sequence[Video], split: str, folds: int | None, seed: int) -> list[Fold]:
    if split == "none":
        return []
    count = fold_count(split, folds)
    made = (
        _by_video(videos, split, count, seed) if len(videos) > 1 else _by_time(videos[0], split, count, seed)
    )
    if len({unit for fold in made for unit in fold.evidence()}) < 2:
        raise _too_short(videos[0][0] if len(videos) == 1 else _tested(videos, made), split)
    return made


def shared_blocks(scene: SceneSummary, folds: Sequence[Fold]) -> list[Clip]:
    """The blocks that the folds share, if they make up the whole scene, and else the scene in one piece."""
    used = {clip for fold in folds for unit in (fold.train, *fold.test) for clip in unit}
    own = sorted(clip for clip in used if clip.scene == scene.whole.scene)
    return own if sum(clip.stop - clip.first for clip in own) == scene.input.frames else [scene.whole]


def fold_count(split: str, folds: int | None) -> int:
    return HOLDOUT_PARTS if split == "holdout" else folds or (DRAWS if split == "bootstrap" else FOLDS)


def block_uses(blocks: int, split: str, count: int, seed: int) -> Ints:
    """How often each fold tunes on each block of time."""
    if split == "bootstrap":
        return _draws(np.zeros(blocks, int), count, seed)
    return (1 - np.eye(blocks, dtype=int))[-1 if split == "holdout" else 0 :]


def _by_video(videos: Sequence[Video], split: str, count: int, seed: int) -> list[Fold]:
    if split == "bootstrap":
        uses = _draws(np.array(strata(videos, FOLDS)), count, seed)
    else:
        # Each stratum is shuffled and dealt out. scikit-learn does the same, but takes half a second to import.
        count = min(count, len(videos))
        order = np.argsort(np.random.default_rng(seed).random(len(videos)) + strata(videos, count))
        uses = 1 - np.eye(count, dtype=int)[:, order.argsort() % count]
        uses = uses[:1] if split == "holdout" else uses
    pieces = _pieces(uses)
    return [
        Fold.of(
            [scene.whole for video, times in zip(videos, row) for scene in video * times],
            [(video, 0, 1) for video, times in zip(videos, row) if not times],
            pieces,
        )
        for row in uses.tolist()
    ]


def _by_time(video: Video, split: str, count: int, seed: int) -> list[Fold]:
    blocks = FOLDS if split == "bootstrap" else count
    for scene in video:
        if scene.is_detected_once:  # every later block would be scored on tracks that pass the test block
            raise TooShort(
                f"{scene.input.name} has detections in one frame only, so it cannot be split in time"
            )
        if _busy_frames(video, scene) < blocks * _shortest(scene):
            raise _too_short(scene, split)
    uses = block_uses(blocks, split, count, seed)
    pieces, folds = _pieces(uses), []
    for row in uses.tolist():
        train = [clip for scene in video for clip in _training_clips(video, scene, row)]
        tested = [block for block, times in enumerate(row) if not times]
        folds.append(Fold.of(train, [(video, at / blocks, (at + 1) / blocks) for at in tested], pieces))
    return folds


def _draws(kinds: Ints, count: int, seed: int) -> Ints:
    """How often each bootstrap draw takes each item. Items are drawn from their own kind, and one is left."""
    random, draws = np.random.default_rng(seed), []  # type: ignore[var-annotated]
    while len(draws) < count:
        taken = [random.choice(np.flatnonzero(kinds == kind)) for kind in kinds]
        if not (uses := np.bincount(taken, minlength=len(kinds))).all():
            draws.append(uses)
    return np.array(draws)


def _training_clips(video: Video, scene: SceneSummary, uses: list[int]) -> list[Clip]:
    """Neighbouring blocks stay joined, so that long tracks count, and a gap is left beside a test block."""
    block = _busy_frames(video, scene) / len(uses)
    if block >= LONG_BLOCK_SECONDS * scene.input.fps:
        # Such a block holds long tracks itself, so that one pass over it serves every fold, in tuning and in testing.
        units = (_units(video, at / len(uses), (at + 1) / len(uses), 1)[0] for at in range(len(uses)))
        return [unit[video.index(scene)] for unit, times in zip(units, uses) for _ in range(times)]
    edges = [_occupancy(video).frame_at(place * block, scene.input.frames) for place in range(len(uses) + 1)]
    gap = round(min(GAP_SECONDS * scene.input.fps, block / 4)) or 1
    clips: list[Clip] = []
    for times, run in groupby(range(len(uses)), uses.__getitem__):
        places = list(run)
        first, stop = places[0], places[-1] + 1
        before, after = first > 0 and not uses[first - 1], stop < len(uses) and not uses[stop]
        clips += [Clip(scene.whole.scene, edges[first] + gap * before, edges[stop] - gap * after)] * times
    return clips


def _pieces(uses: Ints) -> int:
    return -(-UNITS // int((uses == 0).any(axis=0).sum()))


def _units(video: Video, begin: float, end: float, pieces: int) -> list[Unit]:
    """Cut a share of the video's busy time into as many of `pieces` as fit."""
    room = min(int((end - begin) * _busy_frames(video, scene) / _shortest(scene)) for scene in video)
    edges = np.linspace(begin, end, max(1, min(pieces, room)) + 1).tolist()

    def clip(scene: SceneSummary, shares: tuple[float, float]) -> Clip:
        busy = _busy_frames(video, scene)
        first, stop = (_occupancy(video).frame_at(share * busy, scene.input.frames) for share in shares)
        warmup = first if scene.is_detected_once else min(first, round(WARMUP_SECONDS * scene.input.fps))
        return Clip(scene.whole.scene, first, stop, warmup)

    return [tuple(clip(scene, shares) for scene in video) for shares in pairwise(edges)]


def _with_objects(units: list[Unit], video: Video) -> list[Unit]:
    return [
        unit
        for unit in units
        if any(scene.occupancy.holds_objects(clip.first, clip.stop) for scene, clip in zip(video, unit))
    ]


def _occupancy(video: Video) -> Occupancy:
    """All the scenes of a video are cut at the same times, which are those of its busiest."""
    return min(
        (scene.occupancy for scene in video), key=lambda own: (not len(own.firsts), own.gap_lengths.sum())
    )


def _busy_frames(video: Video, scene: SceneSummary) -> int:
    return _occupancy(video).busy_frames(scene.input.frames)


def _shortest(scene: SceneSummary) -> float:
    return max(SHORTEST_SECONDS * scene.input.fps, SHORTEST_FRAMES)


def _tested(videos: Sequence[Video], folds: list[Fold]) -> SceneSummary:
    return next(video[0] for video in videos if video[0].whole.scene == folds[0].test[0][0].scene)


def _too_short(scene: SceneSummary, split: str) -> TooShort:
    frames = int((scene.occupancy.stops - scene.occupancy.firsts).sum())
    seconds = frames / scene.input.fps
    return TooShort(
        f"{scene.input.name} is too short for {split}, with objects in {frames} frames ({seconds:.1f} s)"
    )
