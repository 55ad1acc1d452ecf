"""Running a study. Each cell is an ordinary run in a folder of its own, and resumes as one."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from optuna.storages import BaseStorage

from vmtune.api.tune import Progress, run
from vmtune.errors import InputError, notice
from vmtune.outputs import claim, replace_text
from vmtune.records import read_record
from vmtune.report.writing import report_study
from vmtune.runs.folder import RunConflict, clear, is_header, locked
from vmtune.runs.header import Header
from vmtune.runs.layout import HEADER, REPORT, RESULT, STUDY, TABLE_CSV, TABLE_JSON, folder_name
from vmtune.runs.provenance import Provenance
from vmtune.runs.tuning import Tuning
from vmtune.search.objective import Objective
from vmtune.search.recording import open_storage
from vmtune.search.workers import open_workers
from vmtune.studies.design import Cell, Design
from vmtune.studies.table import StudyRow, StudyTable
from vmtune.validation.inputs import distinct

TABLE_MARKDOWN, TABLE_LATEX = "table.md", "table.tex"


class StudyHeader(Header):
    design: Design


def study(
    file: str | Path,
    *,
    out: str | Path | None = None,
    report: bool = True,
    pictures: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    storage: str | BaseStorage | None = None,
    force: bool = False,
    allow_code: bool = False,
    progress: Progress = lambda done, total: None,
) -> StudyTable:
    """Make a run for each combination of scene, tracker, objective, split, sampler and seed in a study file.

    Args:
        file: The study, as YAML.
        out: The folder for the runs and the tables. A second call goes on from where the first stopped.
        report: Write `report.html` there, and in each run's folder.
        pictures: Show crops from the footage in those reports.
        jobs: The cores to use. By default it is all of them.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
        storage: An Optuna storage or its URL, which gets a study for each run.
        force: Replace another study, or files that have the names of a study's own, in `out`.
        allow_code: Run the Python files that the study or its baseline names.
        progress: It is called with the runs that are done, and their total.

    Returns:
        A row for each run. A run that failed has the reason in its row.

    Example:
        >>> print(vmtune.study("compare.yaml", out="compare").to_markdown())
    """
    design, folder = Design.read(Path(file), allow_code=allow_code), Path(out) if out else None
    open_workers(jobs, scheduler).close()  # a wrong address is one error, not one for each run
    inputs = [Path(path) for path in (file, design.baseline, design.events, design.true_events) if path]
    execution = {
        "jobs": jobs,
        "scheduler": scheduler,
        "storage": storage and open_storage(storage),
        "force": force,
    }
    cells = [
        *design.cells(
            **execution, report=report, pictures=pictures, allow_code=allow_code, other_inputs=inputs
        )
    ]
    places = distinct([folder_name("-".join(map(str, _factors(cell).values()))) for cell in cells])
    with locked(folder):
        if folder:
            _begin(folder, design, inputs, force=force)
        rows: list[StudyRow] = []
        for cell, place in zip(cells, places):
            progress(len(rows), len(cells))
            rows.append(_row(cell, folder and folder / place, with_truth=design.truth))
        if all(row.verdict == "failed" for row in rows):
            raise InputError(rows[0].problem)
        table = StudyTable(rows=rows)
        if folder:
            _write_tables(folder, table, inputs, force=force)
        if folder and report:
            report_study(folder, table, force=force)
        return table


def _begin(folder: Path, design: Design, inputs: list[Path], *, force: bool) -> None:
    names = (HEADER, RESULT, TABLE_CSV, TABLE_JSON, TABLE_MARKDOWN, TABLE_LATEX, REPORT, STUDY)
    files = [folder / name for name in names]
    if not is_header(folder / STUDY):
        clear(folder, files, inputs, force=force)
    elif any(folder.glob(f"*/{HEADER}")):
        before = read_record(StudyHeader, folder / STUDY).design
        if not (changed := [name for name, value in design if value != getattr(before, name)]):
            return
        if not force:
            raise RunConflict(
                f"{folder} holds a study with other {', '.join(changed)}: choose another --out, or give --force"
            )
        clear(folder, files, inputs, force=True)
    replace_text(
        folder / STUDY, StudyHeader(design=design, provenance=Provenance.now()).model_dump_json(indent=2)
    )


def _write_tables(folder: Path, table: StudyTable, inputs: list[Path], *, force: bool) -> None:
    """People edit these tables for their papers, so one that has changed is left alone."""
    for name, text in (
        (TABLE_CSV, table.to_csv()),
        (TABLE_MARKDOWN, table.to_markdown()),
        (TABLE_LATEX, table.to_latex()),
    ):
        with suppress(FileNotFoundError):
            if (folder / name).read_bytes() == text.encode():
                continue
        try:
            claim(folder / name, "study table", inputs=inputs, force=force).write_text([text])
        except InputError:
            notice(
                f"{folder / name} differs from this study's table, and is left as it is; --force replaces it"
            )
    replace_text(folder / TABLE_JSON, table.model_dump_json(indent=2))


def _factors(cell: Cell) -> dict[str, Any]:
    options = cell.options
    return {
        "scene": cell.name,
        "tracker": Path(str(options.tracker or "default")).name,
        "objective": ",".join(map(str, options.objectives)) or "default",
        "split": options.split or "kfold",
        "sampler": options.sampler,
        "trials": options.trials,
        "seed": options.seed,
    }


def _row(cell: Cell, out: Path | None, *, with_truth: bool) -> StudyRow:
    try:
        result = run(cell.scenes, cell.options.model_copy(update={"out": out}))
        true_gain = _true_gain(result) if with_truth else None
    except RunConflict:
        raise
    except InputError as error:
        return StudyRow(**_factors(cell), problem=str(error))
    held_out = result.held_out
    before, after = (
        (held_out.baseline, held_out.tuned) if held_out else (result.baseline.score, result.tuned.score)
    )
    low, high = (held_out and held_out.interval) or (None, None)
    actual = {"objective": ",".join(map(str, result.settings.objectives)), "split": result.split}
    return StudyRow(
        **_factors(cell)
        | actual
        | ({} if cell.options.tracker else {"tracker": result.settings.trackers[0].name}),
        baseline=result.sign * before,
        tuned=result.sign * after,
        gain=after - before,
        low=low,
        high=high,
        gain_on_tuned_frames=result.tuned.score - result.baseline.score,
        true_gain=true_gain,
        figures=result.figures,
        estimated=result.estimated,
        verdict=result.verdict,
        problem="; ".join(result.broken.values()) or None,
        run=out and out.name,
    )


def _true_gain(result: Tuning) -> float | None:
    labelled = [scene.files for scene in result.inputs if scene.files and scene.files.labels]
    if not labelled:
        return None
    truth = Objective(labelled, result.baseline.tracker, "idf1")
    return truth.score(result.best) - truth.score(result.baseline.tracker)
