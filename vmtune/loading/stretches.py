"""The frames that are used of long footage, and those that are labelled."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vmtune.arrays import Flags, Ints
from vmtune.errors import InputError, notice
from vmtune.formats.classes import unless_all
from vmtune.formats.times import Timeline
from vmtune.scene import Boxes, Scene, Tracks
from vmtune.scene.boxes import runs_of
from vmtune.scene.coverage import labelled_frames

Time = str | float | None
STRETCH_SECONDS = 60
"""Long enough for whole tracks, and short enough for many hours of the day to have one."""
FEWEST_STRETCHES = 5
MOST_NAMED = 4


def used_frames(timeline: Timeline, start: Time, end: Time, budget: Time, labelled: Ints) -> Flags | None:
    """Over the budget, take stretches that are spread evenly, and first among those that have labels."""
    part, used = timeline.stretch(start, end, ("--start", "--end")), np.zeros(timeline.length, bool)
    most = timeline.length
    if budget is not None and unless_all(str(budget)):
        most = timeline._replace(times=None).frame_at(budget, "--budget", is_end=True)
        if not most:
            raise InputError(f"--budget {budget} leaves no frame")
    if part.stop - part.start <= most:
        used[part] = True
        return None if used.all() else used
    count = min(max(round(most / timeline.fps / STRETCH_SECONDS), FEWEST_STRETCHES), most)
    size = most // count
    firsts = np.arange(part.start, part.stop - size + 1, size)
    has_labels = np.searchsorted(labelled, firsts + size) > np.searchsorted(labelled, firsts)
    chosen = _spread(firsts[has_labels], count)
    for first in (*chosen, *_spread(firsts[~has_labels], count - len(chosen))):
        used[first : first + size] = True
    return used


def _spread(firsts: Ints, count: int) -> Ints:
    return (
        firsts
        if len(firsts) <= count
        else firsts[((np.arange(count) + 0.5) * len(firsts) / count).astype(int)]
    )


def with_used_frames(scene: Scene, used: Flags | None) -> Scene:
    if used is None:
        return scene
    notice(f"{scene.name}: using {in_words(used, scene)}")
    found, labels = scene.detections, scene.labels
    if labels is not None:
        labelled = used if labels.labelled is None else used & labels.labelled
        labels = replace(labels.where(used[labels.frames]), labelled=labelled).renumbered()
    return replace(scene, used=used, detections=found.where(used[found.frames]), labels=labels)


def with_labelled_frames(
    scene: Scene, every_label: Tracks, stated: str | None, witness: Callable[[], Boxes | None]
) -> Scene:
    """Key frames are noticed inside stated ranges too."""
    if stated is not None and not unless_all(stated):
        return scene
    labels = scene.require_labels()
    labelled = labelled_frames(every_label, scene.fps, (lambda: None) if stated else witness)
    if stated:
        ranges = np.zeros(scene.length, bool)
        for stretch in Timeline.of(scene).stretches(stated):
            ranges[stretch] = True
        labelled = ranges if labelled is None else ranges & labelled
        if not ranges[labels.frames].any():
            raise InputError(f"{scene.name} has no label in {stated}, which --labelled names")
    if labelled is None or labelled.all():
        return scene
    remedy = "" if stated else "; --labelled all, or the times that have labels, overrides that"
    notice(f"{scene.name}: only {in_words(labelled, scene)} count as labelled, and are scored{remedy}")
    return replace(
        scene, labels=replace(labels.where(labelled[labels.frames]), labelled=labelled).renumbered()
    )


def in_words(frames: Flags, scene: Scene) -> str:
    runs, count = runs_of(frames), f"{frames.sum():,} of {len(frames):,} frames"
    if np.mean([stop - first == 1 for first, stop in runs]) > 0.5:
        apart = np.median(np.diff([first for first, _ in runs])) if runs[1:] else 1
        return f"{count} (key frames, {apart:g} apart)"
    named = ", ".join(
        "{:g} to {:g} s".format(*(round(scene.time_at(end), 1) for end in run)) for run in runs[:MOST_NAMED]
    )
    return f"{count} ({named}{f' and {len(runs) - MOST_NAMED} more stretches' * (len(runs) > MOST_NAMED)})"
