from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from vmtune.arrays import NO_CLASSES, NO_MOTION, NO_VECTORS
from vmtune.kernels.jit import uncached_kernel
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.hindsight import runs, sliding
from vmtune.linking.network import fitted_networks
from vmtune.quality import Reference
from vmtune.simulation.square import simulate


@uncached_kernel
def fit_earlier(history, row):
    runs.fit_side(history, runs.EARLIER, row)


def test_the_lines_equal_scikit_learns_ridge():
    random, linker, count = np.random.default_rng(0), Linker(fitted_networks(), 10, Policy(delay=6)), 20
    boxes = [100, 100, 40, 90] + np.arange(count)[:, None] * [2, 1, 0, 0] + random.normal(0, 0.4, (count, 4))
    given = np.arange(count + 1), boxes, random.uniform(0.8, 0.95, count)
    linker.link(Frames(*given, NO_CLASSES, NO_VECTORS, NO_MOTION))
    history = linker.history
    fit_earlier(history, count - 1)
    run, kept, times = history.runs[runs.EARLIER], history.boxes[:count], np.arange(1 - count, 1)
    assert run["boxes"] == count
    weights = history.fading[-times, runs.MIDDLE] * kept["trust"]
    oracle = Ridge((0.02 + 0.4**2 / count) * weights.sum()).fit(times[:, None], kept["shape"][:, :2], weights)
    np.testing.assert_allclose(run["value"][runs.MIDDLE, :2], oracle.intercept_)
    np.testing.assert_allclose(run["rate"][runs.MIDDLE, :2], oracle.coef_[:, 0])


@uncached_kernel
def slid_and_gathered(history, side, rows):
    both = np.empty((len(rows), 2), history.runs.dtype)
    for index, row in enumerate(rows):
        frame = history.boxes[row].frame
        sliding.slide(history, side, row, frame)
        both[index, 0] = history.runs[side]
        runs.gather(history, side, row, frame)
        both[index, 1] = history.runs[side]
    return both


@pytest.mark.parametrize("side", [runs.EARLIER, runs.LATER])
def test_a_run_that_slides_equals_one_gathered_afresh(side):
    random, linker = np.random.default_rng(0), Linker(fitted_networks(), 10, Policy(delay=6))
    is_seen = random.random(150) < 0.8
    boxes = [100, 100, 40, 90] + np.flatnonzero(is_seen)[:, None] * [2, 1, 0, 0]
    given = np.cumsum([0, *is_seen]), boxes + random.normal(0, 0.4, boxes.shape), np.full(len(boxes), 0.9)
    linker.link(Frames(*given, NO_CLASSES, NO_VECTORS, NO_MOTION))
    slid, gathered = slid_and_gathered(linker.history, side, np.arange(len(boxes))).T
    assert (slid["slid"] > 0).mean() > 0.4
    for name in set(slid.dtype.names) - {"slid", "value", "rate"}:
        np.testing.assert_allclose(slid[name], gathered[name], atol=1e-5, err_msg=name)


def test_the_history_does_not_grow_with_the_stream():
    scene = simulate(seed=1, seconds=20, people=15)
    linker, room = Linker(fitted_networks(), scene.fps, Policy(delay=6)), []
    for _ in range(15):
        linker.link(Frames.of(scene))
        room.append(sum(column.nbytes for column in linker.history[1:7]))
    assert room[-1] <= 2 * room[2]


def test_the_reference_is_the_same_in_parts_of_any_size(monkeypatch):
    scene = simulate(seed=2, seconds=20, people=15)
    whole = Reference.of(scene)
    monkeypatch.setattr("vmtune.linking.frames.PART_ROWS", 7)
    parts = Reference.of(scene)
    np.testing.assert_array_equal(whole.likeliest.boxes, parts.likeliest.boxes)
    np.testing.assert_array_equal(whole.likeliest.identity, parts.likeliest.identity)
    np.testing.assert_array_equal(whole.doubt, parts.doubt)


def test_going_backwards_undoes_the_cameras_motion():
    scene = simulate(seed=2, seconds=2)
    motion = np.tile(np.eye(2, 3), (scene.length, 1, 1))
    motion[5, :, 2] = 3, -4
    [frames] = Frames.of(replace(scene, camera_motion=motion)).backwards()
    shifts = frames.camera_motion.reshape(-1, 2, 3)[::-1, :, 2]
    assert shifts[4] == pytest.approx([-3, 4])
    assert np.abs(shifts).sum() == pytest.approx(7)
