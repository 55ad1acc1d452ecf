"""`vmtune tune`"""

from pathlib import Path
from typing import TYPE_CHECKING

import vmtune
from vmtune.cli.display import progress_bar, say, show_table
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions

if TYPE_CHECKING:
    from vmtune import Tuning


def command(
    *scenes: Path,
    tracker: str | None = None,
    objective: str | None = None,
    trials: int = 300,
    split: str = "none",
    sampler: str = "cmaes",
    baseline: Path | None = None,
    seed: int = 0,
    out: Path | None = None,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """Search for a tracker's best settings.

    Args:
        scenes: MOTChallenge folders, or folders of them.
        tracker: sort or deepsort. Default: deepsort where there are embeddings.
        objective: idf1, mota or hota with labels; sqe without. Default: idf1 where there are labels.
        trials: Settings to try, the baseline included.
        split: none scores on the frames that were tuned on.
        sampler: cmaes, tpe, sobol, random or grid.
        baseline: A config with the settings to beat, in place of the defaults.
        seed: The same seed gives the same result.
        out: The folder for best.yaml, result.json and the journal. Default: a new one under runs/.
    """
    found = files.find(list(scenes))
    out = out or new_run_folder(found[0].name)
    with progress_bar("tuning") as progress:
        result = vmtune.tune(
            found,
            tracker=tracker,
            baseline=baseline,
            objective=objective,
            trials=trials,
            split=split,
            sampler=sampler,
            seed=seed,
            out=out,
            progress=progress,
        )
    show_tuning(result)
    say(f"Scored on the frames that it was tuned on. The settings are in {out / 'best.yaml'}")


def new_run_folder(name: str) -> Path:
    folder, number = Path("runs", name), 1
    while folder.exists():
        number += 1
        folder = Path("runs", f"{name}-{number}")
    return folder


def show_tuning(result: "Tuning") -> None:
    score = (result.objective.upper(), result.baseline.score, result.tuned.score)
    changes = [(name, *map(str, values)) for name, values in result.changes.items()]
    show_table((result.best.name, "baseline", "tuned"), [score, *changes])
