"""The scenes that the benchmarks run on: two real ones, and simulated ones of any size."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import vmtune
from vmtune.arrays import blocks
from vmtune.formats.writing import detection_lines, label_lines
from vmtune.loading import find_scenes, load_scene
from vmtune.outputs import replace_text
from vmtune.scene import Detections, number_ids
from vmtune.simulation.rendering import render

FEATURES = 512
HOUR = 108_000  # frames
SWARM_IMAGE, SWARM_BOX = (1920, 1080), (16, 40)


class Scenes:
    def __init__(self, real: Path, scratch: Path) -> None:
        self.real, self.scratch = real, scratch
        self.small, self.dense = real / "PETS09-S2L1-FRCNN", real / "MOT17-04-YOLOX"

    @property
    def crowd(self) -> Path:
        """200 objects in each frame."""
        return _simulated(self.scratch / "crowd", frames=200, people=20, tiles=10)

    def square(self, frames: int) -> Path:
        """About nine boxes a frame, so that `HOUR` has a million."""
        return _simulated(self.scratch / f"square-{frames}", frames=frames, people=10, tiles=1)

    def swarm(self, objects: int, frames: int = 150) -> Path:
        """Any number of small objects in one full-HD image, without labels."""
        return _swarm(self.scratch / f"swarm-{objects}-{frames}", objects, frames)

    def unlabelled(self, folder: Path) -> Path:
        bare = self.scratch / f"{folder.name}-unlabelled"
        if not bare.exists():
            bare.mkdir()
            for name in ("det", "seqinfo.ini"):
                (bare / name).symlink_to(folder / name)
        return bare

    def video_of(self, folder: Path) -> Path:
        """The scene's own, or its labelled objects drawn at half size."""
        own = folder / "video.mp4"
        return own if own.exists() else _rendered(folder, self.scratch / f"{folder.name}.mp4")


@cache
def _rendered(folder: Path, video: Path) -> Path:
    scene = load_scene(replace(find_scenes([folder])[0], embeddings=None))
    labels = replace(scene.labels, boxes=scene.labels.boxes / 2)
    render(replace(scene, labels=labels, size=tuple(side // 2 for side in scene.size)), video)
    return video


@cache
def _simulated(folder: Path, frames: int, people: int, tiles: int) -> Path:
    """Simulated squares side by side, as a MOTChallenge folder with float16 embeddings."""
    parts = [vmtune.simulate(seed=100 + tile, seconds=frames / 15, people=people) for tile in range(tiles)]
    width, height = parts[0].size
    detections, labels = (
        _side_by_side([getattr(part, kind) for part in parts], width) for kind in ("detections", "labels")
    )
    replace_text(folder / "det/det.txt", "".join(detection_lines(detections)))
    replace_text(folder / "gt/gt.txt", "".join(label_lines(labels)))
    _write_info(folder, 15, frames, (width * tiles, height))
    wide = np.lib.format.open_memmap(
        folder / "det/embeddings.npy", "w+", np.float16, (len(detections), FEATURES)
    )
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(FEATURES, detections.embeddings.shape[1])))[0]
    for rows in blocks(len(detections)):
        wide[rows] = detections.embeddings[rows] @ axes.T.astype(np.float32)
    return folder


@cache
def _swarm(folder: Path, objects: int, frames: int) -> Path:
    """Each object swerves, turns back at the edges, and is missed in one frame of ten."""
    random, shape = np.random.default_rng(0), (frames, objects, 2)
    room = np.subtract(SWARM_IMAGE, SWARM_BOX)
    steps = random.normal(0, 1.5, shape[1:]) + random.normal(0, 0.1, shape).cumsum(axis=0)
    places = np.abs((random.uniform(0, room, shape[1:]) + steps.cumsum(axis=0)) % (2 * room) - room)
    sizes = np.broadcast_to(SWARM_BOX * random.uniform(0.8, 1, (objects, 1)), shape)
    seen = random.random(shape[:2]) < 0.9
    boxes = np.dstack([places, sizes])[seen] + random.normal(0, 0.5, (seen.sum(), 4))
    scores = random.uniform(0.4, 0.95, len(boxes)).round(3)
    found = Detections.from_rows(seen.nonzero()[0], frames, boxes=boxes.round(1), scores=scores)
    replace_text(folder / "det/det.txt", "".join(detection_lines(found)))
    _write_info(folder, 25, frames, SWARM_IMAGE)
    return folder


def _write_info(folder: Path, fps: int, frames: int, size: tuple[int, int]) -> None:
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={fps}\nseqLength={frames}\nimWidth={size[0]}\nimHeight={size[1]}\n"
    )


def _side_by_side(tiles: list, width: int):
    moved = [
        replace(rows, boxes=(rows.boxes + np.array([tile * width, 0, 0, 0])).round(1))
        for tile, rows in enumerate(tiles)
    ]
    names = [
        name for name in ("boxes", "scores", "embeddings", "roles", "weights") if hasattr(tiles[0], name)
    ]
    columns = {name: np.concatenate([getattr(rows, name) for rows in moved]) for name in names}
    if hasattr(tiles[0], "identity"):
        columns |= number_ids(
            np.concatenate([rows.identity * len(tiles) + tile + 1 for tile, rows in enumerate(tiles)])
        )
    return type(tiles[0]).from_rows(
        np.concatenate([rows.frames for rows in tiles]), tiles[0].length, **columns
    )
