"""The charts of a run's page."""

import numpy as np

from vmtune.arrays import Floats
from vmtune.metrics.curves import Curve
from vmtune.objectives.goal import Trial
from vmtune.objectives.measure import UNDEFINED
from vmtune.objectives.registry import stored_measure
from vmtune.report.charts import Axis, Chart
from vmtune.report.details import Histogram
from vmtune.report.parameters import Parameter
from vmtune.runs.summary import setting_text
from vmtune.runs.tuning import Tuning
from vmtune.search.front import best_of

SLICES, BARS = 8, 24
CURVES = {
    "PR": "Events: precision and recall",
    "ROC": "Events: ROC",
    "precision": "Precision plot",
    "success": "Success plot",
}


def _scores(trials: list[Trial]) -> Floats:
    return np.array([trial.score for trial in trials])


def _score_axis(result: Tuning) -> Axis:
    """The worst trials are drawn at its end, so that they do not flatten the rest."""
    scores = _scores(result.trials)
    defined = scores[scores > UNDEFINED] if (scores > UNDEFINED).any() else np.zeros(1)
    ends = np.array([np.quantile(defined, 0.15), max(result.baseline.score, defined.min()), defined.max()])
    title = stored_measure(result.objective).title
    return Axis.over(title, result.sign * ends)


def progress(result: Tuning) -> Chart:
    scores, sign = _scores(result.trials), result.sign
    numbers = np.arange(1, len(scores) + 1)
    allowed = np.array([not (trial.constraint_violation or trial.loses_second) for trial in result.trials])
    best = np.maximum.accumulate(np.where(allowed, scores, -np.inf))
    chart = Chart("Progress", Axis.over("Trial", numbers, pad=0.01, least_step=1), _score_axis(result))
    chart.dots(numbers, sign * scores, "trial", "trial")
    chart.line(numbers[[0, -1]], sign * np.full(2, result.baseline.score), "baseline", "baseline")
    return chart.line(np.repeat(numbers, 2)[1:], sign * np.repeat(best, 2)[:-1], "tuned", "best so far")


def front(result: Tuning) -> Chart:
    measures = [stored_measure(str(name)) for name in result.settings.objectives]

    def points(trials: list[Trial]) -> Floats:
        found = np.array([[trial.figures.get(own.name) for own in measures] for trial in trials], float)
        return found[np.isfinite(found).all(axis=1)].T

    shown = points([*result.front, result.baseline])
    x, y = (
        Axis.over(own.title, values if len(values) else [0], pad=0.3) for own, values in zip(measures, shown)
    )
    every = points(result.trials).T
    inside = every[((every >= (x.low, y.low)) & (every <= (x.high, y.high))).all(axis=1)].T
    chart = Chart("Pareto front", x, y).dots(inside[0], inside[1], "trial", "trial")
    for trials, colour in (
        (result.front, "other"),
        ([result.baseline], "baseline"),
        ([result.tuned], "tuned"),
    ):
        across, up = points(trials)
        chart.mark(across, up, colour, "front" if colour == "other" else colour)
    return chart


def neighbourhood(result: Tuning, parameter: Parameter, trials: list[Trial], edge: str | None) -> Chart:
    places, scores, sign, steps = parameter.places_in(trials), _scores(trials), result.sign, parameter.steps
    marked = steps if parameter.is_choice else [*dict.fromkeys(steps[:: len(steps) // 2])]
    x = Axis("", -0.04, 1.04, [*zip(parameter.places(marked), (setting_text(value, 3) for value in marked))])
    title = f"{parameter.name} = {setting_text(result.tuned.tracker.parameter_values().get(parameter.name))}"
    chart = Chart(title, x, _score_axis(result), f"At the {edge} end of its range" if edge else "")
    chart.dots(places, sign * scores, "trial")
    slices = np.minimum((places * SLICES).astype(int), SLICES - 1)
    best = [np.argmax(np.where(slices == own, scores, -np.inf)) for own in np.unique(slices)]
    chart.line(places[best], sign * scores[best], "tuned")
    if result.baseline.tracker.name == result.tuned.tracker.name:
        chart.mark(parameter.places_in([result.baseline]), [sign * result.baseline.score], "baseline")
    return chart.mark(parameter.places_in([result.tuned]), [sign * best_of(trials).score], "tuned")


def histogram(found: Histogram, widest: float) -> Chart:
    """The densities are scaled to the bars' counts."""
    counts, edges = np.histogram(found.distances, BARS, (0, widest))
    x, fit = np.linspace(0, widest, 160), found.mixture
    chart = Chart(
        found.title,
        Axis.over("Re-ID distance", edges, pad=0),
        Axis.over("Pairs of boxes", [0, 1.2 * counts.max()], pad=0),
    )
    chart.area(np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1), "trial")
    for mean, variance, share, colour, label in (
        (fit.low_mean, fit.low_variance, 1 - fit.high_share, "tuned", "lower peak"),
        (fit.high_mean, fit.high_variance, fit.high_share, "other", "upper peak"),
    ):
        density = np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
        chart.line(x, share * density * counts.sum() * edges[1], colour, f"{label}, {mean:.2f}")
    return chart


def curves(name: str, both: tuple[Curve | None, Curve | None]) -> Chart:
    drawn = {side: curve for side, curve in zip(("baseline", "tuned"), both) if curve}
    first, across = next(iter(drawn.values())), [0, *(x for curve in drawn.values() for x in curve.x)]
    chart = Chart(
        CURVES[name], Axis.over(first.x_title, across, pad=0.02), Axis.over(first.y_title, [0, 100])
    )
    for side, curve in drawn.items():
        chart.line(curve.x, curve.y, side, side)
    return chart
