"""How well each object is followed through its life."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import NONE, Flags, Ints
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.counts import Counts, mean, ratio, recall_precision_f
from vmtune.scene import Tracks

# Enough for a correct track: a share of the label's life, and the mean IoU over it.
ENOUGH_TIME, ENOUGH_OVERLAP = 0.15, 0.2


@dataclass(frozen=True)
class ContinuityCounts(Counts):
    """`labels` and `tracks` count identities, and the shares are sums over them."""

    labels: int = 0
    tracks: int = 0
    found_labels: int = 0
    found_tracks: int = 0
    pieces: int = 0
    whole_labels: int = 0
    matched_share: float = 0.0
    best_share: float = 0.0
    persistence: float = 0.0
    purity: float = 0.0
    lag: float = 0.0
    frames_apart: float = 0.0
    frames_together: float = 0.0
    right_steps: int = 0
    label_steps: int = 0
    track_steps: int = 0
    changes: int = 0
    correct_labels: int = 0
    correct_tracks: int = 0

    @staticmethod
    def of(both: Comparison) -> ContinuityCounts:
        overlaps, links, together = both.overlaps, both.overlaps.links, both.together
        label_life, track_life = overlaps.labels.size[links["label"]], overlaps.tracks.size[links["track"]]
        matched = both.per_link(both.matches)
        best, used = both.best_links(matched), links[matched > 0]
        tracks_on_label = np.unique(used["label"], return_counts=True)[1]
        labels_on_track = np.unique(used["track"], return_counts=True)[1]
        overlap = both.per_link(overlaps.pairs, overlaps.pairs["iou"]) / together
        correct = links[(together / label_life >= ENOUGH_TIME) & (overlap >= ENOUGH_OVERLAP)]
        steps, follower = _steps(both.labels, both.label_rows), both.follower[both.label_rows]
        return ContinuityCounts(
            labels=int(np.count_nonzero(overlaps.labels.size)),
            tracks=int(np.count_nonzero(overlaps.tracks.size)),
            found_labels=len(tracks_on_label),
            found_tracks=len(labels_on_track),
            pieces=len(used),
            whole_labels=int((tracks_on_label == 1).sum()),
            matched_share=float((matched / label_life).sum()),
            best_share=float((matched / label_life)[best].sum()),
            persistence=float((1 / tracks_on_label).sum()),
            purity=float((1 / labels_on_track).sum()),
            lag=_frames_until_found(both) / both.fps,
            frames_apart=float((label_life + track_life - 2 * together)[best].sum()),
            frames_together=float(together[best].sum()),
            right_steps=int((steps & (np.diff(follower) == 0) & (follower[1:] != NONE)).sum()),
            label_steps=int(steps.sum()),
            track_steps=int(_steps(both.tracks, both.track_rows).sum()),
            changes=_changes(both),
            correct_labels=len(np.unique(correct["label"])),
            correct_tracks=len(np.unique(correct["track"])),
        )

    def figures(self) -> dict[str, float]:
        steps = recall_precision_f(self.right_steps, self.label_steps, self.track_steps)
        return {
            "track_detection_rate": 100 * ratio(self.matched_share, self.labels),
            "fragmentation": mean(self.pieces, self.found_labels),
            "tracking_success_rate": 100 * ratio(self.whole_labels, self.labels),
            "detection_lag": mean(self.lag, self.found_labels),
            "incompleteness": 100 * mean(self.frames_apart, self.frames_together),
            **dict(zip(("link_recall", "link_precision", "link_f"), steps)),
            "tracking_time": 100 * ratio(self.best_share, self.labels),
            "id_persistence": 100 * mean(self.persistence, self.found_labels),
            "id_confusion": 100 * mean(self.purity, self.found_tracks),
            "id_changes": self.changes,
            "correct_tracks": self.correct_labels,
            "false_alarm_tracks": self.tracks - self.correct_tracks,
            "failed_tracks": self.labels - self.correct_labels,
        }


def _steps(side: Tracks, rows: Ints) -> Flags:
    """Whether each row and the next are one identity in consecutive frames."""
    return (np.diff(side.identity[rows]) == 0) & (np.diff(side.frames[rows]) == 1)


def _frames_until_found(both: Comparison) -> int:
    def first_frames(rows: Ints) -> tuple[Ints, Ints]:
        identities, first = np.unique(both.labels.identity[rows], return_index=True)
        return identities, both.labels.frames[rows[first]]

    (every, born), (found, met) = first_frames(both.label_rows), first_frames(both.matches["label"])
    return int(met.sum() - born[np.isin(every, found)].sum())


def _changes(both: Comparison) -> int:
    pairs = both.overlaps.pairs[both.may_match]
    alone = pairs[np.bincount(pairs["track"])[pairs["track"]] == 1]
    met = both.overlaps.links[alone["link"]]
    met = met[np.argsort(met["track"], kind="stable")]
    return int(((np.diff(met["track"]) == 0) & (np.diff(met["label"]) != 0)).sum())
