"""What is believed of a scene's objects after some answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from vmtune.answering.chains import Chains
from vmtune.answering.prior import Prior
from vmtune.answering.realness import judged_weights, left_open, shifted, shifts_of
from vmtune.answering.verdicts import Verdicts
from vmtune.arrays import NONE, Flags, Floats
from vmtune.errors import doubt
from vmtune.quality.reference import SHOWN_CHANCE, Answered, Census, Reference
from vmtune.scene import Labels, Role, Scene, number_ids
from vmtune.scene.answers import Answer, Kind


def answered_reference(scene: Scene) -> Reference:
    """The scene's offline reference, bound by any answers."""
    if not scene.is_answered:
        return Reference.of(scene)
    belief = Belief(Prior.of(scene), scene.answers)
    if belief.verdicts.contradicted:
        doubt(f"{scene.name}: answers that contradict each other are left out; vmtune review asks again")
    return belief.reference


class Belief:
    def __init__(self, prior: Prior, answers: Sequence[Answer]) -> None:
        self.prior, self.answers = prior, answers
        self.verdicts = Verdicts.of(answers, prior.reference.likeliest, prior.are_alike)
        self.same = {(a, b): value for (a, b), value in self._on_tracklets("same").items() if a != b}
        self.real = {node: value for (node,), value in self._on_tracklets("real").items()}

    def _on_tracklets(self, kind: Kind) -> dict[tuple[int, ...], bool]:
        of_row, votes = self.prior.tracklets.of_row, self.verdicts.standing(kind)
        verdicts = {tuple(of_row[[*vote.rows]].tolist()): bool(vote.value) for vote in votes}
        return {nodes: value for nodes, value in verdicts.items() if NONE not in nodes}

    @cached_property
    def chains(self) -> Chains:
        return Chains.of(self.prior.tracklets, self.prior.switch, self.same)

    @property
    def weights(self) -> Floats:
        """For each box of the reference, the chance that it is real."""
        return self._realness[0]

    @property
    def settled(self) -> Floats:
        """For each tracklet, how far the answers say whether it is real."""
        return self._realness[1]

    @cached_property
    def _realness(self) -> tuple[Floats, Floats]:
        tracklets, weights = self.prior.tracklets, self.prior.reference.likeliest.weights
        if not self.real:
            return weights, np.zeros(len(tracklets))
        judged, settled = judged_weights(tracklets, self.chains, self.real, weights)
        shifts = shifts_of(tracklets, self.prior.weights, self.real) * (1 - settled)
        judged = shifted(judged, np.append(shifts, 0)[tracklets.of_row])
        for vote in self.verdicts.standing("real"):
            judged[vote.rows] = vote.value
        return judged, settled

    @cached_property
    def is_borderline(self) -> Flags:
        """For each tracklet. As in the benchmarks, a box on such an object is neither right nor wrong."""
        unsure = self.prior.tracklets.of_row[[*self.verdicts.borderline]].tolist()
        return left_open(self.prior.tracklets, self.chains, unsure, [*self.real])

    @cached_property
    def sizes(self) -> Floats:
        """The seconds of real boxes that each tracklet shows."""
        return self.prior.summed(self.weights * (self.weights >= SHOWN_CHANCE))

    @cached_property
    def reference(self) -> Reference:
        before, of_row = self.prior.reference, self.prior.tracklets.of_row
        boxes, objects = before.likeliest, np.append(self.chains.objects, 0)
        ids = np.where(of_row == NONE, len(objects) + boxes.identity, objects[of_row])
        # An object that has two boxes in a frame keeps the likelier.
        order = np.argsort(-self.weights - before.detected, kind="stable")
        kept = np.zeros(len(ids), bool)
        kept[order[np.unique((ids * boxes.length + boxes.frames)[order], return_index=True)[1]]] = True
        roles = np.where(np.append(self.is_borderline, False)[of_row], np.int8(Role.DISTRACTOR), boxes.roles)
        boxes = replace(boxes, weights=self.weights, roles=roles, **number_ids(ids)).where(kept)
        answered = Answered(self.verdicts.used, self._census(boxes), bool(self.real))
        return Reference(boxes, before.detected[kept], before.doubt[kept], answered)

    def _census(self, boxes: Labels) -> Census:
        counts = {vote.question.frames[0]: vote.value for vote in self.verdicts.standing("count")}
        counts = {frame: count for frame, count in counts.items() if self.prior.draw_odds[frame]}
        weights = boxes.scored_weights
        expected = np.array([weights[boxes.rows_of(frame)].sum() for frame in counts])
        objects, shares = np.fromiter(counts.values(), float), 1 / self.prior.draw_odds[[*counts]]
        sums = (float(own @ shares) for own in (objects, expected, (expected - objects).clip(0)))
        return Census(len(counts), *sums)
