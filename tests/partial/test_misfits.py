"""What would waste a run is named."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.helpers import write_scene


@pytest.mark.parametrize(
    ("scale", "words"), [(0.5, "at half"), (1.5, "at 1.5 times"), ((0.5, 0.8), "0.5 by 0.8")]
)
def test_tracks_at_another_size(scene, folder, refused, scale, words):
    vmtune.write_tracks(replace(scene.labels, boxes=scene.labels.boxes * np.resize(scale, 4)), "t.txt")
    assert words in refused("eval", folder, "--tracks", "t.txt")


@pytest.mark.parametrize("rate", [12, 10, 5])
def test_labels_at_another_rate(scene, tmp_path, cli, refused, rate):
    labels = scene.labels.on_frames(np.arange(0, 180, 15 / rate).round().astype(int))
    labels = replace(labels, start=np.pad(labels.start, (0, 180 - labels.length), "edge"))
    folder = write_scene(replace(scene, labels=labels), tmp_path / "drifting")
    words = f"drift away from the detections, as if they were made at {rate} fps against 15"
    assert words in cli("check", folder)
    assert words in refused("tune", folder, "--out", "run")


def test_boxes_that_never_overlap(tmp_path, cli, refused):
    rows = [[frame + 1, 1 + frame // 30, 20 + 40 * (frame % 30), 300, 14, 14, 0.9] for frame in range(120)]
    for name in ("det", "gt"):
        np.savetxt(
            tmp_path / f"{name}.txt", np.array(rows) * [1, 1, 1, 1, 1, 1, 1 / 0.9 if name == "gt" else 1]
        )
    files = "--detections", "det.txt", "--labels", "gt.txt"
    assert "0% of the boxes overlap one in the next frame" in cli("check", *files)
    error = refused("tune", *files, "--tracker", "sort", "--trials", 18, "--out", "run")
    assert "every trial scores about 0" in error
    assert "use adaptive" in error
