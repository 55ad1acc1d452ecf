import os
import signal
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Event, Thread

import av
import numpy as np
import pytest

import vmtune
from tests.footage.makers import camera_file, number_of, red_detector
from vmtune.footage import analysis, streams
from vmtune.footage.detector import OnnxDetector
from vmtune.loading import video
from vmtune.loading.sources import one_source


@pytest.fixture
def detector(tmp_path, monkeypatch):
    """It finds a vehicle that is mostly called a truck, a person who is missed now and then, and from 110 a dog."""

    def detect(_, picture):
        frame = number_of(picture.rgb)
        rows = [[5 + frame / 4, 5, 20, 15, 0.9, 1 + (frame % 3 > 0)]]
        rows += [[70 - frame / 4, 30, 10, 25, 0.8, 0]] * (frame % 10 != 9)
        return np.array(rows + [[5, 40, 15, 15, 0.85, 3]] * (110 <= frame < 255))

    monkeypatch.setattr(OnnxDetector, "detect", detect)
    table = np.zeros((1, 5, 6), np.float32)
    return red_detector(tmp_path / "yolo.onnx", [table], (..., 4), names="[person, car, truck, dog]")


def loaded_whole(files, tracker):
    vmtune.write_tracks(vmtune.track(files, tracker), "whole.txt")
    return Path("whole.txt").read_text()


def rows_in(path):
    return np.loadtxt(path, delimiter=",", ndmin=2)


@pytest.mark.parametrize(
    ("options", "tracker", "stated"),
    [
        ((), vmtune.Adaptive(), {}),
        (("--delay", 1, "--class", "car,truck"), vmtune.Adaptive(delay=1), {"object_class": "car,truck"}),
        (("--tracker", "botsort", "--length", 150), vmtune.BotSort(), {"length": 150}),
        (("--tracker", "sort", "--class", "dog"), vmtune.Sort(), {"object_class": "dog"}),
        (("--tracker", "deepsort", "--size", "192x128"), vmtune.DeepSort(), {"size": (192, 128)}),
    ],
    ids=["merged", "delay", "longer", "late class", "scaled"],
)
def test_a_long_video_gives_the_file_of_the_whole_scene(
    cli, tmp_path, detector, monkeypatch, options, tracker, stated
):
    clip = camera_file(tmp_path / "clip.mp4", range(130))
    with monkeypatch.context() as patch:
        patch.setattr(video, "SURVEYED_FRAMES", 100)
        patch.setattr(vmtune, "track", None)
        cli("track", clip, "--detector", detector, "--out", "tracks.txt", *options)
    files = replace(one_source(clip), detector=vmtune.Detector(str(detector)), **stated)
    assert len(rows_in("tracks.txt")) > 15
    assert Path("tracks.txt").read_text() == loaded_whole(files, tracker)
    assert Path("tracks.txt.classes.json").read_text() == Path("whole.txt.classes.json").read_text()


def test_a_detections_file_in_any_order_gives_the_same_and_shares_the_cache(
    cli, filmed, decoded, monkeypatch
):
    lines = (filmed / "det/det.txt").read_text().splitlines(keepends=True)
    (filmed / "det/det.txt").write_text("".join([*lines[::-1], "5,-1,9,9,0,9,0.9\n"]))
    expected, before = loaded_whole(filmed, None), len(decoded)
    monkeypatch.setattr(vmtune, "track", None)
    cli("track", filmed, "--out", "tracks.txt")
    assert (Path("tracks.txt").read_text(), len(decoded)) == (expected, before)


def test_a_long_video_leaves_only_its_first_embeddings_on_disk(
    cli, tmp_path, detector, footage_cache, monkeypatch
):
    monkeypatch.setattr(analysis, "KEPT_FRAMES", 100)
    arguments = "track", camera_file(tmp_path / "clip.mp4", range(130)), "--detector", detector, "--out"
    cli(*arguments, "first.txt"), cli(*arguments, "second.txt")
    assert [len([*footage_cache.rglob(f"{stage}-*")]) for stage in ("boxes", "appearance")] == [2, 1]
    assert Path("first.txt").read_text() == Path("second.txt").read_text()


@pytest.fixture
def clip(tmp_path):
    return camera_file(tmp_path / "clip.ts", range(80))


@pytest.fixture
def pipe(tmp_path, clip):
    """A named pipe that carries the clip. It ends with it, unless the test clears `ends`."""
    os.mkfifo(path := tmp_path / "pipe")
    (ends := Event()).set()

    def feed():
        with path.open("wb", buffering=0) as file:
            file.write(clip.read_bytes())
            ends.wait()

    Thread(target=feed, daemon=True).start()
    yield path, ends
    ends.set()


@pytest.fixture
def server(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as own:
        Thread(target=own.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{own.server_port}"
        own.shutdown()


def test_a_pipe_and_a_url_give_the_tracks_of_the_video(cli, clip, pipe, server, detector):
    options = "--detector", detector, "--delay", 0.5, "--class", "person", "--out"
    for source, out in ((clip, "video.txt"), (pipe[0], "pipe.txt"), (f"http://{server}/clip.ts", "url.txt")):
        cli("track", source, *options, out)
        assert len(np.unique(rows_in(out)[:, 0])) == 80
        assert Path(out).read_text() == Path("video.txt").read_text()
        assert Path(f"{out}.classes.json").read_text() == Path("video.txt.classes.json").read_text()


def test_a_camera_with_a_stride_and_a_length(cli, clip, detector, monkeypatch):
    opened, open_file = [], av.open
    monkeypatch.setattr(av, "open", lambda *own, **named: opened.append((*own, named)) or open_file(clip))
    monkeypatch.setattr(streams.sys, "platform", "linux")
    cli(
        "track",
        2,
        "--detector",
        detector,
        "--tracker",
        "sort",
        "--stride",
        3,
        "--length",
        12,
        "--out",
        "tracks.txt",
    )
    assert opened == [("/dev/video2", {"format": "v4l2"})]
    assert np.unique(rows_in("tracks.txt")[:, 0]).tolist() == [1, 4, 7, 10]


def test_rows_are_written_as_they_come_and_ctrl_c_keeps_them(cli, pipe, detector, monkeypatch):
    path, ends = pipe
    detect, so_far, handler = OnnxDetector.detect, [], signal.getsignal(signal.SIGINT)

    def interrupting(self, picture):
        if number_of(picture.rgb) == 30:
            so_far.append(rows_in("tracks.txt")[-1, 0])
            signal.raise_signal(signal.SIGINT)
        return detect(self, picture)

    ends.clear()
    monkeypatch.setattr(OnnxDetector, "detect", interrupting)
    cli("track", path, "--detector", detector, "--delay", 1, "--out", "tracks.txt")
    assert (so_far, rows_in("tracks.txt")[-1, 0]) == ([20], 31)
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_stream_that_fails_leaves_earlier_tracks_and_shows_no_password(
    cli, refused, clip, server, detector
):
    options = "--detector", detector, "--out", "tracks.txt"
    cli("track", f"http://{server}/clip.ts", *options)
    earlier, error = (
        Path("tracks.txt").read_text(),
        refused("track", f"http://me:secret@{server}/none?key=secret", *options),
    )
    assert f"http://{server}/none: it cannot be opened" in error
    assert "secret" not in error
    assert Path("tracks.txt").read_text() == earlier


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "give it with --detector"),
        (("--detector", "yolo.onnx", "--end", 5), "--end needs a video"),
        (("--detector", "yolo.onnx", "--render", "out.mp4"), "--render"),
        (("--detector", "yolo.onnx", "--class", "persn"), "did you mean 'person'"),
        (("--detector", "yolo.onnx", "--stride", 0), "the stride is 0"),
    ],
)
def test_what_a_stream_cannot_do_is_refused(refused, detector, options, cause):
    assert cause in refused("track", "-", "--out", "tracks.txt", *options)
    assert not Path("tracks.txt").exists()
