"""`vmtune eval`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import vmtune
from vmtune.cli.display import say
from vmtune.cli.figures import print_json, show_limits, show_rows, show_suspects
from vmtune.cli.options import IN_FOLDER, AllowCode, EventOptions, Repeated, Switch
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions
from vmtune.errors import InputError

LEADING = ("HOTA", "MOTA", "IDF1", "est-HOTA", "est-MOTA", "est-IDF1", "SQE", "answers")
USUAL = ("DetA", "AssA", "IDSW", "event_f1", "event_count_error", "tracks", "fp", "dif", "sim")
Paths = Annotated[list[Path] | None, Parameter(negative="", consume_multiple=True)]


def command(
    *scenes: Path,
    tracks: Paths = None,
    config: Paths = None,
    measures: Repeated = None,
    match: str = "iou",
    miss_cost: float = 1.0,
    false_cost: float = 1.0,
    json: Switch = False,
    allow_code: AllowCode = False,
    files: SceneOptions = FOLDER_ONLY,
    event_files: EventOptions = IN_FOLDER,
) -> None:
    """Score tracks, with labels or without.

    Args:
        scenes: MOTChallenge folders, or folders of them.
        tracks: A tracker's output, or a folder with SCENE.txt for each scene. Several are compared.
        config: Settings to track with, such as a best.yaml, in place of tracks or beside them. Adds the speed.
        measures: More to show: all; a family, such as detection, continuity or single; or a figure's name.
        match: For the diagnostic measures: iou of at least a half, or centre for the label's inside the box.
        miss_cost: The cost of a miss in N_MODA.
        false_cost: The cost of a false box in N_MODA.
        json: Print every figure and curve, as one JSON object.
    """
    from vmtune.evaluation.tracks import SUMMARY, TrackSource, compare, select

    sources = files.find(list(scenes))
    results: list[TrackSource] = [*(tracks or ())]
    results += [vmtune.read_config(path, allow_code=allow_code) for path in config or ()]
    if not results:
        raise InputError("give --tracks with a tracker's output, or --config with its settings")
    asked = select(measures)[1] if measures else []
    rows = compare(
        sources,
        results,
        measures=[*SUMMARY, *(measures or ["all"] * json)],
        limits=True,
        match=match,
        miss_cost=miss_cost,
        false_cost=false_cost,
        **vars(event_files),
    )
    if json:
        each = [
            {"scene": r.scene, "class": r.object_class, "result": r.tracks} | r.evaluation.as_json()
            for r in rows
        ]
        is_total = len(results) == 1 and (len(rows) == 1 or rows[-1].evaluation.counts)
        print_json((rows[-1].evaluation.as_json() if is_total else {}) | ({"rows": each} if rows[1:] else {}))
        return
    names = [*dict.fromkeys([*LEADING, *(asked or USUAL), "frames_per_second"])]
    show_rows(rows, names, down=len(asked) > len(rows) + 4)
    for row in rows:
        show_suspects(row.evaluation, f"suspects in {row.scene}, {row.tracks}" if rows[1:] else "suspect")
    show_limits(rows)
    if any(row.evaluation.estimates for row in rows):
        say("The est- figures and SQE are estimates, made without labels.")
