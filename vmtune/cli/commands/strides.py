"""`vmtune strides`"""

from pathlib import Path

import vmtune
from vmtune.cli.display import say, show_table
from vmtune.cli.options import AllowCode
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions


def command(
    scene: Path | None = None,
    /,
    *,
    tracker: str | None = None,
    config: Path | None = None,
    target: str | None = None,
    allow_code: AllowCode = False,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Show what it would cost this camera to detect on fewer frames.

    Args:
        scene: A MOTChallenge folder, or a video.
        tracker: A tracker to run at its defaults, in place of adaptive.
        config: Settings to run with, such as a run's best.yaml.
        target: Track as this library does.
    """
    rows = vmtune.strides(files.find_one(scene), tracker, config=config, target=target, allow_code=allow_code)
    show_table(
        ("--stride", "detector fps", "est-IDF1" if rows[0].is_estimated else "IDF1", "loss"),
        [(f"{row.stride:g}", row.fps, row.idf1, row.loss) for row in rows],
    )
    if rows[0].is_estimated:
        say("These are estimates, made without labels from the tracks of all the detections.")
