"""`vmtune track`"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated

from cyclopts import Parameter

import vmtune
from vmtune.cli.display import say
from vmtune.cli.options import AllowCode, Force
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions
from vmtune.errors import InputError


def command(
    scene: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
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
        scene: A MOTChallenge folder or a video. With --detector, also a camera's number, a URL, a pipe, or - for stdin.
        out: The file for the tracks, as MOTChallenge text.
        tracker: A tracker to run at its defaults: a name from `vmtune trackers`, or file.py:Class.
        config: Settings to run with, such as a run's best.yaml.
        target: Track as this library does. The config may then be the library's own.
        delay: Seconds that adaptive may look ahead, for surer ids, filled gaps and smooth boxes. inf is offline.
        render: Also draw the boxes, ids and trails over the footage, in this .mp4 or .webm file.
    """
    from vmtune.api.streaming import track_stream, track_video
    from vmtune.configs import choose_tracker
    from vmtune.configs.choosing import default_tracker
    from vmtune.configs.names import code_files
    from vmtune.configs.scenes import source_for
    from vmtune.footage.streams import VideoStream, is_stream
    from vmtune.formats.writing import claim_boxes, write_boxes
    from vmtune.outputs import refuse_repeats
    from vmtune.report import video

    stream = VideoStream(scene) if scene and is_stream(scene) else None
    if stream and (render or files.video):
        raise InputError(f"{stream.name} is a stream, so --render and --video cannot be used")
    found = (
        files.applied_to(vmtune.SceneFiles(name=stream.name, detections=Path(scene or "")))
        if stream
        else files.find_one(Path(scene) if scene else None)
    )
    chosen = choose_tracker(tracker, config, target=target, allow_code=allow_code) or default_tracker()
    if delay is not None:
        chosen = chosen.changed(delay=delay)
    inputs = [*source_for(chosen, found).inputs(labels=False), *filter(None, [config]), *code_files(chosen)]
    refuse_repeats(out, render)
    text = claim_boxes(out, "tracks", inputs=inputs, force=force)
    film = video.claim_video(render, inputs, force=force) if render else None
    counts: tuple[int, int] | None
    if stream:
        with _stopped_by_signals() as stop:
            counts = track_stream(stream, found, chosen, text, stop)
    elif film or not (counts := track_video(found, chosen, text)):
        tracks = vmtune.track(found, chosen)
        write_boxes(tracks, text)
        counts = len(tracks.ids), len(tracks)
    say("Wrote {} tracks, {} boxes, to {}".format(*counts, out))
    if film:
        video.render(vmtune.load_scene(found, labels=False, analyse=False), {"": tracks}, film)
        say(f"Wrote {render}")


@contextmanager
def _stopped_by_signals() -> Iterator[Event]:
    """Ctrl-C, or a service manager, ends a stream between two frames, so that no row is lost or cut."""
    stop = Event()
    earlier = {own: signal.signal(own, lambda *_: stop.set()) for own in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        stop.set()
