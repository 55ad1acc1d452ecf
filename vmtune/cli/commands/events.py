"""`vmtune events`"""

from pathlib import Path

from vmtune.cli.display import say, show_table
from vmtune.cli.figures import print_json, show_events
from vmtune.cli.options import IN_FOLDER, EventOptions, Force, Switch
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions
from vmtune.errors import InputError


def command(
    scene: Path | None = None,
    /,
    *,
    tracks: Path | None = None,
    reported: Path | None = None,
    tolerance: float | None = None,
    duration: float | None = None,
    out: Path | None = None,
    force: Force = False,
    json: Switch = False,
    files: SceneOptions = FOLDER_ONLY,
    event_files: EventOptions = IN_FOLDER,
) -> None:
    """Find events in tracks, or take another system's, and score them against true events.

    Args:
        scene: A scene's folder. Tracks and CSV files need none.
        tracks: A tracker's output, to which the scene's event rules are applied.
        reported: A CSV of another system's events or tallies, in place of tracks.
        tolerance: Seconds by which an event may miss the true one. Default: that of the rules, or 1.
        duration: Seconds of footage, where there is no scene. Default: up to the last event or box.
        out: A CSV to write the reported events to.
        json: Print every figure and curve, as one JSON object.
    """
    from vmtune.evaluation.events import files_for, gather_events
    from vmtune.events.lists import event_csv
    from vmtune.events.scores import COUNT_ERROR
    from vmtune.events.tallies import Tallies
    from vmtune.loading.files import parts_of
    from vmtune.outputs import claim

    found = (
        files.find_one(scene)
        if scene or files.detections or files.video or (tracks and files.labels)
        else None
    )
    if found is None and tracks:
        found = files.applied_to(files_for(tracks))
    gathered = gather_events(
        found,
        tracks=tracks,
        reported=reported,
        watched=files.labelled,
        tolerance=tolerance,
        duration=duration,
        fps=files.fps,
        **vars(event_files),
    )
    if out:
        if isinstance(gathered.reported, Tallies):
            raise InputError(f"{reported} holds tallies, so there are no events to write: leave out --out")
        if (
            event_files.true_events
            and out.resolve().parent == event_files.true_events.resolve()
            and not force
        ):
            raise InputError(f"{out} would be read as true events: choose another folder, or give --force")
        inputs = [*gathered.read, *parts_of(tracks), *(found.inputs() if found else ())]
        claim(out, "events", inputs=inputs, force=force).write_text([event_csv(gathered.reported)])
    evaluation = gathered.evaluation()
    if json:
        print_json(evaluation.as_json() | {"reported": gathered.tally()})
    elif evaluation.events:
        show_events(evaluation)
        figures = evaluation.figures()
        shown = [COUNT_ERROR] if evaluation.events.tallied else figures
        show_table(("measure", "value"), [(name, figures[name]) for name in shown])
        if evaluation.events.tallied:
            say("The other figures need the time of each event, which tallies lack.")
    else:
        show_table(("event", "reported"), gathered.tally().items())
        say("There are no true events or labels to score these against.")
    if out and not json:
        say(f"The events are in {out}")
