"""`vmtune trust`"""

from dataclasses import asdict
from json import dumps
from pathlib import Path

from vmtune.cli.display import progress_bar, say, show_table
from vmtune.cli.scenes import FOLDER_ONLY, SceneOptions


def command(
    *scenes: Path,
    tracker: str | None = None,
    objective: tuple[str, ...] = (),
    trials: int = 300,
    seed: int = 0,
    jobs: int | None = None,
    json: bool = False,
    files: SceneOptions = FOLDER_ONLY,
) -> None:
    """See how well tuning without labels does on scenes that have them.

    Args:
        scenes: Labelled MOTChallenge folders, or folders of them.
        tracker: As in `vmtune tune`.
        objective: A label-free objective to check; repeat it for several. Default: all that a scene allows.
        trials: For each search.
        seed: The same seed gives the same result.
        jobs: Cores to use. Default: all.
        json: Print the rows as JSON.
    """
    from vmtune.api.trust import share_of_gain, trust

    with progress_bar("scenes") as progress:
        found = files.find(list(scenes))
        rows = trust(
            found,
            tracker=tracker,
            objectives=objective,
            trials=trials,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if json:
        print(dumps([asdict(row) | {"lost": row.lost} for row in rows], indent=2))
        return
    show_table(
        ("true IDF1", "objective", "baseline", "with labels", "without", "lost", "rank corr."),
        [
            (
                r.scene,
                r.objective,
                r.baseline,
                r.supervised,
                r.label_free,
                r.lost,
                "-" if r.correlation is None else r.correlation,
            )
            for r in rows
        ],
    )
    for name in dict.fromkeys(row.objective for row in rows):
        own = [row for row in rows if row.objective == name]
        share, worst = share_of_gain(own), min(row.label_free - row.baseline for row in own)
        reached = (
            "labels gain nothing either" if share is None else f"{share:.0%} of the gain that labels give"
        )
        say(f"{name}: {reached}; at worst {worst:+.1f} IDF1 on the baseline.")
