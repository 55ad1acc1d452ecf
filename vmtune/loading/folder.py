"""Finding scenes: MOTChallenge folders, and what the files around loose ones state."""

import configparser
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, notice
from vmtune.footage.decoding import VIDEOS, images_in
from vmtune.formats.answers import ANSWERS
from vmtune.formats.class_files import SUFFIX
from vmtune.formats.frame_facts import FRAME_FACTS
from vmtune.formats.limits import MAX_FRAMES, read_bytes
from vmtune.formats.table import to_number
from vmtune.formats.text import lines_of
from vmtune.loading.files import SceneFiles

DEPTH = 3
"""A benchmark as it is downloaded has MOT17/train/MOT17-02."""


def find_scenes(paths: Iterable[str | Path]) -> list[SceneFiles]:
    """Find the scenes at these paths, each of which is a MOTChallenge folder, a folder of them, or a video."""
    scenes: list[SceneFiles] = []
    for path in map(Path, paths):
        if path.is_file() and path.suffix.lower() in VIDEOS:
            scenes.append(loose_scene(None, None, path))
            continue
        if not path.is_dir():
            hint = "not a scene folder; give a loose file with --detections or --labels"
            raise InputError(f"{path}: {hint if path.exists() else 'no such folder'}")
        if not (folders := _scene_folders(path, DEPTH)):
            raise InputError(f"{path}: no det/det.txt, gt/gt.txt or seqinfo.ini here, nor in a folder inside")
        scenes += map(_files_of, folders)
    return scenes


def loose_scene(detections: Path | None, labels: Path | None, footage: Path | None = None) -> SceneFiles:
    """Make a scene of files that lie outside a scene folder."""
    if (first := detections or footage or labels) is None:
        raise InputError("name a scene folder, or give --detections or --video")
    name = Path(os.path.abspath(first)).stem  # noqa: PTH100 (resolving would take a link's target's name)
    files = SceneFiles(
        name=name,
        detections=detections or first.parent / name / "det.txt",
        labels=labels,
        footage=footage,
        answers=Path(footage or first).absolute().with_suffix(f".{ANSWERS}"),
    )
    return replace(files, **_kitti_length(labels)) if labels else files


def _scene_folders(folder: Path, depth: int) -> list[Path]:
    if (
        (folder / "det").is_dir()
        or (folder / "seqinfo.ini").is_file()
        or (folder / "gt/gt.txt").is_file()
        or _footage_in(folder)
    ):
        return [folder]
    inside = sorted(filter(Path.is_dir, folder.iterdir())) if depth else []
    visible = [path for path in inside if not path.name.startswith((".", "__MACOSX"))]
    return [scene for path in visible for scene in _scene_folders(path, depth - 1)]


def _footage_in(folder: Path) -> Path | None:
    videos, images = (
        [p for p in sorted(folder.glob("video.*")) if p.suffix.lower() in VIDEOS],
        folder / "img1",
    )
    return videos[0] if videos else images if images.is_dir() and images_in(images) else None


def _files_of(folder: Path) -> SceneFiles:
    def first(*patterns: str) -> Path | None:
        found = (path for pattern in patterns for path in sorted(folder.glob(pattern)))
        return next((path for path in found if not path.name.endswith(SUFFIX)), None)

    files = SceneFiles(
        name=Path(os.path.abspath(folder)).name,  # noqa: PTH100
        detections=first("det/det.txt", "det/det.*") or folder / "det/det.txt",
        labels=first("gt/gt.txt", "gt/gt.*"),
        embeddings=first("det/embeddings.npy"),
        answers=folder / ANSWERS,
        frame_facts=first(FRAME_FACTS),
        footage=_footage_in(folder),
    )
    try:
        files = replace(files, **_read_seqinfo(folder / "seqinfo.ini"))
    except InputError as error:
        return replace(files, fault=str(error))
    if files.length is None and files.footage and files.footage.is_dir():
        return replace(
            files, length=len(images_in(files.footage)), length_source=f"the images in {files.footage.name}"
        )
    return files


def _read_seqinfo(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    info = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        info.read_file(map(str.strip, lines_of(read_bytes(path), path)), path.name)
    except (configparser.Error, OSError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error

    def number(key: str, *, whole: bool = True) -> Any:
        stated = {section[key] for section in info.values() if section.get(key)}
        if len(stated) > 1:
            raise InputError(f"{path}: {key} is given twice, as {' and '.join(sorted(stated))}; keep one")
        if not stated:
            return None
        text = stated.pop()
        value = to_number(text.strip("\"'"))
        if not 0 < value <= MAX_FRAMES or (whole and value % 1):
            kind = "a whole number" if whole else "a number"
            raise InputError(
                f"{path}: {key} is {text}, but must be {kind} above 0 and at most {MAX_FRAMES:,}"
            )
        return int(value) if whole else value

    width, height = number("imWidth"), number("imHeight")
    if bool(width) != bool(height):
        notice(f"{path}: the size is left out, since it needs both imWidth and imHeight")
    return {
        "fps": number("frameRate", whole=False),
        "size": (width, height) if width and height else None,
        "length": number("seqLength"),
        "length_source": "seqLength in seqinfo.ini",
    }


def _kitti_length(labels: Path) -> dict[str, Any]:
    """Read the length from the seqmap that lies beside KITTI's label_02 folder."""
    folder = labels.absolute().parent
    for seqmap in sorted(folder.parent.glob("*.seqmap*")) if folder.name == "label_02" else ():
        for fields in map(str.split, lines_of(read_bytes(seqmap), seqmap)):
            if len(fields) == 4 and fields[0] == labels.stem and fields[3].isdecimal():
                return {"length": int(fields[3][:20]), "length_source": seqmap.name}
    return {}
