"""Which scenes show the same video, and so belong on one side of every split."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import combinations

import numpy as np

from vmtune.errors import InputError
from vmtune.validation.inputs import SceneSummary

Video = list[SceneSummary]
SAME_SIGNATURE = 0.45
MOVING = 0.4
"""Box heights a second of common motion, above which a camera is taken to move."""


def group_videos(scenes: Sequence[SceneSummary], groups: Sequence[str]) -> list[Video]:
    """A group is a pattern for scene names, or several with commas between them."""
    named = [{scene for scene in scenes if _in_group(scene.input.name, group)} for group in groups]
    video_of = {scene: [scene] for scene in scenes}
    for one, other in combinations(scenes, 2):
        if video_of[one] is not video_of[other] and (
            any({one, other} <= group for group in named) or _same_video(one, other)
        ):
            joined = sorted(video_of[one] + video_of[other], key=lambda scene: scene.whole)
            video_of |= dict.fromkeys(joined, joined)
    return [video for scene, video in video_of.items() if video[0] is scene]


def check_groups(groups: Sequence[str], names: Sequence[str]) -> None:
    for pattern in (part for group in groups for part in group.split(",")):
        if not any(_in_group(name, pattern) for name in names):
            raise InputError(f"the group {pattern.strip()!r} matches no scene's name")


def _in_group(name: str, group: str) -> bool:
    return any(name == part.strip() or fnmatchcase(name, part.strip()) for part in group.split(","))


def _same_video(one: SceneSummary, other: SceneSummary) -> bool:
    shared = dict(one.hashes.result().items() & other.hashes.result().items())
    if shared.keys() & {"labels", "footage", "detections"}:
        return True
    # Where no length is stated it ends at the last box, which differs a little between detectors.
    same_length = abs(one.input.frames - other.input.frames) <= 0.02 * one.input.frames
    return same_length and float(one.signature @ other.signature) > SAME_SIGNATURE


def strata(videos: Sequence[Video], size: int) -> list[int]:
    """Runs of `size` videos that are alike: fixed cameras before moving ones, each from sparse to dense."""

    def typical(video: Video, trait: str) -> float:
        return float(np.median([value for scene in video for value in scene.input.traits.get(trait, [0])]))

    keys = [(typical(video, "camera motion") > MOVING, typical(video, "boxes a frame")) for video in videos]
    ranks = np.argsort(sorted(range(len(videos)), key=keys.__getitem__))
    return np.minimum(ranks // size, max(len(videos) // size - 1, 0)).tolist()
