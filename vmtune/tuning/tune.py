"""Tuning from start to finish."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import optuna

from vmtune.errors import InputError, unknown
from vmtune.formats.sources import SceneSource, files_or_scenes, load
from vmtune.trackers import Tracker
from vmtune.trackers.config import config_text, resolve_tracker
from vmtune.tuning.journal import Journal
from vmtune.tuning.measures import default_measure, find_measure
from vmtune.tuning.objective import Objective
from vmtune.tuning.result import Tuning
from vmtune.tuning.samplers import DEFAULT_SAMPLER
from vmtune.tuning.search import Trial, best_of, search


def tune(
    scenes: SceneSource | Sequence[SceneSource],
    *,
    tracker: str | Tracker | None = None,
    baseline: str | Path | None = None,
    objective: str | None = None,
    trials: int = 300,
    split: str = "none",
    sampler: str = DEFAULT_SAMPLER,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Tuning:
    """Search for the settings that score best on the scenes, and write them under `out` if it is given."""
    if split != "none":
        raise unknown("split", split, ["none"])
    sources = files_or_scenes(scenes)
    measure = (
        find_measure(objective) if objective else default_measure(labelled=all(s.labels for s in sources))
    )
    loaded = [load(source, labels=measure.needs_labels) for source in sources]
    goal = Objective(loaded, resolve_tracker(tracker, baseline, loaded), measure.name)
    if out and (Path(out) / "result.json").exists():
        raise InputError(f"{out} holds a finished run: choose another --out")

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    done: list[Trial] = []
    journal = None
    for batch in search(
        goal.space, lambda all_: [*map(goal.score, all_)], sampler=sampler, trials=trials, seed=seed
    ):
        if out:
            journal = journal or _new_journal(Path(out), goal)
            journal.add(batch)
        done += batch
        progress(len(done), trials)

    result = Tuning([scene.name for scene in loaded], measure.name, done[0], best_of(done), done)
    if out:
        (Path(out) / "best.yaml").write_text(config_text(result.best), encoding="utf-8")
        (Path(out) / "result.json").write_text(json.dumps(result.to_json(), indent=2), encoding="utf-8")
    return result


def _new_journal(out: Path, goal: Objective) -> Journal:
    out.mkdir(parents=True, exist_ok=True)
    (out / "journal.log").unlink(missing_ok=True)
    return Journal(out / "journal.log", "final", goal.space)
