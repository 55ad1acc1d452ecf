"""Camera motion: phase correlation on a grid of tiles, and a similarity fitted to the tiles that agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from vmtune.arrays import Flags, Floats, Pixels
from vmtune.footage.pixels import luma_of_grids

TILE = 64
GRID = 5, 4
LINES = 4
"""Rows of pixels sampled in each part of the grid, to spare a fixed camera the transforms."""
WORKING_WIDTH = 640
"""Frames are thinned to about this. The lengths below are in its pixels."""
STILL = 0.2
AGREEMENT = 1.0
LEAST_TEXTURE = 0.5
LEAST_PEAK = 0.15
LEAST_TILES = 3
MOST_COVERED = 0.1

_WINDOW = np.outer(*[np.hanning(TILE + 2)[1:-1]] * 2).astype(np.float32) ** 0.5
_FREQUENCIES = np.hypot(np.fft.fftfreq(TILE)[:, None], np.fft.rfftfreq(TILE))
_LOW_PASS = np.exp(-0.5 * (_FREQUENCIES / 0.16) ** 2)  # high frequencies are mostly noise and aliasing
_LOW_PASS = (_LOW_PASS / np.fft.irfft2(_LOW_PASS)[0, 0]).astype(np.float32)
_PAIRS = np.triu_indices(GRID[0] * GRID[1], 1)


@dataclass(frozen=True, eq=False)
class View:
    """What is compared of one frame. It refers to no image, since a caller may fill the same one again."""

    lines: Pixels
    tiles: Pixels

    @cached_property
    def spectra(self) -> Any:
        from scipy.fft import rfft2

        values = self.tiles.astype(np.float32)
        values -= values.mean(axis=(1, 2), keepdims=True)
        values *= _WINDOW
        return rfft2(values, overwrite_x=True)


def _is_still(old: Any, new: Any, clear: Flags) -> bool:
    """Whether half of the clear, textured parts change far less than a shift by a pixel would change them."""
    texture = np.abs(new[..., 1:] - new[..., :-1]).sum(axis=(1, 2), dtype=np.int32)
    change = np.abs(new - old).sum(axis=(1, 2), dtype=np.int32)
    usable = (texture > LEAST_TEXTURE * new[0].size) & clear
    still = np.count_nonzero(usable & (change < STILL * texture))
    return bool(still >= max(LEAST_TILES, np.count_nonzero(usable) / 2))


class CameraEstimator:
    """Estimates the camera's motion between consecutive frames of one size."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._step = max(1, min(round(max(size) / WORKING_WIDTH), min(size) // TILE))
        self._side = TILE * self._step
        self._too_small = min(size) < 1.5 * TILE
        across, down = (np.linspace(0, length - self._side, n).astype(int) for length, n in zip(size, GRID))
        self._corners = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        self._centres = (self._corners @ [1, 1j] + self._side / 2 * (1 + 1j)) / self._step
        inside = np.arange(0, self._side, self._step)
        self._tiles = self._corners[:, 1:] + inside, self._corners[:, :1] + inside
        gap, width = size[1] // (GRID[1] * LINES), size[0] // (GRID[0] * self._step)
        rows = gap // 2 + gap * np.arange(GRID[1] * LINES).reshape(GRID[1], LINES)
        columns = self._step * np.arange(GRID[0] * width).reshape(GRID[0], width)
        self._lines = rows.repeat(GRID[0], axis=0), np.tile(columns, (GRID[1], 1))

    def view(self, image: Pixels) -> View | None:
        """Sample a BGR image of the estimator's size. One that is too small to show any motion has no view."""
        if self._too_small:
            return None
        return View(luma_of_grids(image, *self._lines), luma_of_grids(image, *self._tiles))

    def between(self, old: View | None, new: View | None, boxes: Floats) -> Floats:
        """The 2x3 similarity from one frame to the next. Tiles count less where `boxes` cover them."""
        if old is None or new is None:
            return np.eye(2, 3)
        covered = self._covered(boxes)
        if _is_still(old.lines.astype(np.int16), new.lines.astype(np.int16), covered < MOST_COVERED):
            return np.eye(2, 3)
        shifts, peaks = _shifts(old.spectra, new.spectra)
        weights = peaks * (peaks > LEAST_PEAK) * (1.05 - covered) ** 2
        turn, shift = _fit(self._centres, shifts, weights)
        if np.abs(turn * self._centres + shift).max() < STILL:
            return np.eye(2, 3)
        turn, shift = turn + 1, shift * self._step
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])

    def _covered(self, boxes: Floats) -> Floats:
        low = np.maximum(self._corners[:, None], boxes[:, :2])
        high = np.minimum(self._corners[:, None] + self._side, boxes[:, :2] + boxes[:, 2:])
        return np.minimum(np.maximum(high - low, 0).prod(axis=2).sum(axis=1) / self._side**2, 1)


def in_box_pixels(motion: Floats, size: tuple[int, int], scale: Floats) -> Floats:
    """Convert motions in an image of this size for boxes, of whose pixels each is `scale` of the image's."""
    motion = motion.copy()
    motion[..., 2] /= scale
    if scale[0] != scale[1]:  # a stretched turn is no similarity, so keep the one that is right at the centre
        turns, centre = motion[..., :2], np.divide(size, 2)
        motion[..., 2] += turns @ centre / scale - turns @ (centre / scale)
    return motion


def _shifts(old: Any, new: Any) -> tuple[Any, Floats]:
    """Each tile's shift as a complex number, and the height of its peak, which is 1 for a perfect match."""
    from scipy.fft import irfft2

    cross = new * old.conj()
    cross *= _LOW_PASS / (np.abs(cross) + np.float32(1e-3))
    surfaces, tile = irfft2(cross, overwrite_x=True), np.arange(len(cross))[:, None]
    y, x = np.divmod(surfaces.reshape(len(cross), -1).argmax(axis=1)[:, None], TILE)
    around = surfaces[tile, (y + np.array([0, 0, 0, -1, 1])) % TILE, (x + np.array([0, -1, 1, 0, 0])) % TILE]
    logs = np.log(np.maximum(around, 1e-3))  # the peak is Gaussian, so its logarithm is a parabola
    before, after = logs[:, 1::2], logs[:, 2::2]
    fine = (after - before) / (2 * np.maximum(2 * logs[:, :1] - before - after, 1e-6))
    return ((np.hstack([x, y]) + TILE // 2) % TILE - TILE // 2 + fine) @ [1, 1j], around[:, 0]


def _fit(places: Any, shifts: Any, weights: Floats) -> tuple[complex, complex]:
    """`shifts = turn * places + shift`, from the pair of tiles that most others agree with."""
    one, other = _PAIRS
    turns = (shifts[one] - shifts[other]) / (places[one] - places[other])
    errors = np.abs(shifts - shifts[one, None] - turns[:, None] * (places - places[one, None]))
    agreement = 1 / (1 + (errors / AGREEMENT) ** 2) ** 2
    best = (agreement @ weights).argmax()
    if ((errors[best] < 3 * AGREEMENT) & (weights > 0)).sum() < LEAST_TILES:
        return 0j, 0j
    shares = agreement[best] * weights
    shares /= shares.sum()
    centred = places - shares @ places
    turn = shares @ (shifts * centred.conj()) / (shares @ np.abs(centred) ** 2)
    return turn, shares @ (shifts - turn * places)
