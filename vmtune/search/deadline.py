"""The time that a run, or a part of it, has left."""

from dataclasses import dataclass
from time import monotonic


def now() -> float:
    return monotonic()


@dataclass
class Deadline:
    start: float
    seconds: float
    whole: Deadline | None = None
    """The deadline of which this is a share."""

    @property
    def left(self) -> float:
        return self.start + self.seconds - now()

    def share(self, fraction: float) -> Deadline:
        """Set aside so much of what is left. Time that it does not use stays with the whole."""
        return Deadline(now(), max(self.left, 0) * fraction, self)

    def count(self, seconds: float) -> None:
        """Count time that was spent before the run was stopped and resumed."""
        self.start -= seconds
        if self.whole:
            self.whole.count(seconds)
