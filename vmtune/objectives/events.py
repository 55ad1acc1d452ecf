"""The figures of events as measures: against true events, or against those of the offline reference."""

from dataclasses import replace

from vmtune.errors import InputError
from vmtune.events.scenes import EventScene, require_events
from vmtune.events.scores import COUNT_ERROR, EVENT_FAMILIES, EventCounts
from vmtune.events.tallies import Tallies
from vmtune.metrics import Counts
from vmtune.objectives.estimated import PREFIX
from vmtune.objectives.labelled import one_for_each_figure
from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.scene import Tracks


class EventMeasure(Measure):
    needs_events = True
    sees_warmup = True  # an event depends on where its track has been

    def prepare(self, clip: ScoredClip) -> tuple[EventScene, int]:
        scene = require_events(clip.scene)
        if isinstance(scene.require_truth(), Tallies) and self.title != COUNT_ERROR:
            raise InputError(
                f"{self.name} needs the time of each event, but {scene.name} has tallies: choose event-count-error"
            )
        return scene, clip.warmup_frames

    def count(self, prepared: tuple[EventScene, int], tracks: Tracks) -> Counts:
        scene, warmup_frames = prepared
        return EVENT_FAMILIES[self.family].count(scene.match(scene.find(tracks), warmup_frames))


class CountError(EventMeasure):
    """It is a family of its own, so that it hides no other measure's need for times."""

    def count(self, prepared: tuple[EventScene, int], tracks: Tracks) -> Counts:
        scene, warmup_frames = prepared
        return EventCounts.of(scene.match(scene.find(tracks), warmup_frames))


class EstimatedEventMeasure(Measure):
    """The reference begins after the warm-up, so the tracks are cut there too."""

    needs_labels = False
    needs_events = needs_reference = True

    def prepare(self, clip: ScoredClip) -> EventScene:
        assert clip.estimated
        scene = require_events(clip.scene)
        return replace(scene, truth=scene.find(clip.estimated.reference.tracks))

    def count(self, prepared: EventScene, tracks: Tracks) -> Counts:
        return EventCounts.of(prepared.match(prepared.find(tracks)))

    def score(self, counts: EventCounts) -> float:
        return self.sign * counts.figures()[self.title.removeprefix(PREFIX)]


MEASURES = [
    *(own for own in one_for_each_figure(EventMeasure, EVENT_FAMILIES) if own.title != COUNT_ERROR),
    CountError("event-count-error", COUNT_ERROR, "event-counts", -1),
    EstimatedEventMeasure("est-event-f1", "est-event_f1", "est-events"),
    EstimatedEventMeasure("est-event-count-error", PREFIX + COUNT_ERROR, "est-events", -1),
]
