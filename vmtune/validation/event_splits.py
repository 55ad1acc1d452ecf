"""Folds for true events that cover only part of the footage, or that are tallies and cannot be cut at will."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import notice
from vmtune.events.matching import SLACK
from vmtune.events.scenes import EventScene
from vmtune.events.spans import Span, Spans, inside
from vmtune.events.tallies import Tallies
from vmtune.scene import Scene
from vmtune.search.clips import Clip
from vmtune.search.scoring import Scorer
from vmtune.validation.inputs import SceneSummary
from vmtune.validation.occupancy import Occupancy
from vmtune.validation.splits import (
    FOLDS,
    UNITS,
    WARMUP_SECONDS,
    Fold,
    TooShort,
    Unit,
    block_uses,
    fold_count,
    make_folds,
)
from vmtune.validation.videos import Video


def folds_for(
    scorer: Scorer, videos: Sequence[Video], split: str, folds: int | None, seed: int
) -> list[Fold]:
    """Make the usual folds, unless the run is scored on true events that do not allow them."""
    searched, reported = (
        any(own.needs_events and own.needs_labels for own in measures)
        for measures in (scorer.goal.searched, scorer.goal.reported)
    )
    if split != "none" and reported and not searched and len(videos) == 1 and _intervals(scorer, videos[0]):
        try:
            return _by_interval(
                scorer, videos[0], _intervals(scorer, videos[0]), split, fold_count(split, folds), seed
            )
        except TooShort as error:
            notice(f"{error}: the watched counts have no held-out figure")
    if split == "none" or not searched:
        return make_folds(videos, split, folds, seed)
    videos = [[_within_watched(scorer, scene) for scene in video] for video in videos]
    tallied = [_intervals(scorer, video) for video in videos]
    if not any(tallied):
        return make_folds(videos, split, folds, seed)
    if len(videos) == 1:
        return _by_interval(scorer, videos[0], tallied[0], split, fold_count(split, folds), seed)
    pieces = {
        tuple(scene.whole for scene in video): [
            _unit(scorer, video, block) for block in _blocks(intervals, UNITS)
        ]
        for video, intervals in zip(videos, tallied)
        if intervals
    }
    made = [
        replace(fold, pieces={unit: pieces.get(unit, own) for unit, own in fold.pieces.items()})
        for fold in make_folds(videos, split, folds, seed)
    ]
    if len({unit for fold in made for unit in fold.evidence()}) < 2:
        raise TooShort(f"the scene that {split} would test on has a single total for each type")
    return made


def _within_watched(scorer: Scorer, summary: SceneSummary) -> SceneSummary:
    """Time that nobody watched is like time without objects, and fills no block."""
    scene = scorer.scene(summary.whole.scene)
    if not isinstance(scene, EventScene) or scene.truth is None or scene.truth.watched is None:
        return summary
    is_watched = inside(scene.truth.watched, _frame_times(scene) + SLACK)
    found, labels = scene.detections, scene.labels
    seen = replace(
        scene,
        detections=found.where(is_watched[found.frames]),
        labels=None if labels is None else labels.where(is_watched[labels.frames]),
    )
    return replace(summary, occupancy=Occupancy.of(seen))


def _intervals(scorer: Scorer, video: Video) -> Spans:
    """All the scenes of a video are cut at the same times, which are those of its coarsest tallies."""
    truths = (getattr(scorer.scene(scene.whole.scene), "truth", None) for scene in video)
    return min((truth.intervals for truth in truths if isinstance(truth, Tallies)), key=len, default=())


def _by_interval(
    scorer: Scorer, video: Video, intervals: Spans, split: str, count: int, seed: int
) -> list[Fold]:
    """Blocks are whole intervals. A gap beside a test block would cost an interval, so none is left."""
    if len(intervals) < 2:
        raise TooShort(
            f"{video[0].input.name} has a single total for each type, and {split} needs a count for each of "
            "several intervals"
        )
    blocks, folds = _blocks(intervals, FOLDS if split == "bootstrap" else count), []
    for uses in block_uses(len(blocks), split, count, seed).tolist():
        train: list[Clip] = []
        for times, run in groupby(zip(uses, blocks), lambda pair: pair[0]):
            train += _unit(scorer, video, tuple(span for _, block in run for span in block)) * times
        pieces = {
            _unit(scorer, video, block): [
                _unit(scorer, video, part) for part in _blocks(block, UNITS if split == "holdout" else 1)
            ]
            for block, times in zip(blocks, uses)
            if not times
        }
        folds.append(Fold(train, [*pieces], pieces))
    if len({unit for fold in folds for unit in fold.evidence()}) < 2:
        raise TooShort(f"{video[0].input.name} has too few intervals for {split}, with {len(intervals)}")
    return folds


def _blocks(intervals: Spans, count: int) -> list[Spans]:
    """Share the intervals out in order, among up to `count` blocks."""
    places = np.array_split(np.arange(len(intervals)), min(count, len(intervals)))
    return [intervals[own[0] : own[-1] + 1] for own in places]


def _unit(scorer: Scorer, video: Video, intervals: Spans) -> Unit:
    return tuple(_clip(scorer, scene.whole.scene, (intervals[0][0], intervals[-1][1])) for scene in video)


def _clip(scorer: Scorer, index: int, span: Span) -> Clip:
    scene = scorer.scene(index)
    first, stop = (np.searchsorted(_frame_times(scene), np.add(span, SLACK)) - 1).tolist()
    first = min(first, scene.length - 1)
    return Clip(index, first, max(stop, first + 1), min(first, round(WARMUP_SECONDS * scene.fps)))


def _frame_times(scene: Scene) -> Floats:
    return np.arange(scene.length + 1) / scene.fps if scene.frame_times is None else scene.frame_times
