import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from vmtune.quality.mixture import MAX_STEPS, TOLERANCE, VARIANCE_FLOOR, fit_mixture


def two_peaks(seed, gap):
    random = np.random.default_rng(seed)
    low, high = random.integers(20, 200, 2)
    return np.append(random.normal(0.5, 0.04, low), random.normal(0.5 + gap, 0.07, high))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(8))
def test_each_step_is_scikit_learns(seed):
    values = two_peaks(seed, gap=0.05 * seed)
    oracle = GaussianMixture(
        2,
        covariance_type="spherical",
        max_iter=12,
        tol=0,
        reg_covar=VARIANCE_FLOOR,
        weights_init=[0.5, 0.5],
        means_init=values.mean() + values.std() * np.array([[-1], [1]]),
        precisions_init=np.full(2, 1 / (values.var() / 2 + VARIANCE_FLOOR)),
    ).fit(values[:, None])
    expected = [*oracle.means_.ravel(), *oracle.covariances_, oracle.weights_[1]]
    np.testing.assert_allclose(fit_mixture(values, 12, 0.0), expected, rtol=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_it_finds_the_peaks_that_scikit_learn_finds_from_its_own_start(seed):
    values = two_peaks(seed, gap=0.35)
    means = np.sort(GaussianMixture(2, random_state=0, tol=1e-6).fit(values[:, None]).means_.ravel())
    np.testing.assert_allclose(fit_mixture(values, MAX_STEPS, TOLERANCE)[:2], means, atol=2e-3)


def test_equal_values_have_one_peak():
    assert fit_mixture(np.full(9, 0.4), MAX_STEPS, TOLERANCE)[:2] == pytest.approx((0.4, 0.4))
