"""TrackTrack's memory of a track's latest boxes, and of where each of its four corners is heading."""

import numpy as np

from vmtune.arrays import NONE, Four, Record
from vmtune.kernels.jit import inline

SPAN = 3  # frames
FIELDS = (
    ("recent", "f8", 4 * SPAN),  # corners, each at the place of its frame modulo `SPAN`
    ("recent_frames", "i8", SPAN),
    ("headings", "f8", 8),
)
CORNERS = ((0, 1), (0, 3), (2, 1), (2, 3))  # where a box has each one's x and y


@inline
def start(track: Record) -> None:
    for k in range(SPAN):
        track.recent_frames[k] = NONE - SPAN
    for k in range(8):
        track.headings[k] = 0.0


@inline
def remember(track: Record, box: Four, now: int) -> None:
    track.recent_frames[now % SPAN] = now
    for k in range(4):
        track.recent[4 * (now % SPAN) + k] = box[k]


@inline
def steer(track: Record, box: Four, now: int) -> None:
    """Average the directions from the last frames' boxes to this one, the nearest counting most."""
    for k in range(8):
        track.headings[k] = 0.0
    for back in range(1, SPAN + 1):
        if track.recent_frames[(now - back) % SPAN] == now - back:
            for corner in range(4):
                across, down = _direction(track, now - back, box, corner)
                track.headings[2 * corner] += across / (back * SPAN)
                track.headings[2 * corner + 1] += down / (back * SPAN)


@inline
def turn(track: Record, box: Four, now: int) -> float:
    """The mean angle between a corner's heading and its way to the box, as a share of a half turn."""
    is_known = track.recent_frames[now % SPAN] == now - SPAN
    origin, total = now - SPAN if is_known else now - track.misses, 0.0
    for corner in range(4):
        across, down = _direction(track, origin, box, corner)
        total += np.arccos(track.headings[2 * corner] * across + track.headings[2 * corner + 1] * down)
    return total / (4 * np.pi)


@inline
def _direction(track: Record, frame: int, box: Four, corner: int) -> tuple[float, float]:
    x, y = CORNERS[corner]
    across, down = (
        box[x] - track.recent[4 * (frame % SPAN) + x],
        box[y] - track.recent[4 * (frame % SPAN) + y],
    )
    scale = 1 / (np.sqrt(across * across + down * down) + 1e-5)
    return across * scale, down * scale
