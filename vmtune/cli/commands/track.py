"""`vmtune track`"""

from pathlib import Path

import vmtune
from vmtune.cli.display import say
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions


def command(
    scene: Path | None = None,
    /,
    *,
    out: Path,
    tracker: str | None = None,
    config: Path | None = None,
    target: str | None = None,
    render: Path | None = None,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Run a tracker and write its tracks.

    Args:
        scene: A MOTChallenge folder.
        out: The file for the tracks, as MOTChallenge text.
        tracker: A tracker to run at its defaults: a name from `vmtune trackers`, or file.py:Class.
        config: Settings to run with, such as a run's best.yaml.
        target: Track as this library does. The config may then be the library's own.
        render: Also draw the boxes, ids and trails over the footage, in this .mp4 or .webm file.
    """
    found = files.find_one(scene)
    found.refuse_as_output(out)
    if render:
        from vmtune.report import video

        video.check_video_name(render)
        found.refuse_as_output(render)
    tracks = vmtune.track(found, tracker, config=config, target=target)
    vmtune.write_tracks(tracks, out)
    say(f"Wrote {len(tracks.ids)} tracks, {len(tracks)} boxes, to {out}")
    if render:
        video.render(found.load(labels=False, analyse=False), {"": tracks}, render)
        say(f"Wrote {render}")
