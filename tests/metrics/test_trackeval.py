from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.metrics.oracle import as_figures, combined, trackeval_results
from vmtune.loading import SceneFiles, load_scene
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.families import FAMILIES

LENGTH = 12
MEASURES = "hota,clear,identity"


def assert_same(figures, results):
    expected = as_figures(results)
    assert figures == pytest.approx({name: expected[name] for name in figures}, abs=1e-9, rel=0)


def compare(scratch, files, tracks, benchmark):
    scene = load_scene(files)
    results = trackeval_results(scratch, files.labels, tracks, scene.length, benchmark)
    assert_same(vmtune.evaluate(files, tracks, measures=MEASURES), results)
    read = files.read_tracks(tracks, scene)
    for name in MEASURES.split(","):  # as a trial scores them, with only the pairs that each one needs
        both = Comparison(scene.labels, read, scene.fps, least_iou=FAMILIES[name].least_iou)
        assert_same(FAMILIES[name].count(both).figures(), results)
    return vmtune.compare(files, [tracks], measures=MEASURES)[0].evaluation, results


def random_rows(random, presence, coarse):
    """Boxes in a small image. On a coarse grid many overlaps tie, or sit exactly on a threshold."""
    rows = []
    for frame in np.flatnonzero(random.random(LENGTH) < 0.85) + 1:
        for identity in random.permutation(6)[: random.binomial(6, presence)]:
            box = np.append(random.uniform(0, 3, 2), random.uniform(3, 6, 2))
            rows.append([frame, 7 * identity, *(box.round() if coarse else box)])
    return np.reshape(rows, (-1, 6))


@pytest.mark.parametrize("benchmark", ["MOT17", "MOT20"])
def test_random_cases_alone_and_combined(tmp_path, benchmark):
    random, scored = np.random.default_rng(0), []
    (tmp_path / "det.txt").write_text("1,-1,0,0,5,5,1\n")
    files = SceneFiles(
        name=benchmark, detections=tmp_path / "det.txt", labels=tmp_path / "gt.txt", length=LENGTH
    )
    for case in range(60):
        labels = random_rows(random, 0.7, coarse=case % 2)
        flags = random.random(len(labels)) < 0.9
        classes = random.choice([1, 1, 1, 1, 1, 3, 6, 7], len(labels))
        np.savetxt(files.labels, np.column_stack([labels, flags, classes, flags]), "%.17g", ",")
        tracks = random_rows(random, [0.7, 0.2, 0.9, 0.7, 0][case % 5], coarse=case % 2)
        np.savetxt(
            tmp_path / "tracks.txt", np.column_stack([tracks, np.ones((len(tracks), 2))]), "%.17g", ","
        )
        scored.append(compare(tmp_path / "oracle", files, tmp_path / "tracks.txt", benchmark))
    scores, results = zip(*scored)
    assert_same(vmtune.Evaluation.combined(scores).figures(), combined(results))


@pytest.mark.parametrize("with_tracks", [True, False])
def test_a_clip_with_no_labels(tmp_path, scene, with_tracks):
    tracks = vmtune.track(scene, "sort")
    tracks = tracks.where(np.full(len(tracks), with_tracks))
    vmtune.write_tracks(tracks, tmp_path / "tracks.txt")
    (tmp_path / "gt.txt").write_text("1,1,0,0,5,5,0,1,1\n")
    empty = replace(scene, labels=scene.labels.where(np.zeros(len(scene.labels), bool)))
    results = trackeval_results(tmp_path, tmp_path / "gt.txt", tmp_path / "tracks.txt", scene.length, "MOT17")
    assert_same(vmtune.evaluate(empty, tracks, measures=MEASURES), results)


def test_own_output(tmp_path, folder):
    vmtune.write_tracks(vmtune.track(folder, "deepsort"), tmp_path / "tracks.txt")
    compare(tmp_path, vmtune.loading.find_scenes([folder])[0], tmp_path / "tracks.txt", "MOT17")


def test_another_trackers_output_on_real_scenes(tmp_path, shared):
    results = sorted(shared.glob("samples/results/MPNTrack/*.txt"))
    assert results
    for tracks in results:
        [files] = vmtune.loading.find_scenes([shared / "scenes" / tracks.stem])
        compare(tmp_path, files, tracks, "MOT17" if tracks.stem.startswith("MOT17") else "MOT15")
