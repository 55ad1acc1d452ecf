"""Many frames that were saved as one are refused, and one image of a crowd is not."""

import numpy as np
import pytest

import vmtune
from tests.formats.samples import SIZE, mot, ultralytics
from vmtune import InputError, make_scene


def walkers(frames, speed=2.0):
    random = np.random.default_rng(0)
    frame, walker = np.divmod(np.arange(3 * frames), 3)
    corners = np.column_stack([50 + speed * frame % 500, 50 + 130 * walker]) + random.normal(
        size=(len(frame), 2)
    )
    sides = np.tile([50, 100], (len(frame), 1))
    return np.column_stack([frame + 1, walker + 1, corners, sides, random.uniform(size=len(frame))])


@pytest.mark.parametrize(
    ("frames", "speed", "files"), [(20, 4, 1), (20, 0, 1), (40, 12, 1), (2000, 2, 1), (200, 2, 4)]
)
def test_a_video_in_one_file_or_a_few(saved, frames, speed, files):
    rows = walkers(frames, speed)
    rows[:, 0] %= files
    with pytest.raises(InputError, match=r"cam2_0.txt, line 1: many frames .* one file.*video's path"):
        make_scene(ultralytics(rows, saved), size=SIZE)


def test_a_constant_frame_column_fails_check(saved, refused):
    rows = walkers(30)
    rows[:, 0] = 1
    path = saved(mot(rows))
    assert "write each box's own frame number" in refused("check", "--detections", path)
    with pytest.raises(InputError, match="many frames"):
        vmtune.read_tracks(path, 30)


def test_a_crowd_a_queue_and_a_short_clip_without_nms_are_read():
    random = np.random.default_rng(0)
    crowd = np.hstack(
        [np.ones((250, 2)), random.uniform(0, (1800, 900), (250, 2)), np.tile([60, 150], (250, 1))]
    )
    queue = walkers(30)
    queue[:, 0], queue[:, 6] = 1, np.linspace(0.9, 0.1, 90)
    unsuppressed = walkers(100, speed=0)
    unsuppressed[:, 0] %= 10
    for rows in (crowd, queue, unsuppressed):
        assert len(make_scene(rows).detections) == len(rows)
