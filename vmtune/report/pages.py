"""HTML from templates. Everything that they are given is escaped, and they hold no script."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from vmtune.cache import cache_folder
from vmtune.configs import config_text
from vmtune.report import plots, wording
from vmtune.report.charts import Axis
from vmtune.report.details import Details, Segment
from vmtune.report.parameters import edge_of, importances, parameters_of
from vmtune.runs.layout import REPORT
from vmtune.runs.provenance import Provenance
from vmtune.runs.summary import BLOCKS_NOTE, Summary
from vmtune.runs.tuning import Tuning
from vmtune.studies.table import StudyTable
from vmtune.validation.forecast import Forecast
from vmtune.validation.gain import CONFIDENCE, Gain

OTHER_COLOURS = 3


@cache
def _templates() -> Environment:
    folder = cache_folder("templates")
    environment = Environment(
        loader=PackageLoader("vmtune.report"),
        bytecode_cache=FileSystemBytecodeCache(str(folder)) if folder else None,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": wording.figure, "command": wording.command_line, "colours": _colours}
    environment.globals |= {"plots": plots, "Axis": Axis, "confidence": CONFIDENCE}
    return environment


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def _colours(segments: list[Segment]) -> dict[int, str]:
    """A lane's main track has one colour everywhere, so that any other colour is an error."""
    frames: Counter[int] = Counter()
    for first, stop, track in segments:
        frames[track] += stop - first
    colours = {track: f"stray{place % OTHER_COLOURS}" for place, track in enumerate(frames)}
    return colours | {track: "tuned" for track, _ in frames.most_common(1)}


def _gain_axis(gains: list[Any]) -> Axis:
    """Make an axis for gains with their intervals, each as three numbers or None."""
    return Axis.over("", [0, *(value for own in gains for value in own if value is not None)])


def _ends(gain: Gain | Forecast) -> tuple[float, ...]:
    return gain.gain, *(gain.interval or ())


def _links(folder: Path, places: list[str | None]) -> dict[str, str]:
    return {own: f"./{quote(own)}/{REPORT}" for own in places if own and (folder / own / REPORT).is_file()}


def run_page(result: Tuning, details: Details, run: Path) -> str:
    parameters, trials = parameters_of(result), result.trials_of_winner(failed=False)
    shares, summary = importances(result), Summary(result)
    parameters.sort(key=lambda parameter: -shares.get(parameter.name, 0))
    edges = {own.name: edge for own in parameters if (edge := edge_of(own, result))}
    order = {"tracker": -1} | {parameter.name: place for place, parameter in enumerate(parameters)}
    return _render(
        "run.html",
        result=result,
        details=details,
        summary=summary,
        title=summary.title,
        changes=sorted(summary.changes(), key=lambda change: order.get(change.name, len(order))),
        next_step=wording.next_step(result, run),
        report_command=wording.command_line(["vmtune", "report", run]),
        blocks_note=BLOCKS_NOTE,
        shares=shares,
        edges=edges,
        neighbourhoods=[
            plots.neighbourhood(result, p, trials, edges.get(p.name)) for p in parameters if trials
        ],
        camera_axis=_gain_axis([_ends(camera.shared) for camera in result.cameras]),
        fold_axis=_gain_axis([_ends(fold.held_out) for fold in result.folds]),
        gain_axis=_gain_axis([_ends(own) for own in [result.forecast or result.held_out] if own]),
        links=_links(run, [camera.folder for camera in result.cameras]),
        rollback=config_text(result.baseline.tracker),
        recommended=config_text(result.best),
    )


def study_page(table: StudyTable, provenance: Provenance, folder: Path) -> str:
    return _render(
        "study.html",
        table=table,
        name=folder.absolute().name,
        provenance=provenance,
        axis=_gain_axis([(row.gain, row.low, row.high) for row in table.rows]),
        links=_links(folder, [row.run for row in table.rows]),
    )
