"""How much is weighed for each box. In a crowd most boxes have rivals, and weighing them all would cost the most."""

from typing import NamedTuple

from vmtune.kernels.jit import inline

CROWD = 300
"""Boxes in a frame."""


class Effort(NamedTuple):
    steps: int
    """The most tracklets that are weighed for one box."""
    joins: int
    """The most tails that are weighed for one head, in hindsight."""
    growth: float
    """A tracklet's predecessors are weighed again when it has grown by this factor."""
    most_near: int
    least_share: float
    """A search for predecessors narrows while it finds more, down to this share of its reach."""


FULL = Effort(steps=5, joins=8, growth=1.4, most_near=100, least_share=0.25)
SPARING = Effort(steps=3, joins=4, growth=2.0, most_near=16, least_share=0.1)
"""A much narrower search, or fewer candidates for an online link, loses IDF1 on real footage."""


@inline
def effort_for(boxes: int) -> Effort:
    return SPARING if boxes > CROWD else FULL
