"""The figures of events, as measures."""

from vmtune.events.scenes import EventScene, require_events
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.metrics import Counts
from vmtune.objectives.labelled import one_for_each_figure
from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.scene import Tracks


class EventMeasure(Measure):
    needs_events = True
    sees_warmup = True  # an event depends on where its track has been

    def prepare(self, clip: ScoredClip) -> tuple[EventScene, int]:
        return require_events(clip.scene), clip.warmup_frames

    def count(self, prepared: tuple[EventScene, int], tracks: Tracks) -> Counts:
        scene, warmup_frames = prepared
        return EVENT_FAMILIES[self.family].count(scene.match(scene.find(tracks), warmup_frames))


MEASURES = [*one_for_each_figure(EventMeasure, EVENT_FAMILIES)]
