"""Parts of long footage: only they are decoded, and they are what the whole would give."""

import os
from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.footage.makers import camera_file, number_of, red_detector, write_video
from tests.footage.test_camera_files import FILES
from vmtune.footage import skipping
from vmtune.footage.source import Footage
from vmtune.formats.times import Timeline
from vmtune.loading import find_scenes, sources
from vmtune.loading.stretches import used_frames
from vmtune.scene.boxes import runs_of


@pytest.mark.parametrize("name", FILES)
def test_skipping_numbers_frames_as_decoding_them_all_does(tmp_path, name):
    make, numbers = FILES[name]
    video, last = make(tmp_path / name), len(numbers)
    assert Footage(video).skim()[:3] == Footage(video).playback()[:3]
    for runs in ([(0, last)], [(last - 6, last)], [(1, 3), (last - 11, last - 8)]):
        found = [(frame, number_of(own.rgb)) for frame, own in skipping.pictures_in(video, runs)]
        assert found == [(frame, numbers[frame]) for run in runs for frame in range(*run)]


@pytest.mark.parametrize(
    "name", ["a.mp4", "a.mkv", "a.ts", "a.avi", "a.h264", "h265.mp4", "h265.ts", "mpeg2video.mpg"]
)
def test_far_stretches_are_exact_and_the_rest_is_not_decoded(tmp_path, name):
    codec = {"a": "h264", "h265": "hevc"}.get(name.split(".")[0], "mpeg2video")
    video, runs = camera_file(tmp_path / name, range(250), codec=codec, fps=25), [(58, 71), (199, 212)]
    found = [(frame, number_of(own.rgb)) for frame, own in skipping.pictures_in(video, runs)]
    assert found == [(frame, frame) for run in runs for frame in range(*run)]
    with skipping.opened(video, []) as stream:
        assert len([*skipping._frames_near(stream, runs)]) <= 90


def test_a_part_has_the_embeddings_and_motion_of_the_whole(filmed, footage_cache, decoded):
    [files] = find_scenes([filmed])
    part = vmtune.load_scene(replace(files, start="7", end="119f"))
    assert len(decoded) == 1  # for the size
    for entry in footage_cache.rglob("*.npy"):
        entry.unlink()
    whole = vmtune.load_scene(files)
    assert runs_of(part.used) == [(105, 119)]
    np.testing.assert_array_equal(part.detections.embeddings, whole.detections.clip(105, 119).embeddings)
    np.testing.assert_array_equal(part.camera_motion[100:], whole.camera_motion[100:])

    tracks, alone = vmtune.track(part), vmtune.track(whole.clip(105, 119))
    np.testing.assert_array_equal(tracks.frames, alone.frames + 105)
    np.testing.assert_array_equal(tracks.boxes, alone.boxes)
    assert vmtune.evaluate(part, tracks) == vmtune.evaluate(whole.clip(105, 119), alone)


def test_a_budget_is_spread_over_the_day_and_takes_labelled_time_first():
    day, no_labels = Timeline(24 * 3600 * 5, 5, None), np.empty(0, int)
    runs = runs_of(used_frames(day, None, None, "24min", no_labels))
    assert [(first // (3600 * 5), stop - first) for first, stop in runs] == [
        (hour, 300) for hour in range(24)
    ]
    used = used_frames(day, None, "12h", "10min", np.arange(600))
    assert (used[:600].all(), used.sum(), used[len(used) // 2 :].any()) == (True, 3000, False)
    assert used_frames(day, None, None, "all", no_labels) is None


def test_tuning_takes_a_budget_of_long_video_unasked(filmed, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(sources, "USUAL_MINUTES", 0.1)
    result = vmtune.tune(filmed, tracker="sort", trials=2, split="none", out=tmp_path / "run")
    assert "using 90 of 120 frames" in caplog.text
    assert result.inputs[0].files.budget == "0.1min"
    vmtune.write_report(tmp_path / "run")
    assert "moved or changed" not in caplog.text


def test_a_detector_runs_on_the_frames_of_its_stride(tmp_path):
    video = write_video(tmp_path / "a.mp4", [np.full((64, 64, 3), (255, 0, 0), np.uint8)] * 201)
    table = np.zeros((1, 10, 6), np.float32)
    table[0, 0] = 10, 10, 30, 50, 0.9, 0
    detector = vmtune.Detector(str(red_detector(tmp_path / "m.onnx", [table], (..., 4))), layout="end2end")
    scene = vmtune.load_scene(replace(find_scenes([video])[0], detector=detector, stride=7))
    assert scene.detections.frames.tolist() == [*range(0, 201, 7)]
    assert vmtune.track(scene, "bytetrack").frames.tolist() == [*range(201)]


def test_the_cache_drops_what_was_used_longest_ago(filmed, footage_cache, monkeypatch):
    for age, name in enumerate(("old", "newer")):
        (folder := footage_cache / "footage" / name).mkdir(parents=True)
        (folder / "rows.npy").write_bytes(bytes(10**7))
        os.utime(folder, (age, age))
    monkeypatch.setenv("VMTUNE_CACHE_GB", "0.015")
    vmtune.embed(filmed)
    names = {folder.name for folder in (footage_cache / "footage").iterdir()}
    assert (len(names), names & {"old", "newer"}) == (2, {"newer"})
