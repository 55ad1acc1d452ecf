"""Counts of trackers on clips of a run's scenes, in memory that does not grow with the number of scenes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import attrgetter
from threading import Lock
from typing import Any

from vmtune.answering.belief import answered_reference
from vmtune.events.scenes import EventFiles
from vmtune.loading import SceneFiles
from vmtune.loading.sources import load
from vmtune.objectives.goal import ClipCounts, Goal
from vmtune.objectives.measure import Measure
from vmtune.quality import Reference
from vmtune.quality.completion import completed_labels
from vmtune.scene import Scene
from vmtune.scene.classes import with_main_classes
from vmtune.scene.gaps import with_short_gaps
from vmtune.search import clips as tasks
from vmtune.search.clips import Clip, Examination, longest_first
from vmtune.search.spill import DiskSpill
from vmtune.search.workers import Task, Workers
from vmtune.trackers import Tracker

RESIDENT_SCENES = 6
SPARE_BYTES, BOX_BYTES = 2**28, 512
"""Further scenes stay in memory while they fit. One that waits on disk is linked anew for each batch of trials."""


@dataclass(frozen=True)
class Batch:
    """Some trackers at work on some clips."""

    workers: Workers
    futures: dict[Clip, list[Future[list[Any]]]]

    def result(self) -> dict[Clip, list[Any]]:
        """Wait for each clip's outcomes, one for each tracker."""
        return {clip: [*chain(*self.workers.gather(own))] for clip, own in self.futures.items()}


class Scorer:
    """Each scene is loaded once, each clip's reference is built once, and each measure prepares a clip once."""

    def __init__(
        self,
        sources: Sequence[SceneFiles | Scene],
        goal: Goal,
        workers: Workers,
        events: EventFiles,
        references: dict[Clip, Any] | None = None,
        prepared: Callable[[Scene], Scene] = lambda scene: scene,
        *,
        has_memos: bool = True,
    ) -> None:
        """`prepared` adds to a scene what the run's trackers need from its footage.

        Trackers that compare embeddings keep memos, which can take far more memory than the scene.
        """
        self._spare_bytes = 0 if has_memos else SPARE_BYTES
        self._with_extras = prepared
        self.sources, self.goal, self.workers, self.events = sources, goal, workers, events
        self.references = {} if references is None else references
        self.needs_labels = any(measure.needs_labels for measure in goal.reported)
        self.needs_events = any(measure.needs_events for measure in goal.reported)
        self.long_gaps: dict[int, list[tuple[int, int]]] = {}
        """Each scene's long stretches without objects, as the first frame and the frame after the last."""
        self._scenes: dict[int, Callable[[], Scene]] = {}
        self._resident: set[int] = set()
        self._clips: dict[tuple[Clip, bool], Any] = {}
        self._prepared: dict[tuple[Clip, str], Any] = {}
        self._started: dict[tuple[Tracker, frozenset[str]], dict[Clip, list[Future[list[Any]]]]] = {}
        self._ahead: dict[tuple[Examination[Any], Clip, Tracker], Future[Any]] = {}
        self._spill, self._loading = DiskSpill(), Lock()

    def scene(self, index: int) -> Scene:
        """The one place where a run loads a scene. Labels are opened only for a measure that needs them."""
        with self._loading:
            if index not in self._scenes:
                source, load_it = self.sources[index], partial(self._load, self.sources[index])
                if self._has_room_for(scene := load_it()):
                    self._resident.add(index)
                resident = index in self._resident
                is_held = isinstance(source, Scene) and not resident  # the caller has it in memory anyway
                self._scenes[index] = load_it if is_held else self._spill.put(scene, resident=resident)
                return scene
            return self._scenes[index]()

    def cut(self, clip: Clip, *, every_frame: bool = False) -> Scene:
        scene = clip.cut_from(self.scene(clip.scene))
        scene = scene if every_frame else with_short_gaps(scene, clip.warmup_frames)
        return (
            replace(scene, labels=completed_labels(scene, answered_reference(scene)))
            if clip.is_completed
            else scene
        )

    def busy_frames(self, clip: Clip) -> int:
        """The length by which a total, such as id switches, is scaled from a clip to all the footage."""
        gaps = self.long_gaps.get(clip.scene, ())
        empty = sum(max(0, min(stop, clip.stop) - max(first, clip.first)) for first, stop in gaps)
        return max(1, clip.stop - clip.first - empty)

    def reference(self, clip: Clip) -> Reference | None:
        """The clip's offline reference, if a measure has built it."""
        if clip not in self.references:
            return None
        return self.workers.gather([self.workers.submit(attrgetter("reference"), self.references[clip])])[0]

    def submit(
        self,
        clips: Iterable[Clip],
        trackers: list[Tracker],
        measures: Sequence[Measure],
        *,
        failure_as_empty: bool = False,
    ) -> Batch:
        self.start_references(clips := [*clips], measures)
        families = [*{measure.family: measure for measure in measures}.values()]
        arguments = {
            clip: (
                families,
                failure_as_empty,
                self.busy_frames(clip),
                self._clip(clip),
                clip,
                *(self._prepare(clip, measure) for measure in families),
            )
            for clip in clips
        }
        return self._spread(tasks.track_and_count, trackers, arguments)

    def submit_once(
        self,
        clips: Iterable[Clip],
        tracker: Tracker,
        measures: Sequence[Measure],
        *,
        failure_as_empty: bool = True,
    ) -> Batch:
        """The same for one tracker whose counts are asked for again and again, such as the baseline."""
        clips, families = [*clips], frozenset(measure.family for measure in measures)
        known = self._started.setdefault((tracker, families), {})
        if new := [clip for clip in clips if clip not in known]:
            known |= self.submit(new, [tracker], measures, failure_as_empty=failure_as_empty).futures
        return Batch(self.workers, {clip: known[clip] for clip in clips})

    def start_references(self, clips: Sequence[Clip], measures: Sequence[Measure]) -> None:
        """Tasks start in order, so these come before any that would hold a worker while it waits for one."""
        with_hypotheses = any(own.needs_hypotheses for own in self.goal.reported)
        for measure in (own for own in measures if own.needs_reference):
            new = (clip for clip in clips if clip not in self.references)
            for clip, scene in {
                own: self._clip(own, every_frame=measure.needs_every_frame) for own in new
            }.items():
                self.references[clip] = self.workers.keep(
                    tasks.estimate_labels,
                    scene,
                    clip.warmup_frames,
                    with_hypotheses,
                    resident=self._is_resident(clip.scene),
                )

    def track_ahead(self, clips: Iterable[Clip], trackers: list[Tracker]) -> None:
        """Have spare cores make the pass over each clip that these trackers' trials share."""
        for clip in clips if trackers and self.workers.width > 1 else ():
            self.workers.submit(tasks.track_and_digest, trackers, self._clip(clip))

    def counts(
        self, clips: Iterable[Clip], trackers: list[Tracker], measures: Sequence[Measure]
    ) -> dict[Clip, list[ClipCounts]]:
        """Score now, with a failure counting as no tracks."""
        return self.submit(clips, trackers, measures, failure_as_empty=True).result()

    def examine[Found](
        self, task: Examination[Found], clips: Iterable[Clip], tracker: Tracker
    ) -> dict[Clip, Found]:
        """Have the workers run a task on each clip."""
        futures = {clip: self._examining(task, clip, tracker) for clip in longest_first(clips)}
        return dict(zip(futures, self.workers.gather([*futures.values()])))

    def examine_ahead(self, task: Examination[Any], clip: Clip, tracker: Tracker) -> None:
        """Have a spare core start what `examine` is likely to be asked."""
        if self.workers.width > 1:
            self._ahead[task, clip, tracker] = self._examining(task, clip, tracker)

    def digests(self, clip: Clip, trackers: list[Tracker]) -> list[bytes | None]:
        return self._spread(tasks.track_and_digest, trackers, {clip: (self._clip(clip),)}).result()[clip]

    def close(self) -> None:
        """Free the clips now. Their handles refer back to the scorer, so they would wait for the collector."""
        for held in (self._scenes, self._clips, self._prepared, self._ahead):
            held.clear()
        self._spill.close()

    def _examining(self, task: Examination[Any], clip: Clip, tracker: Tracker) -> Future[Any]:
        if (task, clip, tracker) in self._ahead:
            return self._ahead.pop((task, clip, tracker))
        scene, estimated = self._clip(clip), self.references.get(clip)
        return self.workers.submit(tasks.examine, task, tracker, scene, clip.warmup_frames, estimated)

    def _spread(self, task: Task, trackers: list[Tracker], arguments: dict[Clip, tuple[Any, ...]]) -> Batch:
        shares = max(1, self.workers.width // len(arguments))
        size = -(-len(trackers) // shares)
        chunks = [trackers[first : first + size] for first in range(0, len(trackers), size)]
        futures = {
            clip: [self.workers.submit(task, chunk, *own) for chunk in chunks]
            for clip, own in arguments.items()
        }
        return Batch(self.workers, futures)

    def _load(self, source: SceneFiles | Scene) -> Scene:
        scene = self._with_extras(with_main_classes(load(source, labels=self.needs_labels)))
        if not self.needs_events:
            return scene
        return self.events.found_for(source).attach(scene, with_truth=self.needs_labels)

    def _has_room_for(self, scene: Scene) -> bool:
        vectors = scene.detections.embeddings
        self._spare_bytes -= BOX_BYTES * len(scene.detections) + (0 if vectors is None else vectors.nbytes)
        return len(self._resident) < RESIDENT_SCENES or self._spare_bytes >= 0

    def _is_resident(self, index: int) -> bool:
        if index not in self._scenes:
            self.scene(index)
        return index in self._resident

    def _clip(self, clip: Clip, *, every_frame: bool = False) -> Any:
        if (clip, every_frame) not in self._clips:
            cut = partial(self.cut, clip, every_frame=every_frame)
            self._clips[clip, every_frame] = self.workers.send(cut, resident=self._is_resident(clip.scene))
        return self._clips[clip, every_frame]

    def _prepare(self, clip: Clip, measure: Measure) -> Any:
        if (clip, measure.family) not in self._prepared:
            keep = partial(self.workers.keep, resident=self._is_resident(clip.scene))
            scene, warmup = self._clip(clip, every_frame=measure.needs_every_frame), clip.warmup_frames
            estimated = self.references[clip] if measure.needs_reference else None
            self._prepared[clip, measure.family] = keep(tasks.prepare, measure, scene, warmup, estimated)
        return self._prepared[clip, measure.family]
