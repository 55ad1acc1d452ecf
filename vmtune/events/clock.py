"""The time base against which a list of events is read."""

from dataclasses import dataclass, field

from vmtune.arrays import Floats
from vmtune.errors import InputError, unknown
from vmtune.scene import Scene

UNITS = ("seconds", "frames")


@dataclass(frozen=True)
class Clock:
    """What is known of the footage, by which times are read and checked."""

    fps: float | None = None
    seconds: float | None = None
    unit: str | None = None
    """The unit of plain numbers, where the file does not say."""
    frame_times: Floats | None = field(default=None, compare=False, repr=False)
    """The times of uneven footage, as `Scene.frame_times` has them."""

    @staticmethod
    def of(scene: Scene, unit: str | None = None) -> Clock:
        return Clock(scene.fps, scene.duration, unit, scene.frame_times)

    def __post_init__(self) -> None:
        if self.unit not in (None, *UNITS):
            raise unknown("time unit", self.unit, UNITS)
        if not all(value is None or 0 < value < 1e9 for value in (self.fps, self.seconds)):
            raise InputError("the frame rate and the duration must be above 0")

    def time_of(self, frame: float) -> float:
        """Return the seconds from the first frame to this one, which is counted from 1."""
        if not self.fps:
            raise InputError("a frame number needs the frame rate: give --fps")
        if self.frame_times is None:
            return (frame - 1) / self.fps
        # A frame past the end gets a time past the end, by which it is refused.
        index = int(min(frame - 1, len(self.frame_times) - 1))
        return float(self.frame_times[index]) + (frame - 1 - index) / self.fps
