"""Files as cameras and recorders write them give the frames that OpenCV gives."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import vmtune
from tests.footage.makers import camera_file, joined, number_of, write_video
from vmtune.footage import frames
from vmtune.loading.footage import in_scene


def segments(path, codec="h264", **second):
    first = camera_file(path.with_name("1.ts"), range(15), codec=codec)
    return joined(path, first, camera_file(path.with_name("2.ts"), range(15, 30), codec=codec, **second))


ALL, FROM_KEY_FRAME, TENTHS = [*range(30)], [*range(10, 30)], np.arange(30) / 10
FILES = {
    "late-h265.ts": (lambda path: camera_file(path, codec="hevc", skip=3), FROM_KEY_FRAME),
    "late-h265.mp4": (lambda path: camera_file(path, codec="hevc", skip=3), FROM_KEY_FRAME),
    "late.h265": (lambda path: camera_file(path, codec="hevc", skip=3), FROM_KEY_FRAME),
    "late-h264.mkv": (lambda path: camera_file(path, skip=3), FROM_KEY_FRAME),
    "joined.ts": (segments, ALL),
    "joined-h265.m2ts": (lambda path: segments(path, "hevc"), ALL),
    "resized.ts": (lambda path: segments(path, size=(192, 96)), ALL),
    "wrapped.ts": (lambda path: camera_file(path, times=TENTHS + 2**33 / 90000 - 1.5), ALL),
    "edited.mp4": (lambda path: camera_file(path, times=TENTHS - 0.7, avoid_negative_ts="disabled"), ALL[7:]),
    "b-frames.avi": (camera_file, ALL),
    "sparse-stamps.mpg": (camera_file, ALL),
    "mjpeg.avi": (lambda path: camera_file(path, codec="mjpeg"), ALL),
    "anamorphic.mp4": (lambda path: camera_file(path, aspect=Fraction(4, 3)), ALL),
}


@pytest.mark.parametrize("name", FILES)
def test_frames_are_numbered_and_sized_as_in_opencv(tmp_path, caplog, name):
    make, numbers = FILES[name]
    video = make(tmp_path / name)
    expected = [(number, (64, 96, 3)) for number in numbers]
    assert [(number_of(frame), frame.shape) for frame in frames(video)] == expected
    facts = vmtune.check(video)
    assert (facts["rate"], facts["size"]) == (f"10 fps; {len(numbers) / 10} s", "96x64")
    assert "cut" not in caplog.text
    assert "damaged" not in caplog.text
    capture = pytest.importorskip("cv2").VideoCapture(str(video))
    read = [capture.read() for _ in range(len(numbers) + 1)]
    assert [(number_of(frame), frame.shape) for is_read, frame in read if is_read] == expected


def test_boxes_that_count_the_grey_frames_before_a_key_frame_are_named(tmp_path, cli, refused):
    camera_file(tmp_path / "a.ts", codec="hevc", skip=3)
    (tmp_path / "det.txt").write_text("".join(f"{n},-1,8,8,20,40,1\n" for n in range(5, 25)))
    check = "check", "a.ts", "--detections", "det.txt"
    assert "OpenCV 4 also counts grey frames before it, and the boxes go 4 frames past" in refused(*check)
    assert "0 frames with none" in cli(*check, "--first-frame", 5)


def test_webm_that_starts_between_key_frames_and_a_saved_http_stream_are_read(tmp_path):
    webm = camera_file(tmp_path / "a.webm", codec="libvpx", skip=3)
    assert [*map(number_of, frames(webm))] == FROM_KEY_FRAME
    assert [*map(number_of, frames(camera_file(tmp_path / "a.mjpg", codec="mjpeg", format="mpjpeg")))] == ALL


def test_anamorphic_boxes_may_be_in_stored_or_displayed_pixels(tmp_path, caplog):
    video = camera_file(tmp_path / "a.mp4", aspect=Fraction(4, 3))
    for name, width in (("stored", 24), ("shown", 32)):
        (tmp_path / name).write_text("".join(f"{n},-1,{width},8,{width},40,1\n" for n in range(1, 31)))
    files = vmtune.SceneFiles(name="a", detections=tmp_path / "stored", footage=video)
    stored = vmtune.embed(files)
    assert "--size 128x64" in caplog.text
    shown = vmtune.embed(replace(files, detections=tmp_path / "shown", size=(128, 64)))
    assert (stored.size, shown.size) == ((96, 64), (128, 64))
    assert np.array_equal(stored.detections.embeddings, shown.detections.embeddings)
    with pytest.raises(vmtune.InputError, match="the boxes are for 200x64"):
        vmtune.embed(replace(files, size=(200, 64)))


def test_anamorphic_camera_motion_is_right_at_the_centre():
    motion, scale, centre = np.array([[[1, -0.1, 3], [0.1, 1, 2]]]), np.array([0.75, 1]), np.array([48, 32])
    moved = in_scene(motion, (96, 64), scale, 1)[0] @ [*centre / scale, 1]
    assert moved == pytest.approx(motion[0] @ [*centre, 1] / scale)


def test_concealed_damage_is_read_and_named_every_time(tmp_path, cli):
    noise = np.random.default_rng(0).integers(0, 255, (20, 48, 64, 3), np.uint8)
    data = write_video(tmp_path / "a.ts", noise).read_bytes()
    middle = data.index(b"\0\0\1\xe0", len(data) // 2) // 188 * 188 + 3 * 188  # inside a frame
    (tmp_path / "a.ts").write_bytes(data[:middle] + data[middle + 2 * 188 :])
    for _ in range(2):
        assert "1 of its 20 frames are damaged" in cli("check", "a.ts")


def test_a_cut_matroska_file_is_named(tmp_path, cli):
    data = camera_file(tmp_path / "a.mkv", codec="mjpeg").read_bytes()
    (tmp_path / "a.mkv").write_bytes(data[: len(data) // 2])
    assert "it states 30 frames" in cli("check", "a.mkv")
