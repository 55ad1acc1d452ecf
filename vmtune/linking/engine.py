"""One frame of linking, and the object that runs it over a clip or a stream."""

from collections.abc import Callable, Iterable
from functools import cache
from math import copysign, inf, log, log1p
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Records, Vectors
from vmtune.kernels.apart import call_at
from vmtune.kernels.jit import compiled_for, inner, kernel
from vmtune.linking import camera, following, motion, tracklets
from vmtune.linking.appearance import take_in_looks
from vmtune.linking.calibration import Calibration
from vmtune.linking.conventions import Conventions, as_labelled, plain_box
from vmtune.linking.frames import Frames, Linked
from vmtune.linking.hindsight.drawing import most_draws
from vmtune.linking.hindsight.history import History, delay_in_frames, lags_for
from vmtune.linking.hindsight.stepping import compiled_hindsight
from vmtune.linking.network import Networks, fitted_networks
from vmtune.linking.relinking import relink
from vmtune.linking.showing import show
from vmtune.linking.sightings import describe_boxes
from vmtune.linking.state import TRAIT_COLUMNS, TRAITS, State

HORIZON_SECONDS = 0.7
"""How far ahead the motion models are tested, besides one frame."""
FIRST_ROOM = 64


class Policy(NamedTuple):
    """What cannot be measured: how the user weighs one kind of mistake against another."""

    min_confidence: float = 0.5
    min_coast_confidence: float = 0.65
    min_link_confidence: float = 0.55
    max_lost: float = 5.0
    delay: float = 0.0


class Linker:
    """It takes a clip at once or a frame at a time, and gives the same rows either way.

    The rows that it gives for a frame are those of `delay` frames before.
    """

    def __init__(
        self,
        networks: Networks,
        fps: float,
        policy: Policy,
        calibration: Calibration | None = None,
        conventions: Conventions | None = None,
    ) -> None:
        self.networks, self.state = networks.contiguous(), State.empty(FIRST_ROOM, 0)
        self._spare_rows, clock = FIRST_ROOM, self.state.clock
        clock["fps"], clock["horizon"] = fps, max(2, round(HORIZON_SECONDS * fps))
        clock["show_odds"], clock["coast_odds"], clock["link_odds"] = map(log_odds_of, policy[:3])
        clock["patience"] = policy.max_lost
        self.delay = delay_in_frames(policy.delay, fps)
        lags = lags_for(self.delay, fps, policy.max_lost)
        lags["link_odds"] = clock["link_odds"]
        self.history = History.empty(lags, 0, 0, 0)
        (calibration or Calibration()).start(self.state.calibration)
        if conventions:
            conventions.start(self.state.conventions)

    def link(self, frames: Frames, *, with_traits: bool = False, is_over: bool = False) -> Linked:
        length, frame, width = len(frames.start) - 1, 0, len(TRAITS) * with_traits
        if frames.vectors.shape[1] > self.state.looks.shape[2]:
            self._grow(len(self.state.order), 0, frames.vectors.shape[1])
        given = frames.start[-1] - frames.start[0]
        linked = Linked.empty(length, given + self._spare_rows, width)
        hindsight = compiled_hindsight() if self.delay else 0
        while True:
            frame, room, rows = compiled_engine()(
                self.state, self.history, self.networks, frames, linked, frame, is_over, hindsight
            )
            if frame == length:
                return linked.with_rows(slice(linked.start[-1]))
            if rows > len(linked.ids):
                self._spare_rows = max(self._spare_rows, 2 * (rows - linked.start[frame]))
                linked = linked.roomier(frame, 2 * rows)
            else:
                self._grow(room, frames.start[frame + 1] - frames.start[frame], self.state.looks.shape[2])

    def flush(self) -> Linked:
        """End the stream, and give the frames that are still held back."""
        return self.link(Frames.empty(self.delay), is_over=True)

    def link_clip(self, parts: Iterable[Frames], kept_links: int = 0, *, with_traits: bool = False) -> Linked:
        """Give each frame its own rows. The history keeps the links of that many detections."""
        self.history = History.empty(self.history.lags, 0, 0, 0, kept_links)
        # Copies leave the spare rows behind.
        found = [Linked._make(map(np.copy, self.link(part, with_traits=with_traits))) for part in parts]
        found += [self.flush()] if self.delay else []
        if len(found) == 1:
            return found[0]
        starts, *columns = zip(*found)
        start = np.cumsum(np.concatenate([[0], *map(np.diff, starts)]))[self.delay :]
        return Linked(start, *map(np.concatenate, columns))

    def _grow(self, room: int, boxes: int, dimensions: int) -> None:
        room = 2 * room if room > len(self.state.order) else len(self.state.order)
        self.state = self.state.grown(room, dimensions)
        if self.delay:
            self.history = self.history.grown(self.state.clock[0]["rows"], boxes, room, dimensions)


def log_odds_of(chance: float) -> float:
    return log(chance) - log1p(-chance) if 0 < chance < 1 else copysign(inf, chance - 0.5)


@cache
def compiled_engine() -> Callable[..., tuple[int, int, int]]:
    """Working out the types of a hundred arrays would cost a sparse frame as much as its tracking."""
    linker, frames = Linker(fitted_networks(), 1.0, Policy()), Frames.empty(0)
    return compiled_for(
        link_frames, linker.state, linker.history, linker.networks, frames, Linked.empty(0, 0, 0), 0, False, 0
    )


@kernel
def link_frames(
    state: State,
    history: History,
    networks: Networks,
    frames: Frames,
    linked: Linked,
    first: int,
    is_over: bool,
    hindsight: int,
) -> tuple[int, int, int]:
    """Returns the first frame for which there is no room, with the tracklets and the rows that it needs."""
    clock, lags = state.clock[0], history.lags[0]
    for frame in range(first, len(frames.start) - 1):
        count, first_row = frames.start[frame + 1] - frames.start[frame], clock.rows
        room = rows = clock.live + count
        is_full = lags.delay > 0 and first_row + count - lags.oldest >= len(history.boxes)
        if lags.delay:
            rows = most_draws(history, count)
        if is_full or room > len(state.order) or linked.start[frame] + rows > len(linked.ids):
            return frame, room, linked.start[frame] + rows
        if not is_over:
            _advance(state, networks, frames, frame)
        if lags.delay:
            call_at(hindsight, (state, history, networks, first_row, is_over))
            _report(state, history.draws.rows[: lags.draws], history.draws.matrix, linked, frame)
        else:
            _report(state, state.shows.rows[: clock.shows], state.shows.matrix, linked, frame)
    return len(frames.start) - 1, 0, 0


@inner
def _advance(state: State, networks: Networks, frames: Frames, frame: int) -> None:
    clock, known = state.clock[0], state.calibration[0]
    first, stop = frames.start[frame], frames.start[frame + 1]
    clock.steps = clock.links = clock.shows = 0
    tracklets.settle_and_forget(state)
    camera.carry_on(clock, known, frames.camera_motion[6 * frame : 6 * frame + 6])
    count = clock.sightings = describe_boxes(
        state.sightings,
        state.areas,
        clock,
        known,
        frames.boxes[first:stop],
        frames.scores[first:stop],
        frames.classes[first:stop],
    )
    if count or clock.live:
        motion.weigh_models(clock, known)
        following.expect(state)
    if count:
        take_in_looks(state, frames.vectors[first:stop], count)
        camera.take_out_shift(state, count)
        following.follow(state, networks.step, count)
        relink(state, networks.link)
    show(state, networks, count)
    clock.frame += 1
    clock.rows += stop - first


@inner
def _report(state: State, rows: Records, features: Vectors, linked: Linked, frame: int) -> None:
    row = linked.start[frame]
    for index, shown in enumerate(rows):
        if shown.id:
            for trait in range(linked.traits.shape[1]):
                linked.traits[row, trait] = features[index, TRAIT_COLUMNS[trait]]
            for side, value in enumerate(as_labelled(state.conventions[0], plain_box(shown))):
                linked.boxes[row, side] = value
            linked.ids[row], linked.classes[row], linked.odds[row] = shown.id, shown.kind, shown.counted
            linked.source[row], linked.is_seen[row] = shown.row, shown.sighting != NONE
            row += 1
    linked.start[frame + 1] = row
