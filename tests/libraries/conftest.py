"""These tests need other libraries, and `make test-libraries` gives them an environment of their own."""

from dataclasses import replace

import numpy as np
import pytest

from tests.footage.conftest import footage_cache  # noqa: F401
from tests.footage.makers import write_video
from tests.helpers import write_scene
from vmtune import make_scene
from vmtune.targets import LIBRARIES
from vmtune.targets.libraries.ultralytics import import_offline


@pytest.fixture(scope="session", autouse=True)
def _offline():
    if LIBRARIES["ultralytics"].installed_version():
        import_offline()


@pytest.fixture(scope="session")
def rough(scene):
    """It has tied scores, empty frames and a camera that shakes."""
    found = replace(scene.detections, scores=scene.detections.scores.round(1))
    clip = replace(scene, detections=found.where(~np.isin(found.frames, [0, 1, 30, 31, 32, 50]))).clip(0, 90)
    shaking = np.random.default_rng(0).normal(0, [0.003, 0.003, 1], (clip.length, 2, 3))
    return replace(clip, camera_motion=np.eye(2, 3) + shaking)


@pytest.fixture(scope="session")
def panned(tmp_path_factory):
    """A labelled scene whose camera jerks sideways by more than a box's width, and never moves its objects."""
    random, length, size = np.random.default_rng(0), 64, (320, 192)
    ground = random.integers(0, 256, (size[1] // 8, 80, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    shifts = 14 * np.abs(np.arange(length) % 8 - 4)
    rows = [
        [frame + 1, number, left - shift, top, 16, 40, 0.9]
        for frame, shift in enumerate(shifts)
        for number, (left, top) in enumerate([(90, 20), (170, 160), (260, 90)], 1)
    ]
    labels = np.array(rows)
    scene = make_scene(labels, np.column_stack([labels[:, :6], np.ones((len(rows), 3))]), fps=10, size=size)
    folder = write_scene(scene, tmp_path_factory.mktemp("panned") / "panned")
    write_video(folder / "video.mp4", [ground[:, shift : shift + size[0]] for shift in shifts])
    return folder
