"""Pieces of tracks: groups of detections that are believed to show one object."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from vmtune.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Pieces:
    rows: Ints
    """Rows of the evidence, piece by piece, and each piece's in order of time."""
    start: Ints
    """Piece p owns `rows[start[p]:start[p + 1]]`."""
    doubt: Floats
    """For each entry of `rows`, the chance that the link from the one before it is wrong."""

    @staticmethod
    def singles(count: int) -> "Pieces":
        return Pieces(np.arange(count), np.arange(count + 1), np.zeros(count))

    def __len__(self) -> int:
        return len(self.start) - 1

    @staticmethod
    def concatenate(*parts: "Pieces") -> "Pieces":
        rows, sizes, doubt = map(
            np.concatenate, zip(*((part.rows, part.sizes, part.doubt) for part in parts))
        )
        return Pieces(rows, np.append(0, np.cumsum(sizes)), doubt)

    def shifted(self, rows: int) -> "Pieces":
        return Pieces(self.rows + rows, self.start, self.doubt)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.start)

    @cached_property
    def owner(self) -> Ints:
        """The piece of each entry of `rows`."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def heads(self) -> Ints:
        return self.rows[self.start[:-1]]

    @cached_property
    def tails(self) -> Ints:
        return self.rows[self.start[1:] - 1]

    @cached_property
    def continues(self) -> Flags:
        """Whether an entry of `rows` has one before it in its piece."""
        return np.diff(self.owner, prepend=-1) == 0

    def total(self, values: Any) -> Any:
        """Sums over each piece, of values that are in the order of `rows`."""
        return np.add.reduceat(values, self.start[:-1])

    def mean(self, values: Floats) -> Floats:
        return (self.total(values).T / self.sizes).T

    def triples(self, frames: Ints, lag: int) -> tuple[Ints, Ints, Ints]:
        """Entries of `rows` whose piece has a box `lag` frames before and after: those before, they, those after."""
        keys = self.owner * (frames.max() + 1 + lag) + frames
        before, after = (np.searchsorted(keys, keys + shift).clip(max=len(keys) - 1) for shift in (-lag, lag))
        middle = np.flatnonzero((keys[before] == keys - lag) & (keys[after] == keys + lag))
        return before[middle], middle, after[middle]

    def nearby_mean(self, values: Floats, span: int) -> Floats:
        """The mean over up to `span` entries either side, inside each piece."""
        entries, sums = np.arange(len(values)), np.cumsum(np.vstack([0 * values[:1], values]), axis=0)
        first = np.maximum(entries - span, self.start[self.owner])
        stop = np.minimum(entries + span + 1, self.start[self.owner + 1])
        return (sums[stop] - sums[first]) / (stop - first)[:, None]

    def joined(self, earlier: Ints, later: Ints, doubt: Floats, frames: Ints) -> "Pieces":
        """Append each later piece to its earlier one. Where they overlap in time, the earlier one stands."""
        root = np.arange(len(self))
        root[later] = earlier
        while (root[root] != root).any():
            root = root[root]
        doubts, taken_until = self.doubt.copy(), np.full(len(self), -1)
        taken_until[later] = frames[self.tails[earlier]]
        kept = frames[self.rows] > taken_until[self.owner]
        doubts[(self.start[1:] - self.total(kept.astype(np.int64)))[later]] = doubt
        entries = np.flatnonzero(kept)
        chain = root[self.owner[entries]]
        order = entries[np.argsort(chain * len(frames) + self.rows[entries], kind="stable")]
        sizes = np.bincount(chain)
        return Pieces(self.rows[order], np.concatenate([[0], np.cumsum(sizes[sizes > 0])]), doubts[order])

    def cut(self, before: Flags) -> "Pieces":
        """Start a new piece at each marked entry of `rows`."""
        start = np.append(np.flatnonzero(before | ~self.continues), len(self.rows))
        return Pieces(self.rows, start, self.doubt * ~before)

    def only(self, keep: Flags) -> "Pieces":
        entries = keep[self.owner]
        return Pieces(
            self.rows[entries], np.concatenate([[0], np.cumsum(self.sizes[keep])]), self.doubt[entries]
        )
