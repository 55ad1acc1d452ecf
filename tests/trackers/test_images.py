"""A user's tracker that looks at pixels. Each frame of the video spells its own number."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.footage.makers import camera_file, numbered_frame, write_video
from vmtune import InputError, make_scene, make_tracker
from vmtune.footage.images import Images
from vmtune.search.objective import Objective

FRAMES = 60
READER = """
from dataclasses import dataclass
from typing import Annotated
import numpy as np
from vmtune.trackers.ranges import Search, Seconds

@dataclass
class Reader:
    needs_image = True
    shift: Annotated[float, Search(-10, 10)] = 8.0
    age: Annotated[int, Seconds(1, 2)] = 10
    has_begun = False

    def update(self, boxes, scores, embeddings, image):
        self.has_begun |= bool(len(boxes))
        width = image.shape[1]
        number = (image[8, width // 16 :: width // 8, 1] > 128) @ (1 << np.arange(8))
        return {1: [number + self.shift, len(boxes), 20, 30]} if self.has_begun else {}

class Blind:
    needs_image = True

    def update(self, boxes, scores, embeddings):
        return {}
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pixels")
    (folder / "reader.py").write_text(READER)
    camera_file(folder / "video.mp4", range(FRAMES))
    return folder


@pytest.fixture(scope="module")
def reader(files):
    return make_tracker(f"{files}/reader.py:Reader")


def filmed(files, detected=range(FRAMES), name="scene"):
    """The object's left edge is the number of its frame."""
    rows = np.array([[frame + 1, 1, frame, 0, 20, 30, 1] for frame in range(FRAMES)], float)
    scene = make_scene(rows[detected], rows, fps=10, size=(96, 64), length=FRAMES, name=name)
    return replace(scene, footage=files / "video.mp4")


def numbers_seen(reader, scene):
    return reader.changed(shift=0).track(scene).boxes[:, 0].tolist()


def test_each_part_of_a_scene_gets_its_own_frames(reader, files):
    scene = filmed(files)
    assert numbers_seen(reader, scene) == [*range(FRAMES)]
    assert numbers_seen(reader, scene.clip(13, 50).clip(10, 20)) == [*range(23, 33)]
    assert numbers_seen(reader, scene.on_frames(np.array([2, 3, 41, 59]))) == [2, 3, 41, 59]
    assert numbers_seen(reader, replace(scene, used=np.arange(FRAMES) >= 45)) == [*range(45, FRAMES)]


def test_it_steps_on_the_frames_that_the_detector_skipped(reader, files):
    scene = filmed(files, range(0, FRAMES, 5))
    assert scene.stride == 5
    assert reader.track(scene).boxes[:, 1].tolist() == [1, 0, 0, 0, 0] * 12
    assert Objective(scene, reader).space.axes["age"].steps()[-1] == 20
    result = vmtune.tune(scene, tracker=reader, trials=1, split="none", jobs=1)
    assert (result.best.tuned_for.fps, result.ranges["age"][-1]) == ((10,), 20)
    with pytest.raises(InputError, match="without auto"):
        (files / "best.yaml").write_text(vmtune.configs.config_text(result.best))
        vmtune.tune(scene, tracker="auto", baseline=files / "best.yaml", allow_code=True)


@pytest.mark.parametrize(("rotation", "size"), [(0, (96, 64)), (0, (192, 128)), (90, (128, 192))])
def test_images_are_bgr_and_have_the_size_that_the_boxes_are_for(tmp_path, rotation, size):
    red = np.tile(np.uint8([255, 0, 0]), (64, 96, 1))
    (image,) = Images(
        write_video(tmp_path / "red.mp4", [red], rotation=rotation), np.arange(1), size
    ).decoded()
    assert (image.shape, image.dtype) == ((*size[::-1], 3), np.uint8)
    np.testing.assert_allclose(image[20, 20], [0, 0, 255], atol=4)


def test_what_is_missing_is_named(reader, files):
    scene = filmed(files)
    with pytest.raises(InputError, match=r"^reader.py:Reader looks at pixels, but scene has no footage"):
        vmtune.tune(replace(scene, footage=None), tracker=reader)
    with pytest.raises(InputError, match=r"video.mp4 ends before frame 61"):
        reader.track(replace(scene, footage_frames=np.arange(FRAMES) + 5))
    with pytest.raises(InputError, match=r"update\(boxes, scores, embeddings, image\)"):
        make_tracker(f"{files}/reader.py:Blind")


def test_live_it_gets_each_image_once(reader):
    live = reader.make_engine().live(None)
    live.look_at(numbered_frame(37))
    assert live.update([[0, 0, 20, 30]]).boxes.tolist() == [[45, 1, 20, 30]]
    with pytest.raises(InputError, match="frame=image"):
        live.update([[0, 0, 20, 30]])


def test_single_object_clips_are_followed_from_their_first_box(reader, files, caplog):
    options = {"tracker": reader, "objective": "success-auc", "steps": False, "sampler": "grid", "jobs": 1}
    options |= {"fix": {"age": 10}, "trials": 4}
    alone = vmtune.tune(filmed(files, [0]), **options)
    assert "cannot be split in time" in caplog.text
    assert (alone.split, alone.best.shift) == ("none", 0)
    assert alone.tuned.score > 90 > 45 > alone.baseline.score
    assert reader.usual_timeout == 600
    other = replace(
        filmed(files, [1], "other").clip(0, 50), footage=camera_file(files / "other.mp4", range(FRAMES + 1))
    )
    both = vmtune.tune([filmed(files, [0]), other], **options)
    assert both.held_out.interval[0] > 40
