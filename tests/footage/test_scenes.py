from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

import vmtune
from tests.footage.makers import pooling_reid, write_video
from vmtune.footage import frames
from vmtune.footage.colour import ColourEmbedder
from vmtune.loading import find_scenes


def looks(source):
    return vmtune.load_scene(source).detections.embeddings


def test_colours_tell_the_people_apart(filmed, caplog):
    scene = vmtune.load_scene(filmed)
    assert "tell nobody apart" not in caplog.text
    assert vmtune.evaluate(scene, vmtune.track(scene, "deepsort"))["IDF1"] > 80
    assert not scene.camera_moves


def test_the_cache_follows_content_and_stays_out_of_the_data(filmed, decoded, footage_cache):
    before = sorted(filmed.rglob("*"))
    first = looks(filmed)
    assert sorted(filmed.rglob("*")) == before
    assert len(decoded) == 121  # the first frame is also decoded for its size
    decoded.clear()
    moved = filmed.rename(filmed.with_name("moved"))
    assert np.array_equal(looks(moved), first)
    assert not decoded
    next(footage_cache.rglob("appearance-*-0.npy")).write_bytes(b"\x93NUMPY")
    assert np.array_equal(looks(moved), first)
    boxes = moved / "det/det.txt"
    boxes.write_text("\n".join(boxes.read_text().splitlines()[1:][::-1]))
    assert np.allclose(np.sort(looks(moved), axis=0), np.sort(first[1:], axis=0))
    write_video(moved / "video.mp4", [np.zeros((54, 96, 3), np.uint8)] * 120)
    assert not np.allclose(looks(moved).mean(axis=0), first.mean(axis=0), atol=0.01)


def test_an_interrupted_pass_resumes(filmed, footage_cache, monkeypatch):
    whole, see, calls = looks(filmed), ColourEmbedder.see, []
    for entry in [*footage_cache.rglob("*.npy"), *footage_cache.rglob("playback.json")]:
        entry.unlink()

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 110:
            raise KeyboardInterrupt
        see(*arguments)

    monkeypatch.setattr(ColourEmbedder, "see", interrupted)
    with pytest.raises(KeyboardInterrupt):
        looks(filmed)
    assert np.array_equal(looks(filmed), whole)
    assert len(calls) == 110 + 20


def test_scoring_checking_and_plain_tracking_run_no_pass(filmed, cli, decoded):
    cli("track", filmed, "--tracker", "sort", "--out", "tracks.txt")
    cli("eval", filmed, "--tracks", "tracks.txt")
    assert "from the footage" in cli("check", filmed)
    assert len(decoded) == 1


def test_the_video_gives_what_seqinfo_would(filmed):
    (filmed / "seqinfo.ini").unlink()
    (filmed / "gt/gt.txt").write_text("never opened")
    scene = vmtune.embed(filmed)
    assert (scene.length, scene.fps, scene.size) == (120, 15, (960, 540))


def test_smaller_images_serve_as_the_video_does(filmed, tmp_path):
    (images := tmp_path / "images").mkdir()
    for number, frame in enumerate(frames(filmed / "video.mp4")):
        Image.fromarray(frame[::2, ::2]).save(images / f"{number}.bmp")
    files = find_scenes([filmed])[0]
    assert np.median((looks(files) * looks(replace(files, footage=images))).sum(axis=1)) > 0.9


def test_a_broken_video_stops_only_what_needs_it(filmed, caplog):
    np.save(filmed / "det/embeddings.npy", own := looks(filmed))
    (filmed / "video.mp4").write_bytes(b"broken")
    assert np.allclose(looks(filmed), own, atol=1e-6)
    assert "going on without the footage" in caplog.text
    with pytest.raises(vmtune.InputError, match="not a video"):
        vmtune.embed(filmed, "colour")


def test_a_config_brings_its_embedder_and_refuses_another(filmed, tmp_path, cli, refused):
    model = pooling_reid(tmp_path / "reid.onnx")
    cli(
        "tune",
        filmed,
        "--tracker=deepsort",
        "--reid",
        "reid.onnx",
        "--reid-order",
        "bgr",
        "--trials",
        3,
        "--split",
        "none",
        "--out",
        "run",
    )
    assert yaml.safe_load(Path("run/best.yaml").read_text())["embedder"]["order"] == "bgr"
    track = "track", filmed, "--config", "run/best.yaml", "--out"
    cli(*track, "config.txt")
    cli(*track, "named.txt", "--reid", model, "--reid-order", "bgr")
    assert Path("config.txt").read_text() == Path("named.txt").read_text()
    assert "not to colour" in refused(*track, "x.txt", "--reid", "colour")
    assert "preprocessing" in refused(*track, "x.txt", "--reid", model)
    assert "not to colour" in refused("tune", filmed, "--baseline", "run/best.yaml", "--reid", "colour")
    assert "not to colour" in refused("eval", filmed, "--config", "run/best.yaml", "--reid", "colour")
    pooling_reid(model, ("n", 3, 16, 16))
    assert "another version" in refused(*track, "x.txt")


def test_boxes_that_lie_mostly_past_the_edge_are_taken(filmed):
    (filmed / "det/det.txt").write_text(
        "".join(f"{frame},-1,100,-70,40,100,0.9\n" for frame in range(1, 121))
    )
    assert vmtune.embed(filmed).detections.embeddings.any(axis=1).all()
