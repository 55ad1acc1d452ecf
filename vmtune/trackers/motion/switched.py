"""The models of ByteTrack's variants, chosen by `p.model`, with a factor on each kind of variance."""

from vmtune.arrays import Four, Record
from vmtune.kernels.geometry import corners
from vmtune.kernels.jit import inline
from vmtune.trackers.motion import coupled, kalman, xyah

XYAH = 0  # centre, aspect ratio and height
XYWH = 1  # centre, width and height, with noise in proportion to each side
XYXY = 2  # corners, with fixed noise


@inline
def measure(box: Four, p: Record) -> Four:
    if p.model == XYXY:
        return corners(box)
    x, y, ratio, height = xyah.measure(box)
    return x, y, ratio if p.model == XYAH else box[2], height


@inline
def box_of(track: Record, p: Record) -> Four:
    x, y, third, fourth = track.value[0], track.value[1], track.value[2], track.value[3]
    if p.model == XYXY:
        return x, y, third - x, fourth - y
    return xyah.box_of(track) if p.model == XYAH else (x - third / 2, y - fourth / 2, third, fourth)


@inline
def variances(track: Record, p: Record, share: float, ratio: float, fixed: float, factor: float) -> Four:
    """Lengths deviate by a `share` of the size and a ratio by `ratio`; corners have the variance `fixed`."""
    if p.model == XYXY:
        return kalman.scaled((fixed, fixed, fixed, fixed), factor)
    if p.model == XYAH:
        return xyah.variances(track.value[3] * share, ratio, factor)
    across, down = (track.value[2] * share) ** 2, (track.value[3] * share) ** 2
    return kalman.scaled((across, down, across, down), factor)


@inline
def start(track: Record, box: Four, p: Record) -> None:
    measured = measure(box, p)
    track.value[2], track.value[3] = measured[2], measured[3]
    value_variance = variances(track, p, 1 / 10, 1e-2, 1.0, p.start_noise)
    kalman.start(
        track, measured, value_variance, variances(track, p, 1 / 16, 1e-5, 1.0, p.start_velocity_noise)
    )
    coupled.start(track)


@inline
def predict(track: Record, p: Record) -> None:
    value_noise = variances(track, p, 1 / 20, 1e-2, 0.01, p.motion_noise)
    kalman.predict(track, value_noise, variances(track, p, 1 / 160, 1e-5, 0.01, p.velocity_noise))
    if p.warping:
        coupled.predict(track)
    _keep_size(track, p)


@inline
def correct(track: Record, box: Four, box_noise: float, p: Record) -> None:
    measured, noise = measure(box, p), variances(track, p, 1 / 20, 1e-1, 0.1, box_noise)
    if p.warping:
        coupled.correct(track, measured, noise)
    else:
        kalman.correct(track, measured, noise)
    _keep_size(track, p)


@inline
def stop_growing(track: Record, p: Record) -> None:
    track.velocity[3] = 0.0
    if p.model == XYWH:
        track.velocity[2] = 0.0


@inline
def _keep_size(track: Record, p: Record) -> None:
    track.value[2], track.value[3] = max(track.value[2], p.least_size), max(track.value[3], p.least_size)
