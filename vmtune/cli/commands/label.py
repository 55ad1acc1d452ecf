"""`vmtune label`"""

from pathlib import Path

import vmtune
from vmtune.cli.display import say, show_table
from vmtune.cli.options import Force
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions


def command(
    scene: Path | None = None,
    /,
    *,
    out: Path,
    cvat: Path | None = None,
    name: str | None = None,
    force: Force = False,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Write the best offline tracks, to use or to correct in CVAT.

    Args:
        scene: A MOTChallenge folder.
        out: The file for the tracks: MOTChallenge text, or the CVAT archive if it ends in .zip.
        cvat: Also write an archive that CVAT imports as MOT 1.1.
        name: The label of the boxes in the CVAT task. Default: the detections' class names, or object.
    """
    from vmtune.api.label import ARCHIVE
    from vmtune.formats.writing import claim_boxes, write_boxes
    from vmtune.outputs import claim, refuse_repeats

    found = files.find_one(scene)
    inputs, is_archive = found.inputs(labels=False), out.suffix.lower() == ".zip"
    refuse_repeats(out, cvat)
    archives = [
        claim(path, ARCHIVE, inputs=inputs, force=force) for path in (cvat, is_archive and out) if path
    ]
    text = None if is_archive else claim_boxes(out, "tracks", inputs=inputs, force=force)
    result = vmtune.label(found)
    if text:
        write_boxes(result.tracks, text)
    say(f"Wrote {len(result.tracks.ids)} model-labelled tracks, {len(result.tracks)} boxes, to {out}")
    if result.answers:
        say(f"They follow {result.answers} of the answers in {found.answers}")
    for archive in archives:
        names = result.write_cvat(archive.path, name, force=force)
        say(f"Import {archive.path} as MOT 1.1 into a CVAT task with the labels: {', '.join(names)}")
    rows = [
        (
            f"{moment.first_frame} to {moment.last_frame}",
            "{:.0f}:{:04.1f}".format(*divmod(seconds, 60)),
            ", ".join(map(str, moment.ids)),
            round(moment.boxes_at_stake),
        )
        for moment, seconds in zip(result.moments, result.seconds)
    ]
    if rows:
        show_table(("frames worth checking", "from", "tracks", "boxes at stake"), rows)
