"""Every tracker, default and tuned, and `auto`, in held-out IDF1: python -m studies.ranking [--trials N] SCENE...

Each scene is tuned by itself on the training part of `--split holdout`. Its test part is scored twice: as one
clip, and in the short parts that `tune` cuts for its interval, where fewer changes of id count.
"""

import argparse
import sys

import numpy as np

import vmtune
from vmtune.cli.display import say, show_table
from vmtune.formats import find_scenes
from vmtune.scene.profile import Profile
from vmtune.trackers import make_tracker


def long_enough(paths):
    """A scene of under 5 s leaves too little to hold out."""
    return [files for files in find_scenes(paths) if files.length >= 5 * files.fps]


def held_out(scene, trials):
    """For each tracker, [default, tuned] x [one clip, parts]. `auto` is the one that did best in training."""

    def untuned(tracker):
        return vmtune.tune(scene, tracker=tracker, objective="idf1", split="holdout", trials=1, jobs=1)

    def scores(tracker):
        return vmtune.evaluate(test, tracker.track(test))["IDF1"], untuned(tracker).held_out.baseline

    [fold] = untuned("sort").folds
    train, test = scene.clip(0, fold.train[-1].last), scene.clip(fold.test[0].first - 1, scene.length)
    result = vmtune.tune(train, tracker="auto", objective="idf1", split="none", trials=trials)
    figures = {
        row.tracker: np.array(
            [scores(make_tracker(row.tracker).fitted_to(Profile.of(train))), scores(row.config)]
        )
        for row in result.ranking
    }
    print(scene.name, result.best.name, figures[result.best.name][1].round(1), file=sys.stderr)
    return figures, figures[result.best.name][1]


def show(title, runs):
    """Ranks the trackers that ran on every one of these scenes."""
    names = [name for name in runs[0][0] if all(name in figures for figures, _ in runs)]
    table = np.array([[figures[name] for name in names] for figures, _ in runs])
    means, auto = table.mean(axis=0), np.array([score for _, score in runs])
    rows = [(names[k], *means[k].T.ravel().tolist()) for k in np.argsort(-means[:, 1, 0])]
    header = (f"{len(runs)} {title}", "default", "tuned", "default, parts", "tuned, parts")
    show_table(header, [("auto", "", auto[:, 0].mean(), "", auto[:, 1].mean()), *rows])
    for way, scored in enumerate(("as one clip", "in parts")):
        best = means[:, 0, way].argmax()
        gains = auto[:, way] - table[:, best, 0, way]
        error = gains.std() / np.sqrt(max(len(runs) - 1, 1))
        hindsight = np.mean([max(own[0, way] for own in figures.values()) for figures, _ in runs])
        say(
            f"Scored {scored}, auto gains {gains.mean():+.2f} ± {error:.2f} over the best default, {names[best]}, "
            f"and {auto[:, way].mean() - hindsight:+.2f} over each scene's best default in hindsight."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--trials", type=int, default=300)
    given = parser.parse_args()
    scenes = long_enough(given.scenes)
    runs = [held_out(scene.load(), given.trials) for scene in scenes]
    show("scenes", runs)
    if embedded := [run for scene, run in zip(scenes, runs) if scene.embeddings]:
        show("with embeddings", embedded)
