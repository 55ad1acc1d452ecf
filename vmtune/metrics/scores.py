"""The three summary metrics together."""

from dataclasses import dataclass, field

from vmtune.metrics.clear import ClearCounts
from vmtune.metrics.counts import Counts
from vmtune.metrics.hota import HotaCounts
from vmtune.metrics.identity import IdentityCounts
from vmtune.metrics.overlaps import find_overlaps
from vmtune.scene import Labels, Tracks


@dataclass(frozen=True)
class Scores(Counts):
    hota: HotaCounts = field(default_factory=HotaCounts)
    clear: ClearCounts = field(default_factory=ClearCounts)
    identity: IdentityCounts = field(default_factory=IdentityCounts)

    @staticmethod
    def of(labels: Labels, tracks: Tracks) -> "Scores":
        overlaps = find_overlaps(labels, tracks)
        return Scores(HotaCounts.of(overlaps), ClearCounts.of(overlaps), IdentityCounts.of(overlaps))

    def figures(self) -> dict[str, float]:
        """Every figure under TrackEval's name. Shares are in percent."""
        return self.hota.figures() | self.clear.figures() | self.identity.figures()
