from dataclasses import replace

import numpy as np
import pytest

import vmtune
from vmtune.formats.writing import write_scene
from vmtune.loading import find_scenes


def test_the_scene_that_embed_writes_keeps_its_classes(cli, filmed):
    lines = (filmed / "det/det.txt").read_text().splitlines()
    ends = np.resize([",0,person\n", ",1,bicycle\n", ",2,car\n"], len(lines))
    header = "frame,id,x,y,w,h,score,class_id,class_name\n"
    (filmed / "det/det.txt").write_text(header + "".join(map(str.__add__, lines, ends)))
    cli("embed", filmed, "--out", "written")
    before, after = (
        vmtune.load_scene(replace(files, object_class="person")).detections
        for files in find_scenes([filmed, "written"])
    )
    assert len(after) == len(lines[::3])
    np.testing.assert_array_equal(after.boxes, before.boxes)
    np.testing.assert_allclose(after.embeddings, before.embeddings, atol=1e-6)


def test_a_written_scene_keeps_uneven_times_and_camera_motion(scene, tmp_path):
    times = np.arange(scene.length + 1) / scene.fps + 20 * (np.arange(scene.length + 1) > 50)
    motion = np.tile(np.eye(2, 3), (scene.length, 1, 1)) + 0.01
    write_scene(replace(scene, frame_times=times, camera_motion=motion), tmp_path)
    [files] = find_scenes([tmp_path])
    again = vmtune.load_scene(files)
    np.testing.assert_array_equal(again.frame_times, times)
    np.testing.assert_array_equal(again.camera_motion, motion)
    assert vmtune.load_scene(replace(files, fps=10)).duration == scene.length / 10


def test_settings_pass_between_footage_and_the_scene_written_from_it(cli, filmed):
    cli("embed", filmed, "--out", "written")
    assert vmtune.load_scene("written").embedder == vmtune.load_scene(filmed).embedder
    for tuned_on, used_on in ((filmed, "written"), ("written", filmed)):
        best = vmtune.tune(tuned_on, tracker="deepsort", trials=1, split="none").best
        assert len(vmtune.track(used_on, tracker=best)) == len(vmtune.track(tuned_on, tracker=best)) > 0
    np.save("written/det/embeddings.npy", np.load("written/det/embeddings.npy")[:, :8] + 1)
    with pytest.raises(vmtune.InputError, match="belong to the embedder colour, not to given"):
        vmtune.track("written", tracker=best)
