"""Every measure by name."""

from vmtune.errors import unknown
from vmtune.metrics.families import spelling
from vmtune.objectives import estimated, events, labelled, sqe
from vmtune.objectives.function import SUFFIX, FunctionMeasure
from vmtune.objectives.measure import Measure

MEASURES: dict[str, Measure] = {
    measure.name: measure for module in (estimated, sqe, labelled, events) for measure in module.MEASURES
}


def find_measure(name: str) -> Measure:
    if spelling(name) not in MEASURES:
        raise unknown("objective", spelling(name), MEASURES)
    return MEASURES[spelling(name)]


def stored_measure(name: str) -> Measure:
    """The measure that a result names, for its title and its sign."""
    return FunctionMeasure.named(name) if name.endswith(SUFFIX) else find_measure(name)
