"""Scenes on disk: finding their files, and loading them."""

import configparser
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vmtune.errors import InputError, notice
from vmtune.formats import mot
from vmtune.formats.embeddings import read_embeddings
from vmtune.scene import Scene

ASSUMED_FPS = 30.0


@dataclass(frozen=True, kw_only=True)
class SceneFiles:
    """Where a scene's parts are. Making one opens no box file, so a fleet of them costs no memory."""

    name: str
    detections: Path
    labels: Path | None = None
    embeddings: Path | None = None
    footage: Path | None = None
    fps: float | None = None
    size: tuple[int, int] | None = None
    length: int | None = None

    def refuse_as_output(self, out: Path) -> None:
        inputs = (self.detections, self.labels, self.embeddings, self.footage)
        if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
            raise InputError(f"{out} is one of the scene's own files: choose another --out")

    def load(self, *, labels: bool = True) -> Scene:
        """Read the scene. With `labels=False` the label file is never opened."""
        boxes = mot.read_rows(self.detections)
        truth = mot.read_rows(self.labels) if labels and self.labels else None
        length = self.length or int(max(t.values[:, 0].max(initial=1) for t in (boxes, truth) if t))
        if not self.length:
            notice(f"{self.name}: no length is stated; taking the last frame with a box, {length}")
        if not self.fps:
            notice(f"{self.name}: no frame rate is stated; assuming {ASSUMED_FPS:g}, which --fps overrides")
        embeddings = read_embeddings(self.embeddings, len(boxes.values)) if self.embeddings else None
        return Scene(
            name=self.name,
            fps=self.fps or ASSUMED_FPS,
            size=self.size,
            footage=self.footage,
            detections=mot.to_detections(boxes, length, embeddings),
            labels=mot.to_labels(truth, length, mot20=self.name.startswith("MOT20")) if truth else None,
        )


def find_scenes(paths: Iterable[str | Path]) -> list[SceneFiles]:
    """Each path is a MOTChallenge folder, or a folder of them."""
    scenes: list[SceneFiles] = []
    for path in map(Path, paths):
        if not path.is_dir():
            raise InputError(f"{path}: no such folder")
        folders = [path] if _is_scene(path) else sorted(filter(_is_scene, path.iterdir()))
        if not folders:
            raise InputError(f"{path}: no det/det.txt here, nor in any folder directly inside")
        scenes += map(_files_of, folders)
    return scenes


def _is_scene(folder: Path) -> bool:
    return (folder / "det").is_dir() or (folder / "seqinfo.ini").is_file()


def _files_of(folder: Path) -> SceneFiles:
    def first(*patterns: str) -> Path | None:
        return next((path for pattern in patterns for path in sorted(folder.glob(pattern))), None)

    fps, width, height, length = _read_seqinfo(folder / "seqinfo.ini")
    return SceneFiles(
        name=folder.absolute().name,
        detections=folder / "det/det.txt",
        labels=first("gt/gt.txt"),
        embeddings=first("det/embeddings.npy"),
        footage=first("video.*", "img1"),
        fps=fps,
        size=(int(width), int(height)) if width and height else None,
        length=int(length) if length else None,
    )


def _read_seqinfo(path: Path) -> list[float | None]:
    keys = ("frameRate", "imWidth", "imHeight", "seqLength")
    info = configparser.ConfigParser(interpolation=None)
    try:
        info.read(path, encoding="utf-8-sig")
        values = [info.getfloat("Sequence", key, fallback=None) for key in keys]
    except (configparser.Error, ValueError) as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}") from error
    for key, value in zip(keys, values):
        if value is not None and not 0 < value <= mot.MAX_FRAMES:
            raise InputError(
                f"{path}: {key} is {value:g}, but must be above 0 and at most {mot.MAX_FRAMES:,}"
            )
    return values
