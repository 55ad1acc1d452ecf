"""`vmtune label`"""

from pathlib import Path

import vmtune
from vmtune.cli.display import say, show_table
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions


def command(
    scene: Path | None = None,
    /,
    *,
    out: Path,
    cvat: Path | None = None,
    name: str = "object",
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Write the best offline tracks, to use or to correct in CVAT.

    Args:
        scene: A MOTChallenge folder.
        out: The file for the tracks: MOTChallenge text, or the CVAT archive if it ends in .zip.
        cvat: Also write an archive that CVAT imports as MOT 1.1.
        name: The label of the boxes in the CVAT task.
    """
    found = files.find_one(scene)
    archives = [path for path in (cvat, out if out.suffix.lower() == ".zip" else None) if path]
    for path in (out, *archives):
        found.refuse_as_output(path)
    result = vmtune.label(found)
    if out not in archives:
        vmtune.write_tracks(result.tracks, out)
    say(f"Wrote {len(result.tracks.ids)} model-labelled tracks, {len(result.tracks)} boxes, to {out}")
    for path in archives:
        say(
            f"Import {path} as MOT 1.1 into a CVAT task with the labels: {', '.join(result.write_cvat(path, name))}"
        )
    rows = [
        (
            f"{moment.first_frame} to {moment.last_frame}",
            "{:.0f}:{:04.1f}".format(*divmod((moment.first_frame - 1) / result.fps, 60)),
            ", ".join(map(str, moment.ids)),
            round(moment.boxes_at_stake),
        )
        for moment in result.moments
    ]
    if rows:
        show_table(("frames worth checking", "from", "tracks", "boxes at stake"), rows)
