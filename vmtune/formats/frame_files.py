"""A folder with a text file for each frame, whose name ends in the frame's number."""

import re
from dataclasses import dataclass
from pathlib import Path

from vmtune.errors import InputError, notice
from vmtune.formats.limits import MAX_BOXES, MAX_BYTES, MAX_LINE, read_bytes, refuse_past
from vmtune.formats.text import lines_of

NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)")


@dataclass(frozen=True)
class FrameFiles:
    origin: str
    prefix: str
    """What stands before the frame's number in every name."""
    lines: list[str]
    frames: list[float]
    places: list[tuple[Path, int]]
    listed: list[float]
    """The frames of all files, empty ones included."""

    def place(self, row: int) -> str:
        return "{}, line {}".format(*self.places[row])


def read_frame_files(folder: Path) -> FrameFiles:
    names = {
        p: NUMBERED.fullmatch(p.stem)
        for p in sorted(folder.glob("*.[tT][xX][tT]"))
        if not p.name.startswith(".")
    }
    files = {path: name for path, name in names.items() if name}
    if not files and any(folder.iterdir()):
        raise InputError(
            f"{folder}: no gt/gt.txt here, and no file for each frame, named as Ultralytics' <video>_<n>.txt "
            "or DeepStream's 00_000_<n>.txt"
        )
    videos = sorted({f"{name[1]}*{name[3]}" for name in files.values()})
    if len(videos) > 1:
        raise InputError(
            f"{folder}: files of several videos or streams, as {videos[0]} and {videos[1]}; give each a folder"
        )
    refuse_past(MAX_BYTES, sum(path.stat().st_size for path in files), "bytes", folder)
    lines, frames, places, repeats = [], [], [], 0
    for path, name in files.items():
        seen = set()
        for number, line in enumerate(map(str.strip, lines_of(read_bytes(path), path)), 1):
            if line in seen:
                repeats += 1
            elif line:
                seen.add(line)
                lines.append(line)
                frames.append(float(name[2]))
                places.append((path, number))
        refuse_past(MAX_LINE, max(map(len, seen), default=0), "characters in a line", path)
        refuse_past(MAX_BOXES, len(lines), "boxes", folder)
    if repeats:
        notice(f"{folder}: dropped {repeats:,} repeated rows; a second run may have appended to old files")
    prefix = next((name[1] for name in files.values()), "")
    return FrameFiles(str(folder), prefix, lines, frames, places, [float(name[2]) for name in files.values()])
