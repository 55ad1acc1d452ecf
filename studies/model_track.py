"""The gain that a run reports, beside the gain of its export in the real `model.track`.

python -m studies.model_track SCENES... [--tracker NAME]

The scenes need footage and labels. Their detections are fed in, in place of a network's output.
"""

import logging
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cyclopts

import vmtune
from studies.linking.scenes import idf1
from studies.pool import quiet_pool
from vmtune.cli.display import show_table
from vmtune.targets.libraries.ultralytics import needed_conf
from vmtune.targets.model_track import model_track
from vmtune.targets.replay import images_of, tracks_of


def _real_idf1(scene: vmtune.Scene, tracker: vmtune.Tracker) -> float:
    with TemporaryDirectory() as folder:
        (config := Path(folder, "tracker.yaml")).write_text(tracker.config_text())
        images, conf = images_of(scene, is_read=True), needed_conf(tracker.parameter_values())
        return idf1(scene, tracks_of(model_track(scene, images, config, conf)))


def _rows(name: str, path: str) -> list[tuple]:
    scene, rows = vmtune.load_scene(path, analyse=False), []
    for method in ("sparseOptFlow", "none"):
        tracker = vmtune.make_tracker(name, "ultralytics").changed(gmc_method=method)
        result = vmtune.tune(scene, tracker=tracker, objective="idf1", split="none", jobs=1)
        before, after = (_real_idf1(scene, own.tracker) for own in (result.baseline, result.tuned))
        reported = result.tuned.score - result.baseline.score
        rows.append((scene.name, method, result.baseline.score, before, reported, after - before))
    return rows


def command(*scenes: str, tracker: str = "tracktrack") -> None:
    logging.disable(logging.WARNING)
    with quiet_pool() as pool:
        rows = [row for own in pool.map(partial(_rows, tracker), scenes) for row in own]
    show_table(("scene", "gmc_method", "baseline", "in model.track", "gain", "in model.track"), rows)


if __name__ == "__main__":
    cyclopts.run(command)
