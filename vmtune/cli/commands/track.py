"""`vmtune track`"""

from pathlib import Path

import vmtune
from vmtune.cli.display import say
from vmtune.cli.options import AllowCode, Force
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions


def command(
    scene: Path | None = None,
    /,
    *,
    out: Path,
    tracker: str | None = None,
    config: Path | None = None,
    target: str | None = None,
    delay: float | None = None,
    render: Path | None = None,
    force: Force = False,
    allow_code: AllowCode = False,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Run a tracker and write its tracks.

    Args:
        scene: A MOTChallenge folder.
        out: The file for the tracks, as MOTChallenge text.
        tracker: A tracker to run at its defaults: a name from `vmtune trackers`, or file.py:Class.
        config: Settings to run with, such as a run's best.yaml.
        target: Track as this library does. The config may then be the library's own.
        delay: Seconds that adaptive may look ahead, for surer ids, filled gaps and smooth boxes. inf is offline.
        render: Also draw the boxes, ids and trails over the footage, in this .mp4 or .webm file.
    """
    from vmtune.configs import choose_tracker
    from vmtune.configs.choosing import default_tracker
    from vmtune.configs.names import code_files
    from vmtune.configs.scenes import source_for
    from vmtune.formats.writing import claim_boxes, write_boxes
    from vmtune.outputs import refuse_repeats
    from vmtune.report import video

    found = files.find_one(scene)
    chosen = choose_tracker(tracker, config, target=target, allow_code=allow_code)
    if delay is not None:
        chosen = (chosen or default_tracker()).changed(delay=delay)
    inputs = [*source_for(chosen, found).inputs(labels=False), *filter(None, [config]), *code_files(chosen)]
    refuse_repeats(out, render)
    text = claim_boxes(out, "tracks", inputs=inputs, force=force)
    film = video.claim_video(render, inputs, force=force) if render else None
    tracks = vmtune.track(found, chosen)
    write_boxes(tracks, text)
    say(f"Wrote {len(tracks.ids)} tracks, {len(tracks)} boxes, to {out}")
    if film:
        video.render(vmtune.load_scene(found, labels=False, analyse=False), {"": tracks}, film)
        say(f"Wrote {render}")
