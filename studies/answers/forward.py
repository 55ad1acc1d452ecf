"""What 60 simulated answers add to the forward gain of `tune`: python -m studies.answers.forward WEIGHTS SCENES..."""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cyclopts
import numpy as np

import vmtune
from studies.answers.fit import held_out_judges
from studies.answers.person import Person, reviewed
from studies.answers.table import ANSWERS
from studies.held_out import HeldOut, held_out_for
from studies.linking.scenes import DOMAINS, domain_of, halves_of, idf1, load_scenes
from studies.linking.table import with_error
from studies.pool import quiet_pool
from vmtune.answering import prior
from vmtune.answering.features import Judges
from vmtune.arrays import Floats
from vmtune.cli.display import show_table
from vmtune.scene import Scene


def _gains(tracker: str | None, scene: Scene, held_out: HeldOut, judges: Judges) -> Floats:
    """Over the baseline, without answers and with them."""
    halves, gains = halves_of(scene), []
    with held_out.in_use(), patch.object(prior, "fitted_judges", lambda: judges):
        for seen, unseen in (halves, halves[::-1]):
            answers = reviewed(
                prior.Prior.of(seen), Person(seen.labels, np.random.default_rng(0)), ANSWERS, 5
            )
            without, with_them = (
                vmtune.tune(replace(seen, labels=None, answers=own), tracker=tracker, split="none", jobs=1)
                for own in ((), tuple(answers))
            )
            base, *scores = (
                idf1(unseen, own.track(unseen))
                for own in (without.baseline.tracker, without.best, with_them.best)
            )
            gains.append(np.subtract(scores, base))
    return np.mean(gains, axis=0)


def command(weights: Path, *folders: str, tracker: str | None = None) -> None:
    logging.disable(logging.WARNING)
    scenes = load_scenes(folders)
    unseen = held_out_for(scenes, weights), held_out_judges(scenes, weights)
    with quiet_pool() as pool:
        without, with_them = np.transpose([*pool.map(partial(_gains, tracker), scenes, *unseen)])
    domains = np.array([*map(domain_of, scenes)])
    rows = {"no answers": without, "with answers": with_them, "added": with_them - without}
    show_table(
        ("forward gain", *DOMAINS, "all"),
        [
            (name, *(with_error(own[domains == one], 1) for one in DOMAINS), with_error(own))
            for name, own in rows.items()
        ],
    )


if __name__ == "__main__":
    cyclopts.run(command)
