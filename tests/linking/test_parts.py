import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from scipy.spatial.distance import cosine
from sklearn.neural_network import MLPRegressor

from studies.linking.losses import Choices
from studies.linking.training import trained
from vmtune.kernels.jit import uncached_kernel
from vmtune.linking import appearance, motion, network
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.state import TRACKLET
from vmtune.simulation.square import simulate


@uncached_kernel
def log_odds(weights, features):
    return network.log_odds(weights, features, np.zeros((3, 128), np.float32))


@uncached_kernel
def filtered(clock, tracklet, shapes, noises):
    motion.start(tracklet[0], (shapes[0, 0], shapes[0, 1], shapes[0, 2], shapes[0, 3]))
    for shape, noise in zip(shapes[1:], noises):
        motion.correct(clock[0], tracklet[0], (shape[0], shape[1], shape[2], shape[3]), 1, noise)


def new_linker(fps=25):
    return Linker(network.fitted_networks(), fps, Policy())


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("inputs", [4, 7, 33])
def test_a_network_equals_scikit_learns(inputs):
    features = np.random.default_rng(inputs).normal(size=(50, inputs)).astype(np.float32)
    oracle = MLPRegressor(hidden_layer_sizes=(10, 10), max_iter=3, random_state=0).fit(
        features, features[:, 0]
    )
    layers = (np.vstack(layer) for layer in zip(oracle.coefs_, oracle.intercepts_))
    weights = network.Network(np.float32([[-1], [1]]).repeat(inputs, axis=1), *layers)
    ours = [log_odds(weights, row) for row in features]
    np.testing.assert_allclose(ours, oracle.predict(features.clip(-1, 1)), atol=1e-5)


def test_each_motion_model_equals_filterpy():
    random, tracklet = np.random.default_rng(0), np.zeros(1, TRACKLET)
    shapes, noises = random.normal(1, 1, (30, 4)).cumsum(axis=0), random.uniform(0.5, 3, 29)
    filtered(new_linker().state.clock, tracklet, shapes, noises)
    for model, (wander, swerve, speed) in enumerate(zip(motion.WANDER, motion.SWERVE, motion.FIRST_SPEED)):
        oracle = KalmanFilter(2, 1)
        oracle.x, oracle.P = np.array([shapes[0, 0], 0]), np.diag([1, speed])
        oracle.F, oracle.H = np.array([[1, 1], [0, 1]]), np.array([[1, 0]])
        oracle.Q = np.diag([wander, 0]) + swerve * np.array([[1 / 3, 1 / 2], [1 / 2, 1]])
        for place, noise in zip(shapes[1:, 0], noises):
            oracle.predict()
            oracle.update(place, noise)
        np.testing.assert_allclose([tracklet[name][0, model, 0] for name in ("value", "rate")], oracle.x)


def test_separation_is_a_weighted_cosine_distance():
    mean, weight, a, b = np.random.default_rng(0).random((4, 37), np.float32)
    ours = appearance.separation(np.array([mean, mean, weight]), a, b)
    assert ours == pytest.approx(cosine(a - mean, b - mean, weight), abs=1e-5)


def test_the_calibration_finds_the_detectors_noise():
    random, linker, count = np.random.default_rng(0), new_linker(), 6
    boxes = np.column_stack([300.0 * np.arange(count), np.full((count, 3), 100)])
    boxes = np.tile(boxes, (400, 1)) + random.normal(0, [3, 1, 0, 0], (400 * count, 4))
    empty = Frames.of(simulate(seconds=1))._replace(vectors=np.empty((0, 0), np.float32))
    linker.link(empty._replace(start=count * np.arange(401), boxes=boxes, scores=np.full(len(boxes), 0.9)))
    mean_size_of_normal = np.sqrt(2 / np.pi)
    measured = linker.state.calibration["step_error"][0, motion.STILL, :2] / mean_size_of_normal
    np.testing.assert_allclose(measured, [0.03, 0.01], rtol=0.3)


def test_memory_does_not_grow_with_the_stream():
    scene = simulate(seed=1, seconds=20, people=15)
    linker, room = new_linker(scene.fps), []
    for _ in range(40):
        linker.link(Frames.of(scene))
        room.append(len(linker.state.order))
    assert room[-1] <= 2 * room[4]


def test_training_finds_the_odds_behind_random_choices():
    random, count = np.random.default_rng(0), 20000
    features = random.normal(size=(2 * count, 1)).astype(np.float32)
    pick = (
        np.column_stack([2 * features.reshape(-1, 2), np.zeros(count)]) + random.gumbel(size=(count, 3))
    ).argmax(axis=1)
    choices = Choices(
        features, (pick[:, None] == [0, 1]).ravel(), np.full(count, 2), pick == 2, np.ones(count)
    )
    weights = trained(choices, random, 2000, 16, ("x",))
    np.testing.assert_allclose([log_odds(weights, np.float32([x])) for x in (-1, 0, 1)], [-2, 0, 2], atol=0.3)
