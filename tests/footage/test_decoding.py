import numpy as np
import pytest
from PIL import Image

import vmtune
from tests.footage.makers import write_video
from vmtune import InputError
from vmtune.footage import frames
from vmtune.loading import load_scene

NOISE = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)


@pytest.mark.parametrize("turns", range(4))
def test_frames_come_upright(tmp_path, turns):
    upright = np.zeros((48, 64, 3), np.uint8)
    upright[:16, :16, 0] = 255
    video = write_video(tmp_path / "100%d é.mp4", [np.rot90(upright, -turns)] * 3, rotation=90 * turns)
    assert [np.abs(frame - upright.astype(int)).mean() < 3 for frame in frames(video)] == [True] * 3
    (tmp_path / "det.txt").write_text("1,-1,2,2,12,12,1\n1,-1,40,30,12,12,1\n")
    plain = write_video(tmp_path / "plain.mp4", [upright] * 3)
    one, other = (
        load_scene(vmtune.SceneFiles(name="a", detections=tmp_path / "det.txt", footage=v))
        for v in (video, plain)
    )
    assert one.size == (64, 48)
    assert (one.detections.embeddings * other.detections.embeddings).sum(axis=1).min() > 0.95


def test_images_follow_the_numbers_in_their_names(tmp_path):
    for number in (10, 9, 100):
        Image.fromarray(NOISE[number % 40]).save(tmp_path / f"frame{number}.png")
    (tmp_path / "._frame1.png").write_text("from a Mac")
    assert np.array_equal(list(frames(tmp_path)), NOISE[[9, 10, 20]])
    Image.fromarray(NOISE[0, :20]).save(tmp_path / "frame200.png")
    with pytest.raises(InputError, match=r"frame200\.png: the size changes"):
        list(frames(tmp_path))


def test_two_images_of_one_frame_are_refused(tmp_path):
    for name in ("1.jpg", "2.jpg", "2.png"):
        Image.fromarray(NOISE[0]).save(tmp_path / name)
    with pytest.raises(InputError, match=r"2\.jpg and 2\.png"):
        list(frames(tmp_path))


@pytest.mark.parametrize("options", [{}, {"movflags": "faststart"}])
@pytest.mark.parametrize("share", [0, 0.02, 0.5])
def test_a_cut_video_is_named(tmp_path, options, share):
    video = write_video(tmp_path / "clip.mp4", NOISE, **options)
    video.write_bytes(video.read_bytes()[: int(share * video.stat().st_size)])
    with pytest.raises(InputError, match=r"clip\.mp4: cut"):
        list(frames(video))


def test_damage_inside_a_video_and_other_files_are_named(tmp_path):
    data = bytearray(write_video(tmp_path / "clip.mp4", NOISE).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 9000] = bytes(9000)
    (tmp_path / "clip.mp4").write_bytes(data)
    with pytest.raises(InputError, match="corrupt after frame"):
        list(frames(tmp_path / "clip.mp4"))
    (tmp_path / "det.txt").write_text("1,-1,2,2,12,12,1\n" * 500)
    with pytest.raises(InputError, match=r"no video|not a video"):
        list(frames(tmp_path / "det.txt"))


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        ("41,-1,2,2,9,9,1", (), "ends after 40 frames, but the boxes go on to frame 41"),
        ("1,-1,2,50,9,9,1", (), "turned on its side"),
        ("1,-1,2,2,9,9,1", ("--size", "48x64"), "turned on its side"),
        ("1,-1,300,2,9,9,1", (), "lie off the 64x48 frames"),
        ("1,-1,2,2,9,9,1", ("--size", "1920x1080"), "is 64x48, but the boxes are for 1920x1080"),
    ],
)
def test_boxes_that_do_not_fit_are_refused(tmp_path, refused, row, options, cause):
    (tmp_path / "det.txt").write_text(row)
    assert cause in refused(
        "embed", write_video(tmp_path / "clip.mkv", NOISE), "--detections", "det.txt", *options
    )


def test_a_title_that_is_not_unicode_does_no_harm(tmp_path):
    video = write_video(tmp_path / "clip.mp4", NOISE[:3])
    video.write_bytes(
        video.read_bytes().replace(b"VideoHandler", b"Cam\xe9ra \xff\xfe123").replace(b"Lavf", b"L\xe0vf")
    )
    assert len(list(frames(video))) == 3
