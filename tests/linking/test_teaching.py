import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from sklearn.linear_model import LogisticRegression

from vmtune.linking import teaching
from vmtune.linking.state import GRID, TRAITS


@pytest.mark.parametrize("image", [(640, 480), None])
def test_conventions_are_scikit_learns_ridge_regression(image):
    random, count = np.random.default_rng(0), 3000
    traits, places = random.normal(size=(count, len(TRAITS))), random.uniform(-0.1, 1.1, (count, 2))
    counts = random.logistic(size=count) < 0.3 + 0.5 * traits[:, 1] + places[:, 0] - places[:, 1] ** 2
    seconds = random.uniform(0.1, 1, count)
    examples = teaching._Examples(
        traits, places * (640, 480), np.zeros(count), counts, seconds, np.zeros((1, 4)), np.ones(1)
    )
    found = teaching.learn_conventions([teaching.Lesson("gate", image, examples)])

    inputs = [np.ones((count, 1)), traits / teaching.UNITS]
    if image:
        ticks, points = [np.linspace(0, 1, own) for own in GRID], np.eye(np.prod(GRID)).reshape(*GRID, -1)
        inputs.append(
            RegularGridInterpolator(ticks, points)(places[:, ::-1].clip(0, 1)) / teaching.PLACE_UNIT
        )
    oracle = LogisticRegression(alpha=teaching.PRIOR_SECONDS, fit_intercept=False, tol=1e-9, max_iter=1000)
    bias, weights, grid = np.split(
        oracle.fit(np.hstack(inputs), counts, seconds).coef_[0], [1, 1 + len(TRAITS)]
    )
    assert found.bias == pytest.approx(bias[0], abs=1e-3)
    assert [*found.weights.values()] == pytest.approx(weights / teaching.UNITS, abs=1e-3)
    assert np.ravel(found.places or []) == pytest.approx(grid / teaching.PLACE_UNIT, abs=6e-3)
