"""The boxes between a track's key frames, as annotation tools draw them."""

from dataclasses import dataclass, replace

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.formats.limits import MAX_BOXES, MAX_FRAMES, MAX_PIXELS, refuse_past
from vmtune.formats.rows import Rows


@dataclass(frozen=True)
class Interpolation:
    """For each box of each track, the key frames on either side and the weight of the later one."""

    keys: Rows
    before: Ints
    after: Ints
    weights: Floats
    frames: Floats

    @staticmethod
    def of(keys: Rows, tracks: Ints, goes_on: Flags, *, step: int = 1, end: float = 0) -> Interpolation:
        """Carry each key frame that `goes_on` to its track's next, or hold a track's last until frame `end`."""
        # Checked here, since the boxes are made before the shared validation sees them.
        keys.refuse(abs(keys.frames) > MAX_FRAMES, f"the frame is past the limit of {MAX_FRAMES:,}")
        keys.refuse(
            np.abs(keys.boxes).max(axis=1) > MAX_PIXELS, f"the box is past the limit of {MAX_PIXELS:,} pixels"
        )
        order = np.lexsort((keys.frames, tracks))
        is_last = tracks[order] != np.append(tracks[order][1:], -1)
        following, frames = np.where(is_last, order, np.roll(order, -1)), keys.frames[order]
        gaps = np.where(is_last, end + 1, keys.frames[following]) - frames
        counts = np.where(goes_on[order], np.ceil(gaps / step), 1).clip(1).astype(np.int64)
        refuse_past(MAX_BOXES, int(counts.sum()), "boxes with those between key frames", keys.origin)
        key = np.arange(len(order)).repeat(counts)
        elapsed = step * (np.arange(len(key)) - (counts.cumsum() - counts)[key])
        return Interpolation(
            keys, order[key], following[key], elapsed / gaps.clip(1)[key], frames[key] + elapsed
        )

    def blend(self, values: Floats) -> Floats:
        """Interpolate linearly a value, or a row of them, that each key frame has."""
        return values[self.before] + ((values[self.after] - values[self.before]).T * self.weights).T

    def rows(self) -> Rows:
        """Return every box, with the id, score, class and place of the key frame before it."""
        keys, before = self.keys, self.before
        return replace(
            keys,
            place=lambda row: keys.place(int(before[row])),
            frames=self.frames,
            boxes=self.blend(keys.boxes),
            ids=None if keys.ids is None else keys.ids[before],
            scores=None if keys.scores is None else keys.scores[before],
            classes=None if keys.classes is None else keys.classes[before],
        )
