"""`vmtune study`"""

from pathlib import Path

import vmtune
from vmtune.cli.display import progress_bar, say, show_table
from vmtune.cli.runs import new_run_folder, resumable, show_report


def command(
    file: Path,
    /,
    *,
    out: Path | None = None,
    report: bool = True,
    pictures: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Tune scenes x trackers x objectives x splits, and compare them in one table.

    Args:
        file: The study, as YAML.
        out: The folder for the table and the runs. The same command resumes it. Default: a new one under runs/.
        report: Write report.html.
        pictures: Show crops from the footage in the report.
        jobs: Cores to use. Default: all.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
    """
    out = out or new_run_folder(file.stem)
    with resumable(), progress_bar("studying") as progress:
        table = vmtune.study(
            file, out=out, report=report, pictures=pictures, jobs=jobs, scheduler=scheduler, progress=progress
        )
    same, varied = table.factors()
    say(", ".join(f"{name} {value}" for name, value in same.items()))
    truth = ["true_gain"] * any(row.true_gain is not None for row in table.rows)
    columns = [*varied, "baseline", "tuned", "gain", "low", "high", *truth, "verdict"]
    columns[-1:-1] = table.shared_figures()
    cells = ([(dict(row) | row.flat_figures()).get(name) for name in columns] for row in table.rows)
    show_table(
        [name.replace("_", " ") for name in columns],
        (["-" if c is None else c for c in row] for row in cells),
    )
    if len(means := table.means()) < len(table.rows):
        show_table([name.replace("_", " ") for name in means[0]], (list(row.values()) for row in means))
    if any(row.estimated for row in table.rows):
        say("The scores and gains of label-free objectives are estimates.")
    for problem in dict.fromkeys(row.problem for row in table.rows if row.problem):
        say(f"Problem: {problem}")
    say(f"The table is in {out / 'table.csv'} and {out / 'table.json'}")
    show_report(out)
