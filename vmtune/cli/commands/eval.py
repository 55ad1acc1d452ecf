"""`vmtune eval`"""

from json import dumps
from pathlib import Path

import vmtune
from vmtune.cli.display import show_table
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions

HEADLINE = ("HOTA", "MOTA", "IDF1", "DetA", "AssA", "IDSW", "SQE", "tracks", "fp", "dif", "sim")


def command(
    scene: Path | None = None, /, *, tracks: Path, json: bool = False, files: SceneOptions = FOLDER_ONLY
) -> None:
    """Score tracks, with labels or without.

    Args:
        scene: A MOTChallenge folder.
        tracks: A tracker's output, as MOTChallenge text.
        json: Print every figure, as one JSON object.
    """
    found = files.find_one(scene)
    figures = vmtune.evaluate(found, tracks)
    if json:
        print(dumps(figures, indent=2))
    else:
        names = [name for name in HEADLINE if name in figures]
        show_table(["scene", *names], [[found.name, *(figures[name] for name in names)]])
