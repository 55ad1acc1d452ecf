"""What the engine remembers between frames, and its scratch space for one frame.

A shape is a box's centre and the logarithms of its width and height, with the camera's shift taken out.
"""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Ints, Record, Records, Vectors
from vmtune.kernels.assignment import COLUMN, EDGE
from vmtune.linking.effort import FULL
from vmtune.linking.features import LINK, SHOW, STEP, columns_of
from vmtune.linking.reach import Areas

MODELS = 5
"""Motion models that run side by side."""
REMEMBERED_SCORES = 256
SCORE_BANDS = 8
LINK_CANDIDATES = 10
"""The most earlier tracklets that are weighed for one tracklet."""
OFFERS = 4
"""The most of those that a tracklet keeps as possible predecessors."""
OWN, IDENTITY, LATEST = range(3)
"""A tracklet's embeddings: the mean of its own boxes, the mean with its predecessors, and its last box."""
SHAPE = (4,)


def record_of(floats: str, integers: str = "", **arrays: tuple[int, ...]) -> Record:
    fields: list[tuple] = [(name, "f8") for name in floats.split()]
    fields += [(name, "i8") for name in integers.split()]
    return np.dtype(fields + [(name, "f8", shape) for name, shape in arrays.items()], align=True)


CALIBRATION = record_of(
    "strength steps probes stride strides right bottom usual_size sized shared together apart "
    "own_distance own_spread own_pairs other_distance other_spread other_pairs embedded "
    "flicker flickers losses recovered returns newcomers crowd "
    "least_size",
    "scored",
    step_error=(MODELS, 4),
    drift=(MODELS, 4),
    scores=(REMEMBERED_SCORES,),
    lasting=(SCORE_BANDS,),
    banded=(SCORE_BANDS,),
    score_range=(2,),
)
"""What has been measured of the scene. Most values are running means, each beside its count."""

CLOCK = record_of(
    "fps show_odds coast_odds link_odds patience visible",
    "frame live sightings serials ids rows steps links shows horizon",
    camera=(2,),
    pan=(2,),
    weights=(2, MODELS, 4),
    errors=(2, 4),
)

SIGHTING = record_of(
    "unit strength rank lasting overlap covered margin look_weight step_chance rivals",
    "kind tracklet follows band row neighbour lineage",
    shape=SHAPE,
)
"""One of the frame's boxes."""

TRACKLET = record_of(
    "unit strength last_strength first_strength overlap first_overlap margin first_margin "
    "error surprise step_chance link_odds realness look_weight identity_weight "
    "past_boxes past_strength past_width past_height mean_width mean_height speed course estranged "
    "rank crowding shelter presence deficit",
    "serial lineage id own_id first last born boxes first_row last_row kind votes "
    "predecessor successor follows is_open weighed probe_due anchored rested sighting was_shown doubted "
    "neighbour first_neighbour previous_row parted_id",
    value=(MODELS, 4),
    rate=(MODELS, 4),
    covariance=(MODELS, 3),
    probe=(MODELS, 4),
    first_shape=SHAPE,
    expected=SHAPE,
    anchor=(2, 4),
    rest=(2,),
    offer_slot=(OFFERS,),
    offer_row=(OFFERS,),
    offer_odds=(OFFERS,),
)
"""A run of boxes whose links were all sure. Fields that start with `past` sum up its predecessors."""

TRAITS = ("is_seen", "size", "speed", "strength", "covered", "margin", "resting", "identity_boxes", "seconds")
"""The features by which labels may tell the objects that count from the others."""
TRAIT_COLUMNS = tuple(map(columns_of(SHOW).index, TRAITS))
GRID = (7, 9)
"""Rows and columns of points across the image."""
CONVENTIONS = record_of("bias", "is_learned", weights=(len(SHOW),), places=GRID, image=(2,), shift=SHAPE)

PAIR = record_of("cost odds standing", "earlier later earlier_row later_row lineage")
SHOWN = record_of(
    "odds counted standing", "id lineage sighting kind slot row", box=SHAPE, shape=SHAPE, choices=(3, 4)
)


class Table(NamedTuple):
    """The decisions of one kind in a frame. `named` and `matrix` are the same features."""

    rows: Records
    named: Records
    matrix: Vectors

    @staticmethod
    def empty(size: int, row: Record, features: Record) -> Table:
        matrix = np.zeros((size, features.itemsize // 4), np.float32)
        return Table(np.zeros(size, row), matrix.view(features)[:, 0], matrix)


class State(NamedTuple):
    clock: Records
    calibration: Records
    conventions: Records
    look_statistics: Vectors
    """The embeddings' mean, their variance within one object, and the weight that follows from it."""
    tracklets: Records
    looks: Vectors
    order: Ints
    """The slots of the live tracklets from the oldest on, and then the free slots."""
    sightings: Records
    sighting_looks: Vectors
    steps: Table
    links: Table
    shows: Table
    edges: Records
    columns: Records
    fresh: Ints
    """The slots of the tracklets that were seen a moment ago."""
    tallies: Vectors
    offsets: Vectors
    """How far each of those is from its nearest box, and how far that is usual."""
    areas: Areas
    hidden: Vectors
    """Scratch for the networks."""

    @staticmethod
    def empty(room: int, dimensions: int) -> State:
        return State(
            np.zeros(1, CLOCK),
            np.zeros(1, CALIBRATION),
            np.zeros(1, CONVENTIONS),
            np.zeros((3, dimensions), np.float32),
            np.zeros(room, TRACKLET),
            np.zeros((room, 3, dimensions), np.float32),
            np.arange(room),
            np.zeros(room, SIGHTING),
            np.zeros((room, dimensions), np.float32),
            Table.empty(room * FULL.steps, PAIR, STEP),
            Table.empty(room * LINK_CANDIDATES, PAIR, LINK),
            Table.empty(room, SHOWN, SHOW),
            np.zeros(room * max(FULL.steps, OFFERS), EDGE),
            np.zeros(room, COLUMN),
            np.zeros(room, np.int64),
            np.zeros((room, 3), np.float32),
            np.zeros((room, 3), np.float32),
            Areas.empty(room),
            np.zeros((3, 128), np.float32),
        )

    def grown(self, room: int, dimensions: int) -> State:
        """Return the same memory with room for more tracklets, or for embeddings where there were none."""
        state, held = State.empty(room, dimensions), len(self.order)
        state.tracklets[:held], state.order[:held] = self.tracklets, self.order
        state.areas.search[:] = self.areas.search
        if dimensions == self.looks.shape[2]:
            state.looks[:held], state.look_statistics[:] = self.looks, self.look_statistics
        return state._replace(clock=self.clock, calibration=self.calibration, conventions=self.conventions)
