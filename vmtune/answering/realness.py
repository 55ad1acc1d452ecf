"""Which tracklets are real objects, once some have been judged."""

from collections.abc import Mapping

import numpy as np
import scipy

from vmtune.answering.chains import Chains
from vmtune.answering.tracklets import Tracklets
from vmtune.arrays import Flags, Floats, Ints
from vmtune.linking.conventions import SUREST

OBJECT_SECONDS, BOX_SECONDS = 30.0, 4.0
"""How far along a track a verdict on its object holds, and how far its boxes are as well placed."""
UNSURE_SECONDS = 1.0
"""An object is often unclear only for a moment, as while it is hidden."""
LEAST_DOUBT = 0.05
SAME_PLACE, SAME_KIND, SAME_SCENE = 25.0, 1.0, 0.3
"""The variance of the log odds that things share if they stand in one place, if they are alike, and in any case."""


def reach_of(tracklets: Tracklets, chains: Chains, seconds: float) -> Floats:
    """For each link, the chance that a verdict on one side holds on the other."""
    apart = np.abs(tracklets.tails.frames[chains.following] - tracklets.tails.frames) / tracklets.fps
    return (1 - chains.risk) * np.exp(-apart / seconds)


def _spread(chains: Chains, reach: Floats, nodes: list[int], values: Floats) -> tuple[Floats, Floats]:
    """Give each tracklet the chance that a verdict on these nodes reaches it, and their mean value there."""
    marks = np.isin(np.arange(len(reach)), nodes).astype(float)
    reached, total = (chains.around(own, reach) for own in (marks, marks * values))
    return reached.clip(None, 1), total / (reached + 1e-12)


def judged_weights(
    tracklets: Tracklets, chains: Chains, real: Mapping[int, bool], weights: Floats
) -> tuple[Floats, Floats]:
    """Carry each verdict along its object. Returns each box's chance, and how far each tracklet is settled.

    A box is real if its object is, and if it is well placed. So a `no` says little of the surer boxes nearby,
    and a `yes` says little of the weaker ones.
    """
    own, rejected, accepted = (
        weights[tracklets.clearest],
        *([n for n in real if real[n] == value] for value in (0, 1)),
    )
    doubt = 1 - own + LEAST_DOUBT
    against, sureness = _spread(chains, reach_of(tracklets, chains, OBJECT_SECONDS), rejected, 1 / doubt)
    for_it, boost = _spread(chains, reach_of(tracklets, chains, BOX_SECONDS), accepted, 1 / own.clip(0.02))
    vouched = _spread(chains, reach_of(tracklets, chains, OBJECT_SECONDS), accepted, own)[0]
    against *= np.minimum(1, doubt * sureness) * (1 - vouched) / (1 + 1e-9 - vouched * against)
    against[rejected], for_it[rejected], against[accepted] = 1, 0, 0
    settled = np.maximum(against, vouched)
    against, for_it, boost = (np.append(column, 0)[tracklets.of_row] for column in (against, for_it, boost))
    return (weights + for_it * ((weights * boost).clip(weights, 1) - weights)) * (1 - against), settled


def left_open(tracklets: Tracklets, chains: Chains, unsure: list[int], known: list[int]) -> Flags:
    """The tracklets that are nearer to a box that left the person unsure than to one that they could judge."""
    reach, nodes = reach_of(tracklets, chains, UNSURE_SECONDS), np.arange(len(tracklets))
    doubted, judged = (chains.around(np.isin(nodes, own).astype(float), reach) for own in (unsure, known))
    return (doubted > np.maximum(judged, 0.5)) & ~np.isin(nodes, known)


def shifts_of(tracklets: Tracklets, weights: Floats, real: Mapping[int, bool]) -> Floats:
    """The change in log odds that verdicts bring to tracklets like theirs, by a Gaussian process."""
    judged, values = np.fromiter(real, np.int64), np.fromiter(real.values(), float)
    likeness = _likeness(tracklets, weights, judged)
    prior, own, pulls = (
        scipy.special.logit(weights[judged]).clip(-SUREST, SUREST),
        likeness[judged],
        np.zeros(len(judged)),
    )
    for _ in range(20):
        chance = scipy.special.expit(prior + own @ pulls)
        curvature = np.maximum(chance * (1 - chance), 0.1)
        pulls += np.linalg.solve(curvature[:, None] * own + np.eye(len(judged)), values - chance - pulls)
    return likeness @ pulls


def _likeness(tracklets: Tracklets, weights: Floats, judged: Ints) -> Floats:
    shapes = (tracklets.heads.usual_shapes + tracklets.tails.usual_shapes) / 2
    sizes = np.exp(shapes[:, 2:])
    travel = np.hypot(*((tracklets.heads.usual_shapes - tracklets.tails.usual_shapes)[:, :2] / sizes).T)
    speed = np.hypot(*((tracklets.heads.velocities + tracklets.tails.velocities) / (2 * sizes)).T) + travel
    stillness = np.exp(-((speed / 0.4) ** 2))
    apart = (((shapes[:, None, :2] - shapes[judged, :2]) / (0.4 * sizes[judged])) ** 2).sum(axis=2)
    apart += (((shapes[:, None, 2:] - shapes[judged, 2:]) / 0.4) ** 2).sum(axis=2)
    traits = np.column_stack(
        [2 * weights, shapes[:, 3] / 0.7, np.log(0.2 + speed), (shapes[:, 2] - shapes[:, 3]) / 0.7]
    )
    unlike = ((traits[:, None] - traits[judged]) ** 2).sum(axis=2)
    same_place = stillness[:, None] * stillness[judged] * np.exp(-apart / 2)
    return SAME_PLACE * same_place + SAME_KIND * np.exp(-unlike / 2) + SAME_SCENE


def shifted(weights: Floats, shifts: Floats) -> Floats:
    """However sure the engine was of a box, a person may not want it."""
    capped = weights.clip(None, scipy.special.expit(SUREST))
    raised = capped * np.exp(shifts.clip(-30, 30))
    return (weights + raised / (raised + 1 - capped) - capped).clip(0, 1)
